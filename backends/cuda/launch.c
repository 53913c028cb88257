#include "cuda/launch.h"

#include "support/util.h"
#include "tasks/binding.h"

#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#endif

enum { MAX_OUTER_GROUPS = 65535 };

/* entry.h's struct yoke_launch. A kernel reads only as many shapes as it has. */
struct launch_argument {
    void *partials;
    int releases_early;
    unsigned first_groups[2];
    struct yoke_shape shapes[YOKE_MAX_BUFFERS];
};

struct yoke_geometry yoke_cuda_geometry(const struct yoke_cuda_launcher *launcher,
                                        const struct yoke_call *call, const unsigned extents[3])
{
    if (yoke_kernel_is_called(call->kernel, launcher->device))
        return (struct yoke_geometry){0};
    const struct yoke_cuda_program *program = call->kernel->programs[launcher->device->index];
    struct yoke_geometry geometry =
        yoke_geometry_for(&call->kernel->layout, extents, &program->limits);
    geometry.dynamic_bytes = program->dynamic_bytes;
    return geometry;
}

static cudaError_t append_node(struct yoke_cuda_target *target, cudaGraphNode_t node, bool overlaps)
{
    const cudaGraphEdgeData early = {.from_port = cudaGraphKernelNodePortProgrammatic,
                                     .type = cudaGraphDependencyTypeProgrammatic};
    cudaError_t error = target->last ? cudaGraphAddDependencies(target->graph, &target->last, &node,
                                                                overlaps ? &early : nullptr, 1)
                                     : cudaSuccess;
    for (size_t i = 0; !error && i < target->joining_count; i++)
        error = cudaGraphAddDependencies(target->graph, &target->joining[i], &node, nullptr, 1);
    target->last = node;
    target->joining_count = 0;
    return error;
}

cudaError_t yoke_cuda_launch_kernel(struct yoke_cuda_target *target, cudaKernel_t kernel,
                                    struct yoke_geometry geometry, void **arguments, bool overlaps)
{
    const dim3 grid = {geometry.groups[0], geometry.groups[1], geometry.groups[2]};
    const dim3 block = {geometry.lanes[0], geometry.lanes[1], 1};
    if (target->graph) {
        const struct cudaKernelNodeParams launch = {.func = kernel,
                                                    .gridDim = grid,
                                                    .blockDim = block,
                                                    .sharedMemBytes = geometry.dynamic_bytes,
                                                    .kernelParams = arguments};
        cudaGraphNode_t node;
        const cudaError_t error = cudaGraphAddKernelNode(&node, target->graph, nullptr, 0, &launch);
        return error ? error : append_node(target, node, overlaps);
    }
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    cudaLaunchAttribute together = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    const cudaLaunchConfig_t launch = {.gridDim = grid,
                                       .blockDim = block,
                                       .dynamicSmemBytes = geometry.dynamic_bytes,
                                       .stream = target->stream,
                                       .attrs = geometry.together ? &together : &overlap,
                                       .numAttrs = geometry.together || overlaps};
    return cudaLaunchKernelExC(&launch, kernel, arguments);
}

static yoke_status call_host_function(const struct yoke_cuda_launcher *launcher, uint32_t launch)
{
    if (!yoke_sequence_call(launcher->sequence, launch)->kernel->wrapped)
        return yoke_override_call(launcher->device, launcher->sequence, launch,
                                  launcher->target.stream, launcher->worker->partials);
    yoke_call_wrapped(launcher->device, launcher->sequence, launch);
    return YOKE_OK;
}

static bool capture_host_function(struct yoke_cuda_launcher *launcher, uint32_t launch)
{
    struct yoke_cuda_target *target = &launcher->target;
    cudaGraph_t captured = nullptr;
    cudaGraphNode_t node;
    cudaError_t error = cudaStreamBeginCapture(target->stream, cudaStreamCaptureModeThreadLocal);
    if (!error) {
        const yoke_status status = call_host_function(launcher, launch);
        error = cudaStreamEndCapture(target->stream, &captured);
        error = status == YOKE_OK ? error : cudaErrorStreamCaptureInvalidated;
    }
    error = error ? error : cudaGraphAddChildGraphNode(&node, target->graph, nullptr, 0, captured);
    error = error ? error : append_node(target, node, false);
    if (captured)
        cudaGraphDestroy(captured);
    cudaGetLastError();
    return !error;
}

