/* The tuned Cholesky kernels of one precision on one device. */
#pragma once

#include "cuda/launch.h"
#include "device/arguments.h"

#include <pthread.h>

/* Each triangle has its own code, which is compiled when it is first launched. */
struct yoke_cholesky_module {
    const struct yoke_device *device;
    size_t element_size;
    const char *text, *entry_names[2];
    pthread_mutex_t lock;
    cudaLibrary_t libraries[2];
    cudaKernel_t entries[2][2];
};

struct yoke_cholesky_launch {
    int entry, upper;
    unsigned teams;
    bool has_stages; /* In dynamic shared memory. */
    bool overlaps;
    void *argument;
};

/* They copy to shared memory asynchronously, which came with compute capability 8. */
bool yoke_cholesky_module_serves(const struct yoke_device *device);

yoke_status yoke_cholesky_module_launch(struct yoke_cholesky_module *module, cudaStream_t stream,
                                        struct yoke_cholesky_launch launch);
void yoke_cholesky_module_close(struct yoke_cholesky_module *module);
