/* Launching a kernel on the program's own stream and memory, with no task. It takes a few
 * microseconds, and the stream may be under capture. */
#pragma once

#include "machine.h"

struct yoke_stream {
    struct yoke_device *device;
    void *queue;
};

/* `device_id` is in the numbering of the backend that has streams. */
yoke_status yoke_stream_find(int device_id, void *queue, struct yoke_stream *stream);

/* The kernel has one value, and no shapes or reductions. A NULL buffer is given `scratch_bytes` for
 * the length of the launch, which begin undefined. */
yoke_status yoke_stream_launch(struct yoke_stream stream, struct yoke_kernel *kernel,
                               struct yoke_range range, const void *const buffers[],
                               const void *value, size_t scratch_bytes);
