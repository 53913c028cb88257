/* From text to a driver's binary, and from that to kernels. */

#include "opencl/opencl.h"
#include "support/util.h"

enum { LANES_ON_CORES = 2048 };

static yoke_status build(const struct yoke_opencl_device *state, cl_program program,
                         const char *options)
{
    const cl_int error = clBuildProgram(program, 1, &state->id, options, nullptr, nullptr);
    if (error != CL_BUILD_PROGRAM_FAILURE)
        return yoke_opencl_status(error, "build a kernel");
    size_t size = 0;
    clGetProgramBuildInfo(program, state->id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    AUTO_FREE char *log = calloc(size + 1, 1);
    if (!log)
        return yoke_fail_no_memory();
    clGetProgramBuildInfo(program, state->id, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    return yoke_fail(YOKE_BAD_KERNEL, "%s", log);
}

static yoke_status export_binary(cl_program program, struct yoke_blob *binary)
{
    size_t size;
    YOKE_TRY(yoke_opencl_status(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
        "size a binary"));
    if (!yoke_blob_allocate(binary, size))
        return yoke_fail_no_memory();
    return yoke_opencl_status(
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary->data, &binary->data, nullptr),
        "export a binary");
}

yoke_status yoke_opencl_compile(const struct yoke_compiler *compiler, const char *text,
                                struct yoke_blob *binary)
{
    const struct yoke_opencl_device *state = compiler->context;
    cl_int error;
    cl_program program = clCreateProgramWithSource(state->context, 1, &text, nullptr, &error);
    YOKE_TRY(yoke_opencl_status(error, "read a kernel"));
    yoke_status status = build(state, program, compiler->options);
    if (status == YOKE_BAD_KERNEL)
        yoke_opencl_name_lines(text);
    if (status == YOKE_OK)
        status = export_binary(program, binary);
    clReleaseProgram(program);
    return status;
}

/* Also lowers the program's limit on lanes to this entry point's. */
static yoke_status find_entry(const struct yoke_opencl_device *state,
                              struct yoke_opencl_program *program, const char *name,
                              cl_kernel *entry)
{
    cl_int error;
    *entry = clCreateKernel(program->program, name, &error);
    YOKE_TRY(yoke_opencl_status(error, "find an entry point"));
    size_t lanes = 1;
    cl_ulong needed = 0, available = 0;
    clGetKernelWorkGroupInfo(*entry, state->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof lanes, &lanes,
                             nullptr);
    clGetKernelWorkGroupInfo(*entry, state->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed, &needed,
                             nullptr);
    clGetDeviceInfo(state->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof available, &available, nullptr);
    program->limits.lanes = (int)MIN((size_t)program->limits.lanes, lanes);
    if (needed > available)
        return yoke_fail(YOKE_BAD_KERNEL, "its local arrays take %zu bytes, and the device has %zu",
                         (size_t)needed, (size_t)available);
    return YOKE_OK;
}

/* NVIDIA's driver understates what a kernel allows, so a team is held to the device's limit. */
static yoke_status check_team(const struct yoke_device *device, const struct yoke_layout *layout)
{
    const size_t most = (size_t)device->teams.lanes;
    const struct yoke_geometry team = yoke_geometry_to_finish(layout);
    if ((size_t)team.lanes[0] * team.lanes[1] > most)
        return yoke_fail(YOKE_BAD_KERNEL, "its teams have %u lanes, and the device allows %zu",
                         team.lanes[0] * team.lanes[1], most);
    return YOKE_OK;
}

static yoke_status fill_program(const struct yoke_device *device, const struct yoke_layout *layout,
                                struct yoke_blob binary, struct yoke_opencl_program *program)
{
    const struct yoke_opencl_device *state = device->state;
    cl_int error;
    program->program =
        clCreateProgramWithBinary(state->context, 1, &state->id, &binary.size,
                                  (const unsigned char **)&binary.data, nullptr, &error);
    YOKE_TRY(yoke_opencl_status(error, "load a kernel"));
    YOKE_TRY(build(state, program->program, device->compiler.options));

    program->limits =
        (struct yoke_simt_limits){.lanes = device->accelerator ? YOKE_MAX_LANES : LANES_ON_CORES,
                                  .roomy_groups = UINT32_MAX,
                                  .on_cores = !device->accelerator};
    YOKE_TRY(find_entry(state, program, "yoke_small", &program->small));
    if (layout->reduction_count)
        YOKE_TRY(find_entry(state, program, "yoke_finish", &program->finish));
    if (layout->reduction_count || layout->team)
        return check_team(device, layout);
    if (!device->accelerator)
        return YOKE_OK;
    program->limits.small_groups = YOKE_SMALL_GROUPS_PER_UNIT * (unsigned)device->teams.units;
    return find_entry(state, program, "yoke_large", &program->large);
}

yoke_status yoke_opencl_load(struct yoke_device *device, const struct yoke_layout *layout,
                             struct yoke_blob binary, void **loaded)
{
    struct yoke_opencl_program *program = calloc(1, sizeof *program);
    if (!program)
        return yoke_fail_no_memory();
    const yoke_status status = fill_program(device, layout, binary, program);
    if (status == YOKE_OK)
        *loaded = program;
    else
        yoke_opencl_unload(program);
    return status;
}

void yoke_opencl_unload(void *loaded)
{
    struct yoke_opencl_program *program = loaded;
    const cl_kernel entries[] = {program->small, program->large, program->finish};
    for (int i = 0; i < COUNT_OF(entries); i++)
        if (entries[i])
            clReleaseKernel(entries[i]);
    if (program->program)
        clReleaseProgram(program->program);
    free(program);
}
