/* A kernel's parameters, sorted by kind, with each value's place in the frame.
 *
 * A frame is the bytes of one launch that may change from step to step: the range, and then the
 * values as a C struct would hold them. */
#pragma once

#include "yoke/language/signature.h"
#include "yoke/status.h"

#include <stddef.h>

enum {
    YOKE_MAX_VALUES = 64,
    YOKE_FRAME_ALIGNMENT = 16,
    YOKE_MAX_FRAME = 32 + YOKE_MAX_VALUE_BYTES,
    /* Scratch memory that serves any kernel's reductions. */
    YOKE_PARTIALS_BYTES = YOKE_MAX_PARTIALS * YOKE_MAX_REDUCTIONS * 8,
};

struct yoke_layout {
    const char *name;
    struct {
        const struct yoke_parameter *parameter;
        int shape;   /* Its place among the shapes, or -1. */
        int element; /* The value that indexes a reduction's result, or -1. */
    } buffers[YOKE_MAX_BUFFERS];
    struct {
        const struct yoke_parameter *parameter;
        size_t offset;
    } values[YOKE_MAX_VALUES];
    int buffer_count, input_count, value_count, shape_count, reduction_count;
    size_t local_bytes;
    size_t frame_size;
    bool together, team;
    int lanes[2];
};

/* A stage has no layout: it is only ever compiled into a stencil's kernels. */
bool yoke_kernel_is_stage(const struct yoke_kernel *kernel);

yoke_status yoke_layout_build(const struct yoke_kernel *kernel, struct yoke_layout *layout);

/* The buffer of that name, or -1. */
int yoke_layout_find_buffer(const struct yoke_layout *layout, const char *name);