/* CUDA limits a grid along y and z. Only a large launch can exceed that. */
static cudaError_t launch_in_parts(struct yoke_cuda_target *target, cudaKernel_t kernel,
                                   struct yoke_geometry whole, unsigned first[2], void **arguments,
                                   bool overlaps)
{
    cudaError_t error = cudaSuccess;
    for (first[1] = 0; first[1] < whole.groups[2]; first[1] += MAX_OUTER_GROUPS)
        for (first[0] = 0; !error && first[0] < whole.groups[1]; first[0] += MAX_OUTER_GROUPS) {
            struct yoke_geometry part = whole;
            for (int i = 0; i < 2; i++)
                part.groups[i + 1] = MIN(whole.groups[i + 1] - first[i], MAX_OUTER_GROUPS);
            error = yoke_cuda_launch_kernel(target, kernel, part, arguments, overlaps);
        }
    return error;
}

yoke_status yoke_cuda_launch(struct yoke_cuda_launcher *launcher, uint32_t launch,
                             struct yoke_geometry geometry, const void *frame_on_device)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    if (yoke_kernel_is_called(call->kernel, launcher->device)) {
        launcher->follows_own_kernel = false;
        if (!launcher->target.graph)
            return call_host_function(launcher, launch);
        if (!capture_host_function(launcher, launch))
            call->kernel->escapes_capture = true;
        return YOKE_OK;
    }
    const struct yoke_layout *layout = &call->kernel->layout;
    const struct yoke_cuda_program *program = call->kernel->programs[launcher->device->index];
    const bool can_overlap = ((const struct yoke_cuda_device *)launcher->device->state)->overlaps;
    const unsigned long groups = yoke_geometry_groups(&geometry);
    const bool overlaps =
        can_overlap && launcher->follows_own_kernel &&
        (!geometry.large || (!layout->input_count && groups <= program->limits.small_groups));

    struct launch_argument common = {.partials = launcher->worker->partials,
                                     .releases_early = groups <= program->limits.roomy_groups};
    yoke_call_shapes(sequence, call, common.shapes);
    void *arguments[YOKE_MAX_BUFFERS + 2];
    for (int i = 0; i < layout->buffer_count; i++)
        arguments[i] = &sequence->bindings[call->slots[i]].pointer;
    arguments[layout->buffer_count] = &common;
    arguments[layout->buffer_count + 1] =
        frame_on_device ? &frame_on_device : (void *)yoke_sequence_frame(sequence, launch);

    const cudaKernel_t *entries = frame_on_device ? program->in_graph : program->direct;
    cudaError_t error = launch_in_parts(&launcher->target,
                                        entries[geometry.large ? YOKE_CUDA_LARGE : YOKE_CUDA_SMALL],
                                        geometry, common.first_groups, arguments, overlaps);
    launcher->follows_own_kernel = !layout->together;
    if (!error && layout->reduction_count) {
        common.releases_early = true;
        error = yoke_cuda_launch_kernel(&launcher->target, entries[YOKE_CUDA_FINISH],
                                        yoke_geometry_to_finish(layout), arguments, can_overlap);
    }
    const yoke_status status = yoke_cuda_status(error, "launch it");
    return status ? yoke_fail(status, "kernel %s: %s", layout->name, yoke_last_error()) : YOKE_OK;
}

yoke_status yoke_cuda_launch_directly(struct yoke_cuda_launcher *launcher, uint32_t launch)
{
    const struct yoke_call *call = yoke_sequence_call(launcher->sequence, launch);
    unsigned extents[3] = {0};
    if (!call->kernel->wrapped)
        yoke_frame_extents(yoke_sequence_frame(launcher->sequence, launch), extents);
    return yoke_cuda_launch(launcher, launch, yoke_cuda_geometry(launcher, call, extents), nullptr);
}
