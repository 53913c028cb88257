/* What the CPU backend's files share. */
#pragma once

#include "backend.h"
#include "kernels/host_compiler.h"

/* The type of both functions in entry.h. */
typedef void (*yoke_cpu_entry)(void *const *buffers, const struct yoke_shape *shapes,
                               const void *frame, void *partials, int rank, int size);

struct yoke_cpu_program {
    struct yoke_library library;
    yoke_cpu_entry share, finish;
};

yoke_status yoke_cpu_run(struct yoke_device *device, const struct yoke_sequence *sequence);
