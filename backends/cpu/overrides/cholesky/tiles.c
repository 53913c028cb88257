/* The tile kernels on OpenBLAS. A tile has one thread, and the task graph fills the cores. */

#include "cholesky/tile_call.kernel.h"
#include "cpu/overrides/cholesky/openblas.h"

static struct yoke_blas_matrix tile(const struct yoke_invocation *invocation, int buffer)
{
    const struct yoke_binding *binding = invocation->buffers[buffer];
    return (struct yoke_blas_matrix){binding->pointer, binding->shape.nx, binding->shape.ny,
                                     binding->shape.ldy};
}

static yoke_status potrf(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    int *info = invocation->buffers[1]->pointer;
    const int minor = yoke_openblas_potrf(invocation->state, call->upper, tile(invocation, 0));
    if (minor && !*info)
        *info = call->first + minor;
    return YOKE_OK;
}

static yoke_status trsm(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    yoke_openblas_trsm(invocation->state, call->on_right, call->upper, call->transposed[0],
                       tile(invocation, 0), tile(invocation, 1));
    return YOKE_OK;
}

static yoke_status syrk(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    yoke_openblas_syrk(invocation->state, call->upper, call->transposed[0], tile(invocation, 0),
                       tile(invocation, 1));
    return YOKE_OK;
}

static yoke_status gemm(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    yoke_openblas_gemm(invocation->state, call->transposed[0], call->transposed[1],
                       tile(invocation, 0), tile(invocation, 1), tile(invocation, 2));
    return YOKE_OK;
}

const struct yoke_override yoke_cpu_potrf = {.kernel = "yoke_potrf",
                                             .load = yoke_openblas_load,
                                             .unload = yoke_openblas_unload,
                                             .run = potrf};
const struct yoke_override yoke_cpu_trsm = {
    .kernel = "yoke_trsm", .load = yoke_openblas_load, .unload = yoke_openblas_unload, .run = trsm};
const struct yoke_override yoke_cpu_syrk = {
    .kernel = "yoke_syrk", .load = yoke_openblas_load, .unload = yoke_openblas_unload, .run = syrk};
const struct yoke_override yoke_cpu_gemm = {
    .kernel = "yoke_gemm", .load = yoke_openblas_load, .unload = yoke_openblas_unload, .run = gemm};
