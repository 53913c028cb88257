/* Yoke's policies: what each takes from graph-batch, from greedy and from the queue core. */

#include "batching/group.h"
#include "policies/greedy/errands.h"
#include "policies/greedy/greedy.h"
#include "policies/queue.h"
#include "policies/registry.h"

static void see_wait_for_groups(unsigned context)
{
    (void)context;
    yoke_groups_see_wait();
}

static void see_task_for_both(struct starpu_task *task)
{
    yoke_greedy_see_task(task);
    if (!yoke_is_errand(task)) /* It ends by itself, so no group need know. */
        yoke_groups_see_task(task);
}

static void see_wait_for_both(unsigned context)
{
    yoke_greedy_see_wait(context);
    yoke_groups_see_wait();
}

#define GREEDY_HOOKS                                                                     \
    YOKE_QUEUE_HOOKS, .init_sched = yoke_greedy_start, .deinit_sched = yoke_greedy_stop, \
        .push_task = yoke_greedy_push, .pop_task = yoke_greedy_pop,                      \
        .pre_exec_hook = yoke_greedy_see_start, .post_exec_hook = yoke_greedy_see_end

struct starpu_sched_policy yoke_default_policy = {
    GREEDY_HOOKS, .submit_hook = see_task_for_both, .do_schedule = see_wait_for_both,
    .policy_name = "yoke",
    .policy_description = "the default: greedy placement of graph-batch's groups"};

struct starpu_sched_policy yoke_greedy_policy = {
    GREEDY_HOOKS, .submit_hook = yoke_greedy_see_task, .do_schedule = yoke_greedy_see_wait,
    .policy_name = "greedy",
    .policy_description = "places each task near its data, and learns its time as it runs"};

struct starpu_sched_policy yoke_graph_batch_policy = {
    YOKE_QUEUE_HOOKS,
    .init_sched = yoke_queue_start,
    .deinit_sched = yoke_queue_stop,
    .push_task = yoke_push_to_data,
    .pop_task = yoke_queue_pop,
    .pre_exec_hook = yoke_queue_see_start,
    .post_exec_hook = yoke_queue_see_end,
    .submit_hook = yoke_groups_see_task,
    .do_schedule = see_wait_for_groups,
    .policy_name = "graph-batch",
    .policy_description = "groups runs of dependent kernels into one task"};

bool yoke_policy_batches(const struct starpu_sched_policy *policy)
{
    return policy->submit_hook == see_task_for_both || policy->submit_hook == yoke_groups_see_task;
}
