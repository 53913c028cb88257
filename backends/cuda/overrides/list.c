#include "kernels/override.h"

extern const struct yoke_override yoke_cuda_factor_batch, yoke_cuda_potrf, yoke_cuda_trsm,
    yoke_cuda_syrk, yoke_cuda_gemm;

const struct yoke_override *const yoke_cuda_overrides[] = {
    &yoke_cuda_factor_batch, &yoke_cuda_potrf, &yoke_cuda_trsm,
    &yoke_cuda_syrk,         &yoke_cuda_gemm,  nullptr,
};
