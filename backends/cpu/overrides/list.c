#include "kernels/override.h"

extern const struct yoke_override yoke_cpu_factor_batch, yoke_cpu_solve_batch;

const struct yoke_override *const yoke_cpu_overrides[] = {
    &yoke_cpu_factor_batch,
    &yoke_cpu_solve_batch,
    NULL,
};
