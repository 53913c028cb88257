/* Groups as StarPU tasks: the ledger decides, and this submits, closes and runs them. */
#pragma once

#include "tasks/arguments.h"
#include "yoke/stats.h"

void yoke_groups_start(void);
void yoke_groups_stop(void);

/* Whether the launch may be grouped at all. If not, says why. */
bool yoke_groups_accept(const struct yoke_arguments *arguments, enum yoke_fallback *reason);

/* Appends the launch to an open group, if one covers it. */
bool yoke_group_join(const struct yoke_arguments *arguments);

/* Submits a new group that starts with the launch, for one kind of worker. */
yoke_status yoke_group_open(const struct yoke_arguments *arguments, uint32_t where);

/* How far submission is ahead of the workers. */
struct yoke_backlog {
    size_t bytes;
    int running; /* Groups that a worker has started. */
    bool full;   /* No more groups should be opened. */
};
struct yoke_backlog yoke_groups_backlog(void);

/* Whether a thread is inserting launches at this moment. */
bool yoke_groups_are_filling(void);

/* The policy's submit_hook and do_schedule. StarPU calls the latter when a thread starts to wait.
 */
void yoke_groups_see_task(struct starpu_task *task);
void yoke_groups_see_wait(void);
