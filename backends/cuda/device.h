/* What the CUDA backend's files share. */
#pragma once

#include "backend.h"
#include "kernels/geometry.h"
#include "support/error.h"

#include <cuda_runtime_api.h>

/* What each of a device's workers has to itself, since each has its own stream. */
struct yoke_cuda_worker {
    void *partials;
    struct yoke_graph_cache *graphs;
    struct yoke_streams *streams;
};

struct yoke_cuda_device {
    bool overlaps; /* It has programmatic dependent launch. */
    char options[128], version[32];
    cudaMemPool_t pool; /* For launches on the program's streams. */
    struct yoke_cuda_worker workers[];
};

enum yoke_cuda_entry { YOKE_CUDA_SMALL, YOKE_CUDA_LARGE, YOKE_CUDA_FINISH, YOKE_CUDA_ENTRIES };

struct yoke_cuda_program {
    cudaLibrary_t library;
    cudaKernel_t direct[YOKE_CUDA_ENTRIES], in_graph[YOKE_CUDA_ENTRIES];
    struct yoke_simt_limits limits;
    unsigned dynamic_bytes; /* Of shared memory. */
};

/* Also clears the error, or StarPU would take it for its own. */
static inline yoke_status yoke_cuda_status(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return YOKE_OK;
    cudaGetLastError();
    return yoke_fail(error == cudaErrorMemoryAllocation ? YOKE_NO_MEMORY : YOKE_SYSTEM_ERROR,
                     "CUDA could not %s: %s", action, cudaGetErrorString(error));
}

/* Makes a device current until the end of the scope. The thread may be the program's own. */
#define YOKE_CUDA_USE(device)                                                   \
    [[gnu::cleanup(yoke_cuda_leave), maybe_unused]] const int previous_device = \
        yoke_cuda_enter(device)

int yoke_cuda_enter(const struct yoke_device *device);
void yoke_cuda_leave(const int *previous);

void yoke_cuda_compiler_open(struct yoke_device *device, int capability);
yoke_status yoke_cuda_load(struct yoke_device *device, const struct yoke_layout *layout,
                           struct yoke_blob binary, void **program);
void yoke_cuda_unload(void *program);

/* Fills in the device's batch model, from the disk cache or by measuring. */
yoke_status yoke_cuda_find_batch_model(struct yoke_device *device);

yoke_status yoke_cuda_run(struct yoke_device *device, const struct yoke_sequence *sequence);
