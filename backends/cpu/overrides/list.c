#include "kernels/override.h"

extern const struct yoke_override yoke_cpu_factor_batch, yoke_cpu_solve_batch, yoke_cpu_potrf,
    yoke_cpu_trsm, yoke_cpu_syrk, yoke_cpu_gemm;

const struct yoke_override *const yoke_cpu_overrides[] = {
    &yoke_cpu_factor_batch, &yoke_cpu_solve_batch, &yoke_cpu_potrf, &yoke_cpu_trsm,
    &yoke_cpu_syrk,         &yoke_cpu_gemm,        nullptr,
};
