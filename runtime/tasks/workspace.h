/* Vectors for kernels to scribble in. They last until shutdown, so a launch that uses one can be
 * recorded, and costs no allocation. */
#pragma once

#include "backend.h"

/* At least `count` ints, to pass with STARPU_W. Launches that share a workspace take turns, so
 * `output` is a handle that the launch writes anyway: those with another tend to get another. */
starpu_data_handle_t yoke_workspace(const struct yoke_device *device, starpu_data_handle_t output,
                                    int count);

void yoke_workspaces_free(void);
