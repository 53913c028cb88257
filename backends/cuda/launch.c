#include "cuda/launch.h"

#include "tasks/binding.h"

/* entry.h's struct yoke_launch. A kernel reads only as many shapes as it has. */
struct launch_argument {
    void *partials;
    int releases_early;
    struct yoke_shape shapes[YOKE_MAX_BUFFERS];
};

struct yoke_geometry yoke_cuda_geometry(const struct yoke_cuda_launcher *launcher,
                                        const struct yoke_call *call, const unsigned extents[3])
{
    if (call->kernel->wrapped)
        return (struct yoke_geometry){0};
    const struct yoke_cuda_program *program = call->kernel->programs[launcher->device->index];
    return yoke_geometry_for(&call->kernel->layout, extents, &program->limits);
}

cudaError_t yoke_cuda_launch_kernel(cudaKernel_t kernel, struct yoke_geometry geometry,
                                    void **arguments, cudaStream_t stream, bool overlaps)
{
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t configuration = {
        .gridDim = {geometry.groups[0], geometry.groups[1], geometry.groups[2]},
        .blockDim = {geometry.lanes[0], geometry.lanes[1], 1},
        .stream = stream,
        .attrs = &overlap,
        .numAttrs = overlaps};
    return cudaLaunchKernelExC(&configuration, kernel, arguments);
}

yoke_status yoke_cuda_launch(struct yoke_cuda_launcher *launcher, uint32_t launch,
                             struct yoke_geometry geometry, const void *frame_on_device)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    if (call->kernel->wrapped) {
        yoke_call_wrapped(launcher->device, sequence, launch);
        launcher->follows_own_kernel = false;
        return YOKE_OK;
    }
    const struct yoke_layout *layout = &call->kernel->layout;
    const struct yoke_cuda_program *program = call->kernel->programs[launcher->device->index];
    const bool can_overlap = ((const struct yoke_cuda_device *)launcher->device->state)->overlaps;

    struct launch_argument common = {
        .partials = launcher->worker->partials,
        .releases_early = yoke_geometry_groups(&geometry) <= program->limits.roomy_groups};
    yoke_call_shapes(sequence, call, common.shapes);
    void *arguments[YOKE_MAX_BUFFERS + 2];
    for (int i = 0; i < layout->buffer_count; i++)
        arguments[i] = &sequence->bindings[call->slots[i]].pointer;
    arguments[layout->buffer_count] = &common;
    arguments[layout->buffer_count + 1] =
        frame_on_device ? &frame_on_device : (void *)yoke_sequence_frame(sequence, launch);

    const cudaKernel_t *entries = frame_on_device ? program->in_graph : program->direct;
    cudaError_t error = yoke_cuda_launch_kernel(
        entries[geometry.large ? YOKE_CUDA_LARGE : YOKE_CUDA_SMALL], geometry, arguments,
        launcher->stream, can_overlap && launcher->follows_own_kernel && !geometry.large);
    launcher->follows_own_kernel = true;
    if (!error && layout->reduction_count) {
        common.releases_early = true;
        error = yoke_cuda_launch_kernel(entries[YOKE_CUDA_FINISH], yoke_geometry_to_finish(layout),
                                        arguments, launcher->stream, can_overlap);
    }
    const yoke_status status = yoke_cuda_status(error, "launch it");
    return status ? yoke_fail(status, "kernel %s: %s", layout->name, yoke_last_error()) : YOKE_OK;
}
