/* The queue core that Yoke's policies share. A policy adds only where each task goes.
 *
 * It serves StarPU's global scheduling context. Unlike StarPU's own policies, it lets idle workers
 * sleep (workers.h), and lends idle CPU workers to a running kernel (crew.h). */
#pragma once

#include <starpu.h>

enum { YOKE_ANY_WORKER = -1 };

/* Queues a ready task for one worker, or for the first that is free and can run it. Returns 0, as a
 * policy's push does. */
int yoke_queue_push(struct starpu_task *task, int worker);

/* Has the worker come to the policy, though no task is queued for it. */
void yoke_queue_rouse(int worker);

bool yoke_queue_can_run(int worker, struct starpu_task *task);

/* The tasks that are queued for this worker alone, or running on it. */
int yoke_queue_load(int worker);

/* Whether a task waits that this worker could take. Needs the lock of workers.h. */
bool yoke_queue_has_work_for(int worker);

bool yoke_queue_in_use(void);
bool yoke_other_context_exists(void);

void yoke_queue_start(unsigned context);
void yoke_queue_stop(unsigned context);
void yoke_queue_add_workers(unsigned context, int *workers, unsigned count);
void yoke_queue_remove_workers(unsigned context, int *workers, unsigned count);
struct starpu_task *yoke_queue_pop(unsigned context);
void yoke_queue_see_pinned(struct starpu_task *task, int worker, int team, unsigned context);
void yoke_queue_see_start(struct starpu_task *task, unsigned context);
void yoke_queue_see_end(struct starpu_task *task, unsigned context);

/* The hooks that no policy adds to. `prefetches` keeps StarPU from fetching data before a device
 * has been chosen. */
#define YOKE_QUEUE_HOOKS                                                                \
    .add_workers = yoke_queue_add_workers, .remove_workers = yoke_queue_remove_workers, \
    .push_task_notify = yoke_queue_see_pinned, .prefetches = 1, .worker_type = STARPU_WORKER_LIST
