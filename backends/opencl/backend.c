#include "opencl/opencl.h"
#include "support/util.h"

#include <stdio.h>

extern const char yoke_opencl_prelude[], yoke_opencl_entry_text[];
extern const struct yoke_override *const yoke_opencl_overrides[];

enum { MAX_PLATFORMS = 16 };

static int count_devices(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0, total = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (cl_uint i = 0; i < MIN(platform_count, MAX_PLATFORMS); i++) {
        cl_uint count;
        if (clGetDeviceIDs(platforms[i], type, 0, nullptr, &count) == CL_SUCCESS)
            total += count;
    }
    return (int)MIN(total, STARPU_MAXOPENCLDEVS);
}

/* StarPU lists OpenCL devices once in a process's life. So where CPU devices are all there is,
 * it is always shown them, in case a later yoke_init() asks. */
static yoke_status survey(struct yoke_saved_variable **environment, struct yoke_survey *found)
{
    const cl_device_type accelerators = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    const bool only_cpus = starpu_getenv_number("STARPU_OPENCL_ONLY_ON_CPUS") > 0;
    const bool also_cpus = starpu_getenv_number("STARPU_OPENCL_ON_CPUS") > 0;
    found->devices = count_devices(only_cpus   ? CL_DEVICE_TYPE_CPU
                                   : also_cpus ? CL_DEVICE_TYPE_CPU | accelerators
                                               : accelerators);
    if (found->devices)
        return YOKE_OK;
    found->devices = count_devices(CL_DEVICE_TYPE_CPU);
    found->only_by_request = found->devices > 0;
    found->missing = found->devices ? "its only devices are CPUs, which are used if it is named"
                                    : "no OpenCL device was found; install the maker's driver, or "
                                      "PoCL for the CPU";
    return yoke_variable_set(environment, "STARPU_OPENCL_ON_CPUS", "1");
}

#define READ_INFO(what, target) clGetDeviceInfo(state->id, what, sizeof(target), &(target), nullptr)

static yoke_status open_device(struct yoke_device *device)
{
    struct yoke_opencl_device *state = device->state = calloc(1, sizeof *state);
    if (!state)
        return yoke_fail_no_memory();
    starpu_opencl_get_device(device->id, &state->id);
    starpu_opencl_get_context(device->id, &state->context);
    starpu_opencl_get_queue(device->id, &state->queue);

    cl_device_type type = 0;
    cl_device_fp_config rounding = 0;
    cl_ulong largest_buffer = SIZE_MAX, local_memory = 0;
    cl_uint units = 1;
    size_t lanes = 1;
    char driver[250] = "", platform[250] = "";
    READ_INFO(CL_DEVICE_NAME, device->name);
    READ_INFO(CL_DEVICE_TYPE, type);
    READ_INFO(CL_DEVICE_SINGLE_FP_CONFIG, rounding);
    READ_INFO(CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest_buffer);
    READ_INFO(CL_DEVICE_MAX_COMPUTE_UNITS, units);
    READ_INFO(CL_DEVICE_MAX_WORK_GROUP_SIZE, lanes);
    READ_INFO(CL_DEVICE_LOCAL_MEM_SIZE, local_memory);
    READ_INFO(CL_DRIVER_VERSION, driver);
    READ_INFO(CL_DEVICE_VERSION, platform);
    snprintf(state->version, sizeof state->version, "%s %s", platform, driver);
    device->accelerator = !(type & CL_DEVICE_TYPE_CPU);
    device->largest_buffer = largest_buffer;
    device->teams =
        (struct yoke_team_limits){(int)units, (int)MIN(lanes, YOKE_MAX_LANES), local_memory, false};
    /* C's division and square root are exact, and OpenCL's only on request. */
    snprintf(state->options, sizeof state->options, "-cl-std=CL1.2 -w -DYOKE_ON_CORES=%d%s",
             !device->accelerator,
             rounding & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                 ? " -cl-fp32-correctly-rounded-divide-sqrt"
                 : "");
    device->compiler = (struct yoke_compiler){.target = device->name,
                                              .options = state->options,
                                              .version = state->version,
                                              .context = state,
                                              .compile = yoke_opencl_compile};

    cl_int error;
    for (int i = 0; i < COUNT_OF(state->copy_queues); i++) {
        state->copy_queues[i] = clCreateCommandQueue(state->context, state->id, 0, &error);
        YOKE_TRY(yoke_opencl_status(error, "create a queue"));
    }
    state->partials =
        clCreateBuffer(state->context, CL_MEM_READ_WRITE, YOKE_PARTIALS_BYTES, nullptr, &error);
    return yoke_opencl_status(error, "allocate scratch memory");
}

static void close_device(struct yoke_device *device)
{
    struct yoke_opencl_device *state = device->state;
    if (state && state->partials)
        clReleaseMemObject(state->partials);
    for (int i = 0; state && i < COUNT_OF(state->copy_queues); i++)
        if (state->copy_queues[i])
            clReleaseCommandQueue(state->copy_queues[i]);
    free(state);
}

static void install(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    codelet->opencl_funcs[0] = function;
    codelet->opencl_flags[0] = STARPU_OPENCL_ASYNC;
}

static yoke_codelet_function installed(const struct starpu_codelet *codelet)
{
    return codelet->opencl_funcs[0];
}

static yoke_status mark(struct yoke_device *device, void *queue, void **event)
{
    (void)device;
    *event = nullptr;
    if (!queue)
        return YOKE_OK;
    YOKE_TRY(yoke_opencl_status(clEnqueueMarkerWithWaitList(queue, 0, nullptr, (cl_event *)event),
                                "mark the program's queue"));
    return yoke_opencl_status(clFlush(queue), "flush the program's queue");
}

static yoke_status follow(struct yoke_device *device, void *mark)
{
    const struct yoke_opencl_device *state = device->state;
    cl_event event = mark;
    if (!event)
        return YOKE_OK;
    const cl_int error = clEnqueueBarrierWithWaitList(state->queue, 1, &event, nullptr);
    clReleaseEvent(event);
    return yoke_opencl_status(error, "wait for the program's queue");
}

const struct yoke_backend yoke_opencl_backend = {
    .version = YOKE_BACKEND_VERSION,
    .name = "opencl",
    .worker_type = STARPU_OPENCL_WORKER,
    .starpu_name = "OPENCL",
    .prelude = yoke_opencl_prelude,
    .entry = yoke_opencl_entry_text,
    .overrides = yoke_opencl_overrides,
    .flat_lanes = YOKE_SIMT_FLAT_LANES,
    .adapt = yoke_opencl_narrow_long_longs,
    .survey = survey,
    .open = open_device,
    .close = close_device,
    .install = install,
    .installed = installed,
    .load = yoke_opencl_load,
    .unload = yoke_opencl_unload,
    .run = yoke_opencl_run,
    .drain = yoke_opencl_drain,
    .mark = mark,
    .follow = follow,
    .mend_matrix_copies = yoke_opencl_mend_matrix_copies,
};
