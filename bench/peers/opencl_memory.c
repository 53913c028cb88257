/* Buffers in StarPU's context, on the measured device. */

#include "bench.h"
#include "cholesky/stage.h"

static void check(cl_int error)
{
    if (error != CL_SUCCESS)
        die(3, "OpenCL: %s", starpu_opencl_error_string(error));
}

static cl_command_queue queue(void)
{
    cl_command_queue found;
    starpu_opencl_get_queue(starpu_memory_node_get_devid(device_node()), &found);
    return found;
}

static void *allocate_buffer(size_t bytes)
{
    cl_context context;
    starpu_opencl_get_context(starpu_memory_node_get_devid(device_node()), &context);
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &error);
    check(error);
    return buffer;
}

static void release(void *buffer)
{
    check(clReleaseMemObject(buffer));
}

static void put(void *to, const void *host, size_t bytes)
{
    check(clEnqueueWriteBuffer(queue(), to, CL_FALSE, 0, bytes, host, 0, nullptr, nullptr));
    check(clFinish(queue()));
}

static void get(void *host, const void *from, size_t bytes)
{
    check(clEnqueueReadBuffer(queue(), (cl_mem)from, CL_TRUE, 0, bytes, host, 0, nullptr, nullptr));
}

static void copy(void *to, const void *from, size_t bytes)
{
    check(clEnqueueCopyBuffer(queue(), (cl_mem)from, to, 0, 0, bytes, 0, nullptr, nullptr));
    check(clFinish(queue()));
}

const struct memory opencl_memory = {allocate_buffer, release, put, get, copy};
