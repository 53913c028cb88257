/* Putting one launch on a stream, or at the end of a graph's branch. */
#pragma once

#include "cuda/device.h"

/* Graphs are put together node by node. Capturing a stream would make a cudaDeviceSynchronize()
 * on the program's own thread fail, and be spoilt by it. */
struct yoke_cuda_target {
    cudaStream_t stream;
    cudaGraph_t graph;              /* Or NULL, to launch on the stream. */
    cudaGraphNode_t last;           /* What the next node follows. */
    const cudaGraphNode_t *joining; /* And the ends of other branches that it waits for. */
    size_t joining_count;
};

struct yoke_cuda_launcher {
    const struct yoke_device *device;
    const struct yoke_cuda_worker *worker;
    const struct yoke_sequence *sequence;
    struct yoke_cuda_target target;
    bool follows_own_kernel; /* So the next launch may overlap it. */
};

/* The grid for a call's kernel that covers these extents. All zeros for a wrapped codelet. */
struct yoke_geometry yoke_cuda_geometry(const struct yoke_cuda_launcher *launcher,
                                        const struct yoke_call *call, const unsigned extents[3]);

/* The kernel reads its frame from `frame_on_device`, or if that is NULL takes it by value.
 * A host function that cannot be captured is left out of a graph, and marked `escapes_capture`.
 */
yoke_status yoke_cuda_launch(struct yoke_cuda_launcher *launcher, uint32_t launch,
                             struct yoke_geometry geometry, const void *frame_on_device);

/* The same, with the launch's own grid and values. */
yoke_status yoke_cuda_launch_directly(struct yoke_cuda_launcher *launcher, uint32_t launch);

/* With `overlaps`, the kernel may start before its predecessor ends, and must wait for it. */
cudaError_t yoke_cuda_launch_kernel(struct yoke_cuda_target *target, cudaKernel_t kernel,
                                    struct yoke_geometry geometry, void **arguments, bool overlaps);
