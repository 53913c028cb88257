/* The tile products on CLBlast. It has no potrf, and its trsm rewrites all of the buffer before the
 * tile, where another tile may be arriving. */

#include "cholesky/tile_call.kernel.h"
#include "opencl/opencl.h"

#include <clblast_c.h>

/* Calls a routine in the precision of the invocation's tiles, on its queue. */
#define CLBLAST(routine, ...)                                                           \
    status_of(invocation->buffers[0]->element_size == sizeof(double)                    \
                  ? CLBlastD##routine(CLBlastLayoutColMajor, __VA_ARGS__,               \
                                      &(cl_command_queue){invocation->stream}, nullptr) \
                  : CLBlastS##routine(CLBlastLayoutColMajor, __VA_ARGS__,               \
                                      &(cl_command_queue){invocation->stream}, nullptr))
#define TILE(tile) (cl_mem)(tile)->memory, (tile)->offset / (tile)->element_size, (tile)->shape.ldy

/* Its codes include OpenCL's. */
static yoke_status status_of(CLBlastStatusCode code)
{
    return yoke_opencl_status(code, "run CLBlast");
}

/* On CPU cores it takes longer to compile than it would save. */
static bool serves(const struct yoke_device *device)
{
    return device->accelerator;
}

static yoke_status load(const struct yoke_device *device, size_t element_size, void **state)
{
    (void)element_size;
    *state = device->state;
    return YOKE_OK;
}

/* Its programs would keep StarPU's contexts alive. */
static void unload(void *state)
{
    (void)state;
    CLBlastClearCache();
}

static CLBlastTranspose op(int transposed)
{
    return transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static yoke_status syrk(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    const struct yoke_binding *a = invocation->buffers[0], *c = invocation->buffers[1];
    return CLBLAST(syrk, call->upper ? CLBlastTriangleUpper : CLBlastTriangleLower,
                   op(call->transposed[0]), c->shape.nx,
                   call->transposed[0] ? a->shape.nx : a->shape.ny, -1, TILE(a), 1, TILE(c));
}

static yoke_status gemm(const struct yoke_invocation *invocation)
{
    const struct yoke_tile_call *call = invocation->value;
    const struct yoke_binding *a = invocation->buffers[0], *b = invocation->buffers[1],
                              *c = invocation->buffers[2];
    return CLBLAST(gemm, op(call->transposed[0]), op(call->transposed[1]), c->shape.nx, c->shape.ny,
                   call->transposed[0] ? a->shape.nx : a->shape.ny, -1, TILE(a), TILE(b), 1,
                   TILE(c));
}

const struct yoke_override yoke_opencl_syrk = {
    .kernel = "yoke_syrk", .serves = serves, .load = load, .unload = unload, .run = syrk};
const struct yoke_override yoke_opencl_gemm = {
    .kernel = "yoke_gemm", .serves = serves, .load = load, .unload = unload, .run = gemm};
