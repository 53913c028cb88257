/* How long a simulated task takes. */
#pragma once

#include "backend.h"

/* StarPU takes a task's length from this, and so do its policies. */
extern struct starpu_perfmodel yoke_simulated_model;

/* Adds the launches to the length of the task that is starting. */
yoke_status yoke_simulated_run(struct yoke_device *device, const struct yoke_sequence *sequence);
