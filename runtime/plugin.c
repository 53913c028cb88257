/* libyoke_sched.so: Yoke's policies, for a StarPU program that knows nothing of Yoke. */

#include "yoke/runtime.h"

#include <stdio.h>
#include <string.h>

struct starpu_sched_policy *starpu_get_sched_lib_policy(const char *name)
{
    struct yoke_scheduler_info info;
    struct starpu_sched_policy *policy = yoke_scheduler_policy(name);
    for (int i = 0; !policy && yoke_scheduler_at(i, &info) && info.is_yokes; i++)
        if (strcmp(info.name, name) == 0)
            fprintf(stderr, "yoke: %s\n", yoke_last_error()); /* StarPU has no way to pass it on. */
    return policy;
}

struct starpu_sched_policy **starpu_get_sched_lib_policies(void)
{
    static struct starpu_sched_policy *policies[8];
    struct yoke_scheduler_info info;
    for (int i = 0; yoke_scheduler_at(i, &info) && info.is_yokes; i++)
        policies[i] = yoke_scheduler_policy(info.name);
    return policies;
}
