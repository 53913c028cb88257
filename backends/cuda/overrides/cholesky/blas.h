/* cuBLAS on tiles of either precision. */
#pragma once

#include "cholesky/tile_call.kernel.h"
#include "cuda/device.h"

#include <cublas_v2.h>

struct yoke_cuda_tile {
    char *origin;
    int rows, columns, stride;
    size_t element_size;
};

/* These mean what the kernels of tile_call.kernel.h mean. */
yoke_status yoke_cublas_trsm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile t, struct yoke_cuda_tile b);
yoke_status yoke_cublas_syrk(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile c);
yoke_status yoke_cublas_gemm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile b,
                             struct yoke_cuda_tile c);

yoke_status yoke_cublas_status(cublasStatus_t status);
