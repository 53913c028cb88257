/* A sequence on OpenCL: its launches are queued back to back. */

#include "opencl/opencl.h"
#include "support/util.h"
#include "tasks/binding.h"

/* The device starts on a long sequence while the rest is queued. */
enum { LAUNCHES_PER_FLUSH = 256 };

static cl_int set_arguments(const struct yoke_opencl_device *state, cl_kernel entry,
                            const struct yoke_sequence *sequence, uint32_t launch)
{
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    const struct yoke_layout *layout = &call->kernel->layout;
    const cl_uint count = (cl_uint)layout->buffer_count;

    /* entry.h's struct yoke_launch: an offset for each buffer, and then the shapes. */
    cl_ulong words[YOKE_MAX_BUFFERS * (1 + howmany(sizeof(struct yoke_shape), sizeof(cl_ulong)))];
    struct yoke_shape shapes[YOKE_MAX_BUFFERS];
    const size_t shape_bytes = (size_t)MAX(layout->shape_count, 1) * sizeof *shapes;
    shapes[0] = (struct yoke_shape){0};
    yoke_call_shapes(sequence, call, shapes);
    memcpy(words + count, shapes, shape_bytes);

    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; !error && i < count; i++) {
        const struct yoke_binding *binding = &sequence->bindings[call->slots[i]];
        words[i] = binding->offset / binding->element_size;
        error = clSetKernelArg(entry, i, sizeof(cl_mem), &binding->memory);
    }
    if (!error)
        error = clSetKernelArg(entry, count,
                               count * sizeof *words + roundup(shape_bytes, sizeof *words), words);
    if (!error)
        error = clSetKernelArg(entry, count + 1, layout->frame_size,
                               yoke_sequence_frame(sequence, launch));
    if (!error && layout->reduction_count)
        error = clSetKernelArg(entry, count + 2, sizeof(cl_mem), &state->partials);
    return error;
}

static cl_int enqueue(const struct yoke_opencl_device *state, cl_kernel entry,
                      struct yoke_geometry geometry, const struct yoke_sequence *sequence,
                      uint32_t launch)
{
    const size_t local[3] = {geometry.lanes[0], geometry.lanes[1], 1};
    const size_t global[3] = {geometry.groups[0] * local[0], geometry.groups[1] * local[1],
                              geometry.groups[2]};
    const cl_int error = set_arguments(state, entry, sequence, launch);
    return error ? error
                 : clEnqueueNDRangeKernel(state->queue, entry, 3, nullptr, global, local, 0,
                                          nullptr, nullptr);
}

static yoke_status run_launch(const struct yoke_device *device,
                              const struct yoke_sequence *sequence, uint32_t launch)
{
    const struct yoke_kernel_state *kernel = yoke_sequence_call(sequence, launch)->kernel;
    const struct yoke_opencl_device *state = device->state;
    if (kernel->wrapped) {
        yoke_call_wrapped(device, sequence, launch);
        return YOKE_OK;
    }
    if (kernel->overrides[device->index])
        return yoke_override_call(device, sequence, launch, state->queue, state->partials);
    const struct yoke_opencl_program *program = kernel->programs[device->index];
    unsigned extents[3];
    yoke_frame_extents(yoke_sequence_frame(sequence, launch), extents);
    const struct yoke_geometry geometry =
        yoke_geometry_for(&kernel->layout, extents, &program->limits);
    cl_int error =
        enqueue(state, geometry.large && program->large ? program->large : program->small, geometry,
                sequence, launch);
    if (!error && program->finish)
        error = enqueue(state, program->finish, yoke_geometry_to_finish(&kernel->layout), sequence,
                        launch);
    const yoke_status status = yoke_opencl_status(error, "launch it");
    return status ? yoke_fail(status, "kernel %s: %s", kernel->layout.name, yoke_last_error())
                  : YOKE_OK;
}

yoke_status yoke_opencl_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    const struct yoke_opencl_device *state = device->state;
    for (uint32_t launch = 0; launch < sequence->length; launch++) {
        YOKE_TRY(run_launch(device, sequence, launch));
        if ((launch + 1) % LAUNCHES_PER_FLUSH == 0)
            clFlush(state->queue);
    }
    /* StarPU would poll for the end, on a core that a CPU device needs. */
    return device->accelerator ? YOKE_OK : yoke_opencl_drain(device);
}

yoke_status yoke_opencl_drain(struct yoke_device *device)
{
    const struct yoke_opencl_device *state = device->state;
    return yoke_opencl_status(clFinish(state->queue), "finish a kernel");
}
