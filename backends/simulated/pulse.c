#include "simulated/pulse.h"

#include "support/util.h"

#include <stdio.h>

/* While no task ends, a pause is a share of the time so far. */
#define SHORTEST_PAUSE 10e-3
#define PAUSE_SHARE 0.05
#define STUCK_SECONDS 1e7

enum { EXIT_MACHINE = 3 };

static starpu_pthread_t thread;
static bool is_beating;

static void *beat(void *unused)
{
    double changed_at = 0;
    for (int tasks = -1; is_beating;) {
        const int before = tasks;
        if ((tasks = starpu_task_nsubmitted()) != before)
            changed_at = seconds_now();
        const double waited = seconds_now() - changed_at;
        if (waited > STUCK_SECONDS) {
            fprintf(stderr, "yoke: the simulation is stuck, %s\n",
                    tasks ? "with tasks that never end" : "or ended with no yoke_shutdown()");
            fflush(nullptr);
            _Exit(EXIT_MACHINE);
        }
        if (waited > 0)
            starpu_wake_all_blocked_workers();
        starpu_sleep((float)MAX(PAUSE_SHARE * waited, SHORTEST_PAUSE));
    }
    return unused;
}

void yoke_pulse_start(void)
{
    if (is_beating)
        return;
    is_beating = true;
    starpu_pthread_create(&thread, nullptr, beat, nullptr);
}

void yoke_pulse_stop(void)
{
    if (!is_beating)
        return;
    is_beating = false;
    starpu_pthread_join(thread, nullptr);
}
