/* Life inside a program that already owns the GPU. */

#include "interop/cuda_fixture.h"
#include "krylov/systems.h"
#include "support/integers.h"

#include <unistd.h>

TestSuite(cuda, .init = need_gpu, .fini = stop);

Test(cuda, the_programs_memory_survives_a_first_start)
{
    setenv("XDG_CACHE_HOME", scratch_folder(), 1);
    setenv("STARPU_HOME", scratch_folder(), 1);
    void *memory;
    cudaStream_t stream;
    unsigned value = 0;
    CUDA(cudaMalloc(&memory, sizeof value));
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaMemset(memory, 7, sizeof value));
    start();
    stop();
    CUDA(cudaMemcpyAsync(&value, memory, sizeof value, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    cr_assert_eq(value, 0x07070707);
}

static void dawdle(void *unused)
{
    (void)unused;
    usleep(20000);
}

Test(cuda, kernels_follow_the_programs_stream_with_no_copy)
{
    void *memory;
    cudaStream_t stream;
    CUDA(cudaMalloc(&memory, N * sizeof(unsigned)));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    start();
    starpu_data_handle_t x = nullptr;
    for (unsigned round = 0; round < 4; round++) {
        unsigned first;
        CUDA(cudaLaunchHostFunc(stream, dawdle, nullptr));
        CUDA(cudaMemsetAsync(memory, (int)round, N * sizeof first, stream));
        OK(x ? yoke_data_release(x, stream)
             : yoke_data_borrow(&x, 0, memory, N, sizeof first, stream));
        add_times(x, 50);
        OK(yoke_data_acquire(x));
        CUDA(cudaMemcpyAsync(&first, memory, sizeof first, cudaMemcpyDeviceToHost, stream));
        CUDA(cudaStreamSynchronize(stream));
        cr_assert_eq(first, 0x01010101 * round + 50);
    }
    OK(yoke_data_release(x, stream));
    starpu_data_unregister(x);
    cr_assert_eq(yoke_stats_read().bytes_moved, 0);
}

static starpu_data_handle_t borrow_copy(const void *array, int count, size_t element_size,
                                        void **memory)
{
    starpu_data_handle_t handle;
    CUDA(cudaMalloc(memory, (size_t)count * element_size));
    CUDA(cudaMemcpyAsync(*memory, array, (size_t)count * element_size, cudaMemcpyHostToDevice,
                         nullptr));
    OK(yoke_data_borrow(&handle, 0, *memory, (size_t)count, element_size, nullptr));
    return handle;
}

Test(cuda, a_solver_leaves_the_programs_system_on_the_device, .fini = stop_solving)
{
    start();
    struct system system = grid_system(40, 40, 40, 0.3);
    const int rows = system.a.rows, entries = system.a.row_starts[rows];
    void *memory[5];
    starpu_data_handle_t data[] = {
        borrow_copy(system.a.row_starts, rows + 1, sizeof(int), &memory[0]),
        borrow_copy(system.a.columns, entries, sizeof(int), &memory[1]),
        borrow_copy(system.a.values, entries, sizeof(double), &memory[2]),
        borrow_copy(system.b, rows, sizeof(double), &memory[3]),
        borrow_copy(system.x, rows, sizeof(double), &memory[4])};
    struct yoke_solver *solver;
    struct yoke_report report;
    OK(yoke_solver_create(&(struct yoke_matrix){rows, 0, data[0], data[1], data[2], {0}}, nullptr,
                          &solver));
    OK(yoke_solver_solve(solver, data[3], data[4], nullptr, &report));
    yoke_solver_destroy(solver);
    for (int i = 0; i < COUNT_OF(data); i++)
        starpu_data_unregister(data[i]);
    CUDA(cudaMemcpy(system.x, memory[4], (size_t)rows * sizeof(double), cudaMemcpyDeviceToHost));
    cr_assert_leq(residual_of(&system), 1e-8);
    cr_assert_lt(yoke_stats_read().bytes_moved, (size_t)rows * sizeof(int));
}

static void copy_by_hand(void *buffers[], void *unused)
{
    (void)unused;
    cudaMemcpyAsync((void *)STARPU_VECTOR_GET_PTR(buffers[1]),
                    (void *)STARPU_VECTOR_GET_PTR(buffers[0]), N * sizeof(unsigned),
                    cudaMemcpyDeviceToDevice, starpu_cuda_get_local_stream());
}

static void copy_and_wait(void *buffers[], void *unused)
{
    copy_by_hand(buffers, unused);
    cudaStreamSynchronize(starpu_cuda_get_local_stream());
}

#define COPIER(function)                                        \
    &(struct starpu_codelet){.cuda_funcs = {function},          \
                             .cuda_flags = {STARPU_CUDA_ASYNC}, \
                             .nbuffers = 2,                     \
                             .modes = {STARPU_R, STARPU_W}}

Test(cuda, a_hand_written_codelet_joins_a_graph)
{
    start();
    cr_assert_eq(loop_with_copy(COPIER(copy_by_hand), 500), 500);
    cr_assert_gt(yoke_stats_read().graph_kernels, 950);
}

Test(cuda, one_that_cannot_be_captured_runs_once_and_is_counted)
{
    start();
    cr_assert_eq(loop_with_copy(COPIER(copy_and_wait), 100), 100);
    cr_assert_gt(yoke_stats_read().fallbacks[YOKE_FALLBACK_CAPTURE], 0);
}

Test(cuda, the_program_may_wait_for_the_device_while_graphs_are_built)
{
    start();
    for (int round = 0; round < 30; round++) {
        starpu_data_handle_t x = new_integers();
        add_times(x, 2000);
        cudaError_t error = cudaSuccess;
        while (!error && starpu_task_nsubmitted())
            error = cudaDeviceSynchronize();
        CUDA(error);
        cr_assert_eq(first_of(x), 2000);
    }
}

Test(cuda, the_batch_size_can_be_fixed)
{
    setenv("YOKE_BATCH", "50", 1);
    start();
    starpu_data_handle_t x = new_integers();
    hold(x);
    add_times(x, 500);
    starpu_data_release(x);
    cr_assert_eq(first_of(x), 500);
    const struct yoke_stats stats = yoke_stats_read();
    cr_assert(stats.largest_batch == 50 && stats.graph_builds == 1 && stats.graph_hits == 9);
}

Test(cuda, more_loops_than_the_graph_cache_holds)
{
    start_with((struct yoke_options){.batch = 8});
    starpu_data_handle_t vectors[100];
    for (int i = 0; i < 2 * COUNT_OF(vectors); i++) {
        starpu_data_handle_t x = i < 100 ? vectors[i] = new_integers() : vectors[i % 100];
        hold(x);
        for (unsigned term = 0; term < 16; term++)
            INSERT(&add, YOKE_RANGE(N - i), STARPU_RW, x, YOKE_ARG(term));
        starpu_data_release(x);
    }
    for (int i = 0; i < COUNT_OF(vectors); i++)
        cr_assert_eq(first_of(vectors[i]), 240);
}
