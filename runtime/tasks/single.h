/* One launch as a StarPU task of its own. */
#pragma once

#include "tasks/arguments.h"

/* Takes `arguments->task`, if there is one. */
yoke_status yoke_single_submit(struct yoke_arguments *arguments, uint32_t where);

/* The function of each kernel's own codelet. */
void yoke_single_run(void *interfaces[], void *packed_values);

/* Reads the launch from a task with that function. */
yoke_status yoke_single_read(struct starpu_task *task, struct yoke_arguments *arguments);

/* On a worker: runs one launch on its task's buffers. */
yoke_status yoke_single_launch(struct yoke_arguments *arguments, void *interfaces[]);
