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

/* cuBLAS takes a tenth of a second to load, so it is not linked. */
// clang-format off
#define YOKE_CUBLAS_FUNCTIONS(X)                                                     \
    X(Create_v2) X(Destroy_v2) X(SetStream_v2) X(SetWorkspace_v2) X(GetStatusString) \
    X(Strsm_v2) X(Dtrsm_v2) X(Ssyrk_v2) X(Dsyrk_v2) X(Sgemm_v2) X(Dgemm_v2)
// clang-format on
#define YOKE_CUBLAS_POINTER(name) typeof(cublas##name) *name;
extern struct yoke_cublas {
    YOKE_CUBLAS_FUNCTIONS(YOKE_CUBLAS_POINTER)
} yoke_cublas;

/* Fills `yoke_cublas`, if that is still to do, and makes a handle on the current device. */
yoke_status yoke_cublas_create(cublasHandle_t *blas);

/* These mean what the kernels of tile_call.kernel.h mean. */
yoke_status yoke_cublas_trsm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile t, struct yoke_cuda_tile b);
yoke_status yoke_cublas_syrk(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile c);
yoke_status yoke_cublas_gemm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile b,
                             struct yoke_cuda_tile c);

yoke_status yoke_cublas_status(cublasStatus_t status);
