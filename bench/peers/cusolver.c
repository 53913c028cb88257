#include "cusolver.h"

#include "cuda_context.h"
#include "cuda_padding.h"

#include <cusolverDn.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LANES = 8, BLOCK_COLUMN = 256 };

/* Groups that are too small to fill the device run side by side. The first lane is cuda_stream. */
static struct lane {
    cusolverDnHandle_t handle;
    cudaStream_t stream;
} lanes[LANES];

/* The members of one order. The arrays are on the device. */
struct group {
    int order, stride, count;
    void **matrices, **sides;
    int *info;
};

static void check_solver(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        die(3, "cuSOLVER failed with status %d", status);
}

static void open_lanes(int count)
{
    for (struct lane *lane = lanes; lane < lanes + count; lane++) {
        if (lane->handle)
            continue;
        if (lane == lanes)
            lane->stream = cuda_stream();
        else
            check(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking));
        check_solver(cusolverDnCreate(&lane->handle));
        check_solver(cusolverDnSetStream(lane->handle, lane->stream));
    }
}

static void call_batched(const struct problem *problem, cusolverDnHandle_t handle, struct group g)
{
    const cublasFillMode_t half = problem->shape.recipe.triangle == YOKE_LOWER
                                      ? CUBLAS_FILL_MODE_LOWER
                                      : CUBLAS_FILL_MODE_UPPER;
    if (problem->solves)
        check_solver(cusolverDnDpotrsBatched(handle, half, g.order, 1, (double **)g.matrices,
                                             g.stride, (double **)g.sides, g.order, g.info,
                                             g.count));
    else if (problem->shape.recipe.floats)
        check_solver(cusolverDnSpotrfBatched(handle, half, g.order, (float **)g.matrices, g.stride,
                                             g.info, g.count));
    else
        check_solver(cusolverDnDpotrfBatched(handle, half, g.order, (double **)g.matrices, g.stride,
                                             g.info, g.count));
}

static double time_groups(const struct problem *problem, const struct group *groups, int count)
{
    const int used = MIN(count, LANES);
    open_lanes(used);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const double began = yoke_seconds();
    for (int i = 0; i < count; i++)
        call_batched(problem, lanes[i % LANES].handle, groups[i]);
    for (int i = 0; i < used; i++)
        check(cudaStreamSynchronize(lanes[i].stream));
    return yoke_seconds() - began;
}

/* A device's array of base + starts[members[i]], or of base + i·spacing if `members` is NULL. */
static void **upload_pointers(const struct yoke_batch_shape *shape, char *base,
                              const int64_t *starts, const int *members, size_t spacing)
{
    const size_t count = (size_t)shape->recipe.count;
    void **on_host = allocate(count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        on_host[i] =
            base + shape->element_size * (members ? (size_t)starts[members[i]] : i * spacing);
    void **on_device = cuda_memory.allocate(count * sizeof(void *));
    cuda_memory.put(on_device, on_host, count * sizeof(void *));
    free(on_host);
    return on_device;
}

static int larger_first(const void *a, const void *b, void *orders)
{
    const int i = *(const int *)a, j = *(const int *)b;
    const int difference = ((int *)orders)[j] - ((int *)orders)[i];
    return difference ? difference : i - j;
}

double cusolver_grouped(const struct stage *stage, struct remarks *remarks)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    const int count = shape->recipe.count;
    int *members = allocate((size_t)count * sizeof *members);
    for (int i = 0; i < count; i++)
        members[i] = i;
    qsort_r(members, (size_t)count, sizeof *members, larger_first, shape->orders);
    void **matrices = upload_pointers(shape, stage_matrices(stage), shape->starts, members, 0);
    void **sides = upload_pointers(shape, stage->arrays[OPERAND], shape->first_rows, members, 0);

    struct group *groups = allocate((size_t)shape->recipe.largest * sizeof *groups);
    int group_count = 0;
    for (int i = 0; i < count; i++) {
        const int order = shape->orders[members[i]];
        if (!group_count || groups[group_count - 1].order != order)
            groups[group_count++] = (struct group){.order = order,
                                                   .stride = shape->strides[members[i]],
                                                   .matrices = matrices + i,
                                                   .sides = sides + i,
                                                   .info = (int *)stage->arrays[INFO] + i};
        groups[group_count - 1].count++;
    }
    const double seconds = time_groups(stage->problem, groups, group_count);
    snprintf(remarks->variant, sizeof remarks->variant, "grouped by order, %d at a time",
             MIN(group_count, LANES));
    check(cudaFree(matrices));
    check(cudaFree(sides));
    free(groups);
    free(members);
    return seconds;
}

