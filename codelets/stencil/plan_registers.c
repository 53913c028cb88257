#include "tiling.h"
#include <math.h>
struct yoke_plan yoke_plan_registers(const struct yoke_job_site *site, enum yoke_form form)
{ (void)form;
    (void)site;
    return (struct yoke_plan){.step_seconds = INFINITY};
}
