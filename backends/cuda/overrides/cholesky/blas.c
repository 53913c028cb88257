#include "blas.h"

#include <dlfcn.h>
#include <stdio.h>

struct yoke_cublas yoke_cublas;

/* Calls the routine for the tile's precision. Its arguments may name `one` and `minus_one`. */
#define CALL(tile, routine, ...)                                                   \
    yoke_cublas_status((tile).element_size == sizeof(float)                        \
                           ? WITH(float, yoke_cublas.S##routine##_v2, __VA_ARGS__) \
                           : WITH(double, yoke_cublas.D##routine##_v2, __VA_ARGS__))
#define WITH(type, function, ...)                            \
    ({                                                       \
        [[maybe_unused]] const type minus_one = -1, one = 1; \
        function(__VA_ARGS__);                               \
    })
#define DATA(tile) (void *)(tile).origin, (tile).stride

yoke_status yoke_cublas_status(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return YOKE_OK;
    cudaGetLastError();
    return yoke_fail(status == CUBLAS_STATUS_ALLOC_FAILED ? YOKE_NO_MEMORY : YOKE_SYSTEM_ERROR,
                     "cuBLAS failed: %s", yoke_cublas.GetStatusString(status));
}

/* Overrides load one at a time. The library then stays, as a linked one would. */
static yoke_status load_library(void)
{
    static void *library;
    if (library)
        return YOKE_OK;
    char name[32];
    snprintf(name, sizeof name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    if (!(library = dlopen(name, RTLD_NOW)))
        return yoke_fail(YOKE_SYSTEM_ERROR, "install cuBLAS, or set YOKE_OVERRIDES=0: %s",
                         dlerror());
#define FIND(function) .function = dlsym(library, "cublas" #function),
    yoke_cublas = (struct yoke_cublas){YOKE_CUBLAS_FUNCTIONS(FIND)};
    return YOKE_OK;
}

yoke_status yoke_cublas_create(cublasHandle_t *blas)
{
    YOKE_TRY(load_library());
    return yoke_cublas_status(yoke_cublas.Create_v2(blas));
}

static cublasFillMode_t fill_of(struct yoke_tile_call call)
{
    return call.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

static cublasOperation_t operation_of(struct yoke_tile_call call, int tile)
{
    return call.transposed[tile] ? CUBLAS_OP_T : CUBLAS_OP_N;
}

yoke_status yoke_cublas_trsm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile t, struct yoke_cuda_tile b)
{
    return CALL(b, trsm, blas, call.on_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT, fill_of(call),
                operation_of(call, 0), CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &one, DATA(t),
                DATA(b));
}

yoke_status yoke_cublas_syrk(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile c)
{
    return CALL(c, syrk, blas, fill_of(call), operation_of(call, 0), c.rows,
                call.transposed[0] ? a.rows : a.columns, &minus_one, DATA(a), &one, DATA(c));
}

yoke_status yoke_cublas_gemm(cublasHandle_t blas, struct yoke_tile_call call,
                             struct yoke_cuda_tile a, struct yoke_cuda_tile b,
                             struct yoke_cuda_tile c)
{
    return CALL(c, gemm, blas, operation_of(call, 0), operation_of(call, 1), c.rows, c.columns,
                call.transposed[0] ? a.rows : a.columns, &minus_one, DATA(a), DATA(b), &one,
                DATA(c));
}
