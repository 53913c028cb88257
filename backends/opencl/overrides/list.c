#include "kernels/override.h"

extern const struct yoke_override yoke_opencl_syrk, yoke_opencl_gemm;

const struct yoke_override *const yoke_opencl_overrides[] = {
    &yoke_opencl_syrk,
    &yoke_opencl_gemm,
    nullptr,
};
