/* Batches in a GPU's memory, on the program's own stream. */

#include "cholesky/batch_sample.h"
#include "interop/cuda_fixture.h"

TestSuite(cuda_batch, .init = need_gpu, .fini = stop);

enum { COUNT = 200, COLUMNS = 5 };

static void *upload(const void *array, size_t bytes)
{
    void *copy;
    CUDA(cudaMalloc(&copy, bytes));
    CUDA(cudaMemcpy(copy, array, bytes, cudaMemcpyDefault));
    return copy;
}

struct device_shelf {
    char *values;
    void *pointers;
    int *strides;
};

static struct device_shelf upload_shelf(const struct shelf *shelf)
{
    char *values = upload(shelf->values, shelf->room * shelf->element_size), *pointers[COUNT];
    for (int i = 0; i < COUNT; i++)
        pointers[i] = values + (size_t)shelf->starts[i] * shelf->element_size;
    return (struct device_shelf){values, upload(pointers, sizeof pointers),
                                 upload(shelf->strides, sizeof(int[COUNT]))};
}

static void download_shelf(struct device_shelf copy, struct shelf *shelf)
{
    CUDA(cudaMemcpy(shelf->values, copy.values, shelf->room * shelf->element_size,
                    cudaMemcpyDefault));
    CUDA(cudaFree(copy.values));
    CUDA(cudaFree(copy.pointers));
    CUDA(cudaFree(copy.strides));
}

/* The calls are captured while the orders are still nonsense, so they cannot have been read. */
static void factor_and_solve_in_a_graph(int way)
{
    int orders[COUNT], nonsense[COUNT];
    for (int i = 0; i < COUNT; i++)
        orders[i] = i * 37 % (i % 20 ? 70 : 300), nonsense[i] = -9;
    struct sample sample = sample_create(way, COUNT, orders, COLUMNS, nullptr);
    const struct device_shelf a = upload_shelf(&sample.matrices), b = upload_shelf(&sample.sides);
    int *sizes = upload(nonsense, sizeof nonsense), *info = upload(nonsense, sizeof nonsense);
    const enum yoke_triangle triangle = way & UPPER ? YOKE_UPPER : YOKE_LOWER;

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamCreate(&stream));
    const struct yoke_batch_place place = {
        .on_device = true, .stream = stream, .plan = sample.plan};
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    if (way & FLOATS) {
        OK(yoke_spotrf_vbatched(triangle, sizes, a.pointers, a.strides, info, COUNT, &place));
        OK(yoke_spotrs_vbatched(triangle, sizes, COLUMNS, a.pointers, a.strides, b.pointers,
                                b.strides, info, COUNT, &place));
    } else {
        OK(yoke_dpotrf_vbatched(triangle, sizes, a.pointers, a.strides, info, COUNT, &place));
        OK(yoke_dpotrs_vbatched(triangle, sizes, COLUMNS, a.pointers, a.strides, b.pointers,
                                b.strides, info, COUNT, &place));
    }
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaMemcpy(sample.info, info, sizeof orders, cudaMemcpyDefault));
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(sample.info[i], -2);

    CUDA(cudaMemcpy(sizes, orders, sizeof orders, cudaMemcpyDefault));
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaMemcpy(sample.info, info, sizeof orders, cudaMemcpyDefault));
    download_shelf(a, &sample.matrices);
    download_shelf(b, &sample.sides);
    expect_factors(&sample);
    expect_solutions(&sample);
    sample_free(&sample);
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
    CUDA(cudaFree(sizes));
    CUDA(cudaFree(info));
}

BATCH_TEST(cuda_batch, a_first_call_can_be_captured_before_its_orders_exist)
{
    for (int way = 0; way < POINTERS; way++)
        factor_and_solve_in_a_graph(way);
    cr_assert_eq(yoke_stats_read().tasks, 0);
}

Test(cuda_batch, a_device_that_is_not_in_use_is_named)
{
    start();
    int number = 1;
    double *matrix = nullptr;
    cr_assert_eq(yoke_dpotrf_vbatched(YOKE_LOWER, &number, &matrix, &number, &number, 1,
                                      &(struct yoke_batch_place){.on_device = true, .device = 99}),
                 YOKE_NO_DEVICE);
    cr_assert_not_null(strstr(yoke_last_error(), "device 99"));
}
