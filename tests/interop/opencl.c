/* Life inside a program that has its own OpenCL buffers and queue. */

#include "support/integers.h"

static void start_on_opencl(void)
{
    only_on("opencl");
    start();
}

TestSuite(opencl, .init = start_on_opencl, .fini = stop);

#define CL(call) cr_assert_eq(call, CL_SUCCESS)

Test(opencl, kernels_follow_the_programs_queue_with_no_copy)
{
    cl_context context;
    cl_device_id device;
    starpu_opencl_get_context(0, &context);
    starpu_opencl_get_device(0, &device);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    enum { COUNT = 1 << 22, BYTES = COUNT * sizeof(unsigned) };
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, nullptr, nullptr);
    starpu_data_handle_t x = nullptr;
    for (unsigned round = 0; round < 4; round++) {
        const unsigned base = 100 * round;
        unsigned last;
        CL(clEnqueueFillBuffer(queue, memory, &base, sizeof base, 0, BYTES, 0, nullptr, nullptr));
        OK(x ? yoke_data_release(x, queue)
             : yoke_data_borrow(&x, 0, memory, COUNT, sizeof base, queue));
        add_times(x, 5);
        OK(yoke_data_acquire(x));
        CL(clEnqueueReadBuffer(queue, memory, CL_TRUE, BYTES - sizeof last, sizeof last, &last, 0,
                               nullptr, nullptr));
        cr_assert_eq(last, base + 5);
    }
    OK(yoke_data_release(x, queue));
    starpu_data_unregister(x);
    cr_assert_eq(yoke_stats_read().bytes_moved, 0);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
}

static void copy_by_hand(void *buffers[], void *unused)
{
    (void)unused;
    cl_command_queue queue;
    starpu_opencl_get_current_queue(&queue);
    clEnqueueCopyBuffer(queue, (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]),
                        (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[1]), 0, 0,
                        N * sizeof(unsigned), 0, nullptr, nullptr);
}

Test(opencl, a_hand_written_codelet_joins_a_loop)
{
    struct starpu_codelet codelet = {
        .opencl_funcs = {copy_by_hand}, .nbuffers = 2, .modes = {STARPU_R, STARPU_W}};
    cr_assert_eq(loop_with_copy(&codelet, 100), 100);
    cr_assert_leq(yoke_stats_read().tasks, 4);
    stop();
    start_with((struct yoke_options){.scheduler = "lws"});
    cr_assert_eq(loop_with_copy(&codelet, 100), 100);
}
