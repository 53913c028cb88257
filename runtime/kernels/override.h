/* An override: a backend's own code, which runs in place of the portable kernel of the same name.
 * It is a host function that calls a library, or queues kernels that were tuned for the device. */
#pragma once

#include "batching/sequence.h"

struct yoke_device;

struct yoke_invocation {
    const struct yoke_device *device;
    void *state; /* From load(). */
    /* Where the work is queued: a cudaStream_t, which may be under capture, or a cl_command_queue.
     * Launches on different streams may run at once. */
    void *stream;
    void *scratch; /* YOKE_PARTIALS_BYTES on a GPU, for an override that `uses_scratch`. */
    const struct yoke_binding *buffers[YOKE_MAX_BUFFERS]; /* In the kernel's order. */
    const void *value;                                    /* The kernel's first. */
};

struct yoke_override {
    const char *kernel;
    bool uses_scratch;
    bool (*serves)(const struct yoke_device *device); /* NULL if it serves them all. */
    /* `element_size` is that of the kernel's first buffer. load() may be NULL, and unload() is
     * called for a state that is not. */
    yoke_status (*load)(const struct yoke_device *device, size_t element_size, void **state);
    void (*unload)(void *state);
    /* On the CPU it has one thread, and may hire a crew. */
    yoke_status (*run)(const struct yoke_invocation *invocation);
};

/* The one that this device uses for the kernel of that name, or NULL. */
const struct yoke_override *yoke_override_find(const struct yoke_device *device,
                                               const char *kernel);

yoke_status yoke_override_call(const struct yoke_device *device,
                               const struct yoke_sequence *sequence, uint32_t launch, void *stream,
                               void *scratch);
