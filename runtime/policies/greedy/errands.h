/* Copies that no task has asked for yet.
 *
 * StarPU's prefetch calls are for the submitting thread: they abort if a later invalidation has
 * been submitted, and nothing waits for them. So an errand is a task that runs nowhere, and holds
 * its data until the copy has landed. */
#pragma once

#include <starpu.h>

/* Before the tasks are submitted. */
void yoke_errands_start(void);

/* From the hook at the end of `task`: sends a result to a set of memory nodes, if it is small. */
void yoke_errands_send(struct starpu_task *task, unsigned buffer, uint32_t nodes);

bool yoke_is_errand(const struct starpu_task *task);
