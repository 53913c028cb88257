/* Copies that no task has asked for yet.
 *
 * StarPU's prefetch calls are for the submitting thread: they abort if a later invalidation has
 * been submitted, and nothing waits for them. So an errand is a task that runs nowhere, and holds
 * its data until the copy has landed. */
#pragma once

#include <starpu.h>

/* Before the tasks are submitted. */
void yoke_errands_start(void);

/* Before the task runs: the buffers that it writes and that may be sent, a bit each. By the hook
 * at its end, any other handle of the task's may have been unregistered. */
uint64_t yoke_errands_results_of(struct starpu_task *task);

/* From that hook: sends one of them to a set of memory nodes. */
void yoke_errands_send(starpu_data_handle_t handle, uint32_t nodes);

bool yoke_is_errand(const struct starpu_task *task);
