/* The tile kernels. Products are cuBLAS's. A factor, or a solve from the side that the factoring
 * needs, is halved until it suits device/tiles.h, which leaves most of its work to products too. */

#include "blas.h"
#include "module.h"
#include "support/util.h"

extern const char yoke_cuda_cholesky_tiles_text[];

enum { FACTOR_TILE, SOLVE_TILE };
enum { LARGEST_FACTOR = 4096, LARGEST_SOLVE = 256, CUT_GRAIN = 128 };

struct state {
    struct yoke_cholesky_module module;
    pthread_mutex_t lock; /* Of the handle, which has one stream at a time. */
    cublasHandle_t blas;
};

static void unload(void *loaded)
{
    struct state *state = loaded;
    YOKE_CUDA_USE(state->module.device);
    yoke_cublas.Destroy_v2(state->blas);
    yoke_cholesky_module_close(&state->module);
    free(state);
}

static yoke_status load(const struct yoke_device *device, size_t element_size, void **loaded)
{
    AUTO_FREE struct state *state = malloc(sizeof *state);
    if (!state)
        return yoke_fail_no_memory();
    *state = (struct state){{device,
                             element_size,
                             yoke_cuda_cholesky_tiles_text,
                             {"factor_tile", "solve_tile"},
                             .lock = PTHREAD_MUTEX_INITIALIZER},
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    YOKE_CUDA_USE(device);
    YOKE_TRY(yoke_cublas_create(&state->blas));
    *loaded = state;
    state = nullptr;
    return YOKE_OK;
}

struct job {
    const struct yoke_invocation *invocation;
    struct state *state;
    struct yoke_tile_call call;
};

static struct yoke_cuda_tile tile_of(struct job job, int buffer)
{
    const struct yoke_binding *binding = job.invocation->buffers[buffer];
    return (struct yoke_cuda_tile){binding->pointer, binding->shape.nx, binding->shape.ny,
                                   binding->shape.ldy, binding->element_size};
}

/* From here on rows and columns are those of a lower factor, and are swapped for an upper one. */
static int rows_of(struct job job, struct yoke_cuda_tile tile)
{
    return job.call.upper ? tile.columns : tile.rows;
}

static struct yoke_cuda_tile part_of(struct job job, struct yoke_cuda_tile tile, int row,
                                     int column, int rows, int columns)
{
    const bool upper = job.call.upper;
    tile.origin +=
        ((size_t)(upper ? row : column) * (size_t)tile.stride + (size_t)(upper ? column : row)) *
        tile.element_size;
    tile.rows = upper ? columns : rows;
    tile.columns = upper ? rows : columns;
    return tile;
}

struct halves {
    int head, tail;
    struct yoke_cuda_tile first, below, last;
};

static struct halves halve(struct job job, struct yoke_cuda_tile square)
{
    const int head = roundup(square.rows / 2, CUT_GRAIN), tail = square.rows - head;
    return (struct halves){head, tail, part_of(job, square, 0, 0, head, head),
                           part_of(job, square, head, 0, tail, head),
                           part_of(job, square, head, head, tail, tail)};
}

/* The call that multiplies by a transposed tile of the factor. */
static struct yoke_tile_call product_of(struct job job)
{
    return (struct yoke_tile_call){job.call.upper, .transposed = {job.call.upper, !job.call.upper}};
}

static yoke_status launch(struct job job, int entry, int teams, struct tile_arguments arguments)
{
    return yoke_cholesky_module_launch(
        &job.state->module, job.invocation->stream,
        (struct yoke_cholesky_launch){entry, job.call.upper, (unsigned)teams, .has_stages = true,
                                      .argument = &arguments});
}

static yoke_status solve(struct job job, struct yoke_cuda_tile factor, struct yoke_cuda_tile tile)
{
    const int rows = rows_of(job, tile);
    if (factor.rows <= LARGEST_SOLVE)
        return launch(job, SOLVE_TILE, howmany(rows, SIDE),
                      (struct tile_arguments){factor.origin, tile.origin, factor.rows,
                                              factor.stride, rows, .tile_stride = tile.stride});
    const struct halves halves = halve(job, factor);
    const struct yoke_cuda_tile left = part_of(job, tile, 0, 0, rows, halves.head),
                                right = part_of(job, tile, 0, halves.head, rows, halves.tail);
    YOKE_TRY(solve(job, halves.first, left));
    YOKE_TRY(yoke_cublas_gemm(job.state->blas, product_of(job),
                              job.call.upper ? halves.below : left,
                              job.call.upper ? left : halves.below, right));
    return solve(job, halves.last, right);
}

static yoke_status factor_at_once(struct job job, struct yoke_cuda_tile tile, int first)
{
    const int side = howmany(tile.rows, SIDE);
    YOKE_TRY(yoke_cuda_status(cudaMemsetAsync(job.invocation->scratch, 0,
                                              (side + 1UL) * FLAG_PITCH * sizeof(int),
                                              job.invocation->stream),
                              "clear its flags"));
    /* Enough warps to have the next columns ready in time. More would only wait, in others' way. */
    const int warps = side * (side / 8 + 3);
    return launch(job, FACTOR_TILE, howmany(warps, TEAM_WARPS),
                  (struct tile_arguments){.factor = tile.origin,
                                          .order = tile.rows,
                                          .factor_stride = tile.stride,
                                          .first = first,
                                          .info = job.invocation->buffers[1]->pointer,
                                          .flags = job.invocation->scratch});
}

static yoke_status factor(struct job job, struct yoke_cuda_tile tile, int first)
{
    if (tile.rows <= LARGEST_FACTOR)
        return factor_at_once(job, tile, first);
    const struct halves halves = halve(job, tile);
    YOKE_TRY(factor(job, halves.first, first));
    YOKE_TRY(solve(job, halves.first, halves.below));
    YOKE_TRY(yoke_cublas_syrk(job.state->blas, product_of(job), halves.below, halves.last));
    return factor(job, halves.last, first + halves.head);
}

static yoke_status do_potrf(struct job job)
{
    return factor(job, tile_of(job, 0), job.call.first);
}

static yoke_status do_trsm(struct job job)
{
    if (job.call.transposed[0] && !job.call.on_right == !!job.call.upper)
        return solve(job, tile_of(job, 0), tile_of(job, 1));
    /* This one needs a workspace, and setting the stream brings back cuBLAS's own pool. */
    YOKE_TRY(yoke_cublas_status(yoke_cublas.SetStream_v2(job.state->blas, job.invocation->stream)));
    return yoke_cublas_trsm(job.state->blas, job.call, tile_of(job, 0), tile_of(job, 1));
}

static yoke_status do_syrk(struct job job)
{
    return yoke_cublas_syrk(job.state->blas, job.call, tile_of(job, 0), tile_of(job, 1));
}

static yoke_status do_gemm(struct job job)
{
    return yoke_cublas_gemm(job.state->blas, job.call, tile_of(job, 0), tile_of(job, 1),
                            tile_of(job, 2));
}

/* Products get no workspace, as calls on two streams or two branches of a graph would share it. */
static yoke_status run(const struct yoke_invocation *invocation, yoke_status (*work)(struct job))
{
    struct state *state = invocation->state;
    pthread_mutex_lock(&state->lock);
    cublasStatus_t error = yoke_cublas.SetStream_v2(state->blas, invocation->stream);
    error = error ? error : yoke_cublas.SetWorkspace_v2(state->blas, nullptr, 0);
    const yoke_status status =
        error ? yoke_cublas_status(error)
              : work((struct job){invocation, state,
                                  *(const struct yoke_tile_call *)invocation->value});
    pthread_mutex_unlock(&state->lock);
    return status;
}

#define OVERRIDE(name, ...)                                                 \
    static yoke_status run_##name(const struct yoke_invocation *invocation) \
    {                                                                       \
        return run(invocation, do_##name);                                  \
    }                                                                       \
    const struct yoke_override yoke_cuda_##name = {                         \
        .kernel = "yoke_" #name, .load = load, .unload = unload, .run = run_##name, __VA_ARGS__}

OVERRIDE(potrf, .serves = yoke_cholesky_module_serves, .uses_scratch = true);
OVERRIDE(trsm, .serves = yoke_cholesky_module_serves);
OVERRIDE(syrk);
OVERRIDE(gemm);
