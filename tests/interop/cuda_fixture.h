#pragma once

#include "support/fixture.h"

#include <cuda_runtime_api.h>

#define CUDA(call) cr_assert_eq(call, cudaSuccess)

static inline void need_gpu(void)
{
    int count = 0;
    only_on("cuda");
    if (cudaGetDeviceCount(&count) != cudaSuccess || !count)
        cr_skip_test("there is no NVIDIA GPU");
}
