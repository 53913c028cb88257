/* The `opencl-loop` peer: a hand-written kernel, queued once a step, at its best group shape. */

#include "arithmetic.h"
#include "bench.h"

#include <string.h>
#include <sys/param.h>

#define TEXT(...) TEXT_NOW(__VA_ARGS__)
#define TEXT_NOW(...) #__VA_ARGS__

// clang-format off
static const char *source = TEXT(
    __kernel void copy(__global const float *in, __global float *out, int n, float gain)
    {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < n / 4 && y < n)
            ((__global float4 *)out)[y * (n / 4) + x] = ((__global const float4 *)in)[y * (n / 4) + x];
    }

    __kernel void skeleton(__global float *v, int n, float gain)
    {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < n && y < n)
            v[y * n + x] *= SKELETON_FACTOR;
    }

    __kernel void stencil(__global const float *restrict t, __global float *restrict next,
                          __global const float *restrict source, int n, float gain)
    {
        const int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
        if (x < n && y < n)
            next[i] = STENCIL(t[i], t[y * n + max(x - 1, 0)], t[y * n + min(x + 1, n - 1)],
                              t[max(y - 1, 0) * n + x], t[min(y + 1, n - 1) * n + x], gain * source[i]);
    });
// clang-format on

extern const char stencil_kernels_text[];

enum { GROUP = 256, MAX_PLATFORMS = 16 };

static struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} shared;

static void check(cl_int error)
{
    if (error)
        die(3, "opencl-loop: %s", starpu_opencl_error_string(error));
}

static void open_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    cl_device_id device = nullptr;
    const cl_device_type type =
        settings.on_gpu ? CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR : CL_DEVICE_TYPE_CPU;
    for (cl_uint i = 0; !device && i < MIN(count, MAX_PLATFORMS); i++)
        clGetDeviceIDs(platforms[i], type, 1, &device, nullptr);
    cl_int error;
    shared.context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error);
    shared.queue = clCreateCommandQueue(shared.context, device, 0, &error);
    check(error);
    shared.program = clCreateProgramWithSource(
        shared.context, 3, (const char *[]){source, "\n", stencil_kernels_text}, nullptr, &error);
    check(error);
    check(clBuildProgram(shared.program, 1, &device, "", nullptr, nullptr));
}

static void enqueue(const struct workload *workload, cl_kernel kernel, const cl_mem *fields,
                    int step, size_t width)
{
    const cl_uint count = (cl_uint)field_count(workload);
    const bool in_place = count == 1 || workload->opencl[1];
    for (cl_uint i = 0; i < count; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem),
                             &fields[i < 2 && !in_place ? (i + (cl_uint)step) % 2 : i]));
    const size_t n = (size_t)workload->size;
    size_t local[3] = {width, GROUP / width, 1};
    size_t range[3] = {strcmp(workload->opencl[0], "copy") == 0 ? n / 4 : n, n, 1};
    if (workload->create) {
        const struct stencil_problem *p = &workload->problem;
        check(clSetKernelArg(kernel, count, sizeof *p, p));
        /* FDTD's kernels take a layer as one row. */
        range[0] = in_place ? n * (size_t)p->ny : n;
        range[1] = in_place ? 1 : (size_t)p->ny;
        range[2] = (size_t)(in_place ? p->nz : howmany(p->nz, LAYERS_A_THREAD));
        local[1] = in_place ? 1 : local[1];
    } else {
        const float gain = gain_at(workload, step);
        check(clSetKernelArg(kernel, count, sizeof(int), &workload->size));
        check(clSetKernelArg(kernel, count + 1, sizeof gain, &gain));
    }
    const size_t global[3] = {roundup(range[0], local[0]), roundup(range[1], local[1]), range[2]};
    check(clEnqueueNDRangeKernel(shared.queue, kernel, 3, nullptr, global, local, 0, nullptr,
                                 nullptr));
}

static double run_opencl(const struct workload *workload, int width, void *result)
{
    if (!shared.program)
        open_device();
    cl_int error;
    const int kernel_count = workload->opencl[1] ? 2 : 1;
    cl_kernel kernels[2];
    for (int i = 0; i < kernel_count; i++) {
        kernels[i] = clCreateKernel(shared.program, workload->opencl[i], &error);
        check(error);
    }
    cl_mem fields[MAX_FIELDS] = {0};
    const int count = field_count(workload);
    for (int i = 0; i < count; i++) {
        fields[i] = clCreateBuffer(shared.context, CL_MEM_READ_WRITE,
                                   field_bytes(&workload->fields[i]), nullptr, &error);
        check(error);
        check(clEnqueueWriteBuffer(shared.queue, fields[i], CL_TRUE, 0,
                                   field_bytes(&workload->fields[i]), workload->fields[i].data, 0,
                                   nullptr, nullptr));
    }
    check(clFinish(shared.queue));

    const double began = yoke_seconds();
    for (int step = 0; step < workload->steps; step++)
        for (int i = 0; i < kernel_count; i++)
            enqueue(workload, kernels[i], fields, step, (size_t)width);
    check(clFinish(shared.queue));
    const double seconds = yoke_seconds() - began;

    check(clEnqueueReadBuffer(shared.queue, fields[workload->result], CL_TRUE, 0,
                              field_bytes(&workload->fields[workload->result]), result, 0, nullptr,
                              nullptr));
    for (int i = 0; i < count; i++)
        clReleaseMemObject(fields[i]);
    for (int i = 0; i < kernel_count; i++)
        clReleaseKernel(kernels[i]);
    return seconds;
}

const struct contender opencl_loop_peer = {"opencl-loop", run_opencl, "group width", {32, 64, 256}};
