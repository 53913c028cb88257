/* Work on the host that is no task: generating data, and checking it. */
#pragma once

#include <stddef.h>

/* Calls `work` on this thread and on as many others as the cores allow and so many `values` repay,
 * and waits for them. The threads are its own, since Yoke may be stopped. */
void yoke_run_on_cores(void *(*work)(void *), void *argument, size_t values);
