/* The machines that can be simulated. Their buses are in StarPU's files: see Buses.cmake. */
#pragma once

#include "yoke/runtime.h"

/* A GPU, or one core. Rates are for each second. */
struct yoke_processor {
    const char *name;
    double launch_seconds, float_flops, double_flops, bytes;
    struct yoke_team_limits teams;
};

struct yoke_simulated_machine {
    const char *name;
    int gpu_count, host_gib;
    struct yoke_processor gpu, core;
};

/* Up to one with no name. The first is the default. */
extern const struct yoke_simulated_machine yoke_simulated_machines[];

/* The one in use. NULL if the program did not start through main.c. */
extern const struct yoke_simulated_machine *yoke_simulated_machine;

static inline const struct yoke_processor *yoke_processor_of(enum starpu_worker_archtype type)
{
    return type == STARPU_CUDA_WORKER ? &yoke_simulated_machine->gpu
                                      : &yoke_simulated_machine->core;
}