/* Returns the padded members' pointers. */
static void **pad(const struct stage *stage, bool sides, struct padding *padding)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    const int n = shape->recipe.largest, columns = sides ? 1 : n;
    const size_t area = (size_t)n * (size_t)columns;
    *padding =
        (struct padding){.count = shape->recipe.count,
                         .rows = n,
                         .columns = columns,
                         .element_size = shape->element_size,
                         .orders = stage->arrays[ORDERS],
                         .strides = stage->arrays[STRIDES],
                         .members = stage->arrays[sides ? SIDE_POINTERS : POINTERS],
                         .padded = cuda_kept_memory(sides, area * (size_t)shape->recipe.count *
                                                               shape->element_size)};
    cuda_pad(*padding, false, cuda_stream());
    return upload_pointers(shape, padding->padded, nullptr, nullptr, area);
}

double cusolver_padded(const struct stage *stage, struct remarks *remarks)
{
    const struct problem *problem = stage->problem;
    const int n = problem->shape.recipe.largest;
    struct padding matrices, sides = {0};
    const struct group all = {.order = n,
                              .stride = n,
                              .count = problem->shape.recipe.count,
                              .matrices = pad(stage, false, &matrices),
                              .sides = problem->solves ? pad(stage, true, &sides) : nullptr,
                              .info = stage->arrays[INFO]};
    const double seconds = time_groups(problem, &all, 1);
    cuda_pad(problem->solves ? sides : matrices, true, cuda_stream());
    check(cudaGetLastError());
    cuda_wait_for_stream();
    snprintf(remarks->variant, sizeof remarks->variant, "padded to the largest order");
    check(cudaFree(all.matrices));
    check(cudaFree(all.sides));
    return seconds;
}

static void queue_lower_triangle(double *to, const double *from, size_t n)
{
    for (size_t first = 0; first < n; first += BLOCK_COLUMN) {
        const size_t corner = first * n + first, pitch = n * sizeof(double);
        check(cudaMemcpy2DAsync(to + corner, pitch, from + corner, pitch,
                                (n - first) * sizeof(double), MIN(n - first, BLOCK_COLUMN),
                                cudaMemcpyDefault, lanes->stream));
    }
}

double cusolver_dense(const struct stage *stage, struct remarks *remarks)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    const int n = shape->recipe.largest;
    const bool from_host = stage->memory == &host_memory;
    double *given = stage->arrays[OPERAND];
    double *matrix = from_host ? cuda_kept_memory(0, shape->length * sizeof(double)) : given;
    int *info = cuda_memory.allocate(sizeof *info), length;
    open_lanes(1);
    check_solver(
        cusolverDnDpotrf_bufferSize(lanes->handle, CUBLAS_FILL_MODE_LOWER, n, matrix, n, &length));
    double *workspace = cuda_memory.allocate((size_t)MAX(length, 1) * sizeof(double));
    check(cudaDeviceSynchronize());

    const double began = yoke_seconds();
    if (from_host)
        queue_lower_triangle(matrix, given, (size_t)n);
    check_solver(cusolverDnDpotrf(lanes->handle, CUBLAS_FILL_MODE_LOWER, n, matrix, n, workspace,
                                  length, info));
    if (from_host)
        queue_lower_triangle(given, matrix, (size_t)n);
    cuda_wait_for_stream();
    const double seconds = yoke_seconds() - began;

    (from_host ? cuda_memory.get : cuda_memory.copy)(stage->arrays[INFO], info, sizeof *info);
    snprintf(remarks->variant, sizeof remarks->variant, "cusolverDnDpotrf%s",
             from_host ? ", with pinned copies of the triangle" : "");
    check(cudaFree(workspace));
    check(cudaFree(info));
    return seconds;
}
