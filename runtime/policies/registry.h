/* The schedulers, by name. */
#pragma once

#include "yoke/runtime.h"

extern struct starpu_sched_policy yoke_default_policy, yoke_graph_batch_policy, yoke_greedy_policy;

/* Gives NULL for a name that is left to the user's STARPU_SCHED_LIB. */
yoke_status yoke_scheduler_find(const char *name, struct starpu_sched_policy **policy);

/* Also for a policy that StarPU has copied. */
bool yoke_policy_batches(const struct starpu_sched_policy *policy);

/* graph-batch's placement. */
int yoke_push_to_data(struct starpu_task *task);
