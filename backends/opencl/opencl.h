/* What the OpenCL backend's files share. */
#pragma once

#include "backend.h"
#include "kernels/geometry.h"
#include "support/error.h"

struct yoke_opencl_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue copy_queues[2]; /* From the device, and to it. */
    cl_mem partials;
    char options[128];
    char version[512]; /* Of the driver and its compiler. */
};

struct yoke_opencl_program {
    cl_program program;
    cl_kernel small, large, finish; /* The last two may be NULL. */
    struct yoke_simt_limits limits;
};

static inline yoke_status yoke_opencl_status(cl_int error, const char *action)
{
    if (error == CL_SUCCESS)
        return YOKE_OK;
    const bool memory = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY;
    return yoke_fail(memory ? YOKE_NO_MEMORY : YOKE_SYSTEM_ERROR, "OpenCL could not %s: %s (%d)",
                     action, starpu_opencl_error_string(error), error);
}

yoke_status yoke_opencl_compile(const struct yoke_compiler *compiler, const char *text,
                                struct yoke_blob *binary);
void yoke_opencl_narrow_long_longs(char *text);

/* Rewrites the last error's places in `text` as the user's files and lines. */
void yoke_opencl_name_lines(const char *text);

yoke_status yoke_opencl_load(struct yoke_device *device, const struct yoke_layout *layout,
                             struct yoke_blob binary, void **program);
void yoke_opencl_unload(void *program);

void yoke_opencl_mend_matrix_copies(struct starpu_data_copy_methods *methods);

yoke_status yoke_opencl_run(struct yoke_device *device, const struct yoke_sequence *sequence);
yoke_status yoke_opencl_drain(struct yoke_device *device);
