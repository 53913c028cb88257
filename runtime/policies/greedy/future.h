/* What is known of the tasks that have been submitted and not yet given to a worker: their
 * lengths, the paths through them, and what they will do with each piece of data. */
#pragma once

#include "policies/greedy/paths.h"
#include "policies/greedy/sites.h"
#include "policies/greedy/timings.h"

struct yoke_future {
    struct yoke_timings timings;
    struct yoke_paths paths;
};

/* This takes over `sched_data`, in the task and in its handles. */
void yoke_future_add(struct yoke_future *future, struct starpu_task *task);
/* The task is given to `site`. */
void yoke_future_remove(struct yoke_future *future, struct starpu_task *task, int site);

/* The task is likely to run on `site`, and bring its data there. */
void yoke_future_expect(struct starpu_task *task, int site);

/* The sites that read the data before it was last written, if more tasks are to use it. */
uint32_t yoke_future_readers(starpu_data_handle_t handle);

/* Returns the task's class. */
struct yoke_task_class *yoke_future_demand(struct yoke_future *future,
                                           const struct yoke_sites *sites,
                                           const struct yoke_model *model, struct starpu_task *task,
                                           struct yoke_demand *demand);
