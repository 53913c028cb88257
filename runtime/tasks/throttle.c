#include "tasks/throttle.h"

#include "batching/group.h"
#include "support/util.h"

enum { MAX_TASKS = 4096, MAX_BYTES = 16 << 20 };

#define POLL_SECONDS 200e-6F

/* A group is sure to end. Some other task may be waiting for us, so it gets only this long. */
#define PATIENCE_SECONDS 1.0

static bool is_over(int tasks, double share)
{
    return tasks > share * MAX_TASKS || (double)yoke_groups_backlog().bytes > share * MAX_BYTES;
}

void yoke_throttle(void)
{
    static thread_local int gave_up_at;
    int tasks = starpu_task_nsubmitted();
    if (!is_over(tasks, 1)) {
        gave_up_at = 0;
        return;
    }
    if (tasks < 2 * gave_up_at || !yoke_may_wait())
        return;

    double last_progress = seconds_now();
    while (is_over(tasks, 0.75) && starpu_task_nready() > 0 && !starpu_is_paused()) {
        starpu_sleep(POLL_SECONDS);
        const int left = starpu_task_nsubmitted();
        if (left != tasks || yoke_groups_backlog().running) {
            last_progress = seconds_now();
        } else if (seconds_now() > last_progress + PATIENCE_SECONDS) {
            gave_up_at = tasks;
            return;
        }
        tasks = left;
    }
}
