/* What a runtime costs while it has nothing to do. */

#include "bench.h"
#include "report.h"

#include <time.h>
#include <unistd.h>

static double processor_seconds_in_a_second(const char *scheduler)
{
    must(yoke_init(&(struct yoke_options){.backend = settings.backend, .scheduler = scheduler}));
    usleep(300000);
    const clock_t used = clock();
    const double began = yoke_seconds();
    usleep(700000);
    const double share = (double)(clock() - used) / CLOCKS_PER_SEC / (yoke_seconds() - began);
    must(yoke_shutdown());
    return share;
}

void measure_idling(void)
{
    const struct workload second = {.name = "idle-second", .size = 1, .steps = 1};
    if (is_wanted(&second))
        report(&(struct comparison){.workload = &second,
                                    .peer = &starpu_peer,
                                    .seconds = processor_seconds_in_a_second("graph-batch"),
                                    .peer_seconds = processor_seconds_in_a_second("lws")});
}
