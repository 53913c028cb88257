#include "tasks/stream.h"

#include "kernels/program.h"
#include "stats.h"
#include "support/error.h"

yoke_status yoke_stream_find(int device_id, void *queue, struct yoke_stream *stream)
{
    for (int i = 0; i < yoke_machine.device_count; i++) {
        struct yoke_device *device = &yoke_machine.devices[i];
        if (device->backend->run_on_stream && device->id == device_id) {
            *stream = (struct yoke_stream){device, queue};
            return YOKE_OK;
        }
    }
    return yoke_fail(YOKE_NO_DEVICE, "CUDA device %d is not in use", device_id);
}

yoke_status yoke_stream_launch(struct yoke_stream stream, struct yoke_kernel *kernel,
                               struct yoke_range range, const void *const buffers[],
                               const void *value, size_t scratch_bytes)
{
    struct yoke_call call;
    YOKE_TRY(yoke_kernel_get_state(kernel, &call.kernel));
    YOKE_TRY(yoke_programs_load(call.kernel, yoke_device_where(stream.device)));
    const struct yoke_layout *layout = &call.kernel->layout;
    alignas(YOKE_FRAME_ALIGNMENT) char frame[YOKE_MAX_FRAME];
    memcpy(frame, &range, sizeof range);
    memcpy(frame + layout->values[0].offset, value, (size_t)layout->values[0].parameter->size);
    call.frame = 0;
    call.frame_size = (uint32_t)layout->frame_size;

    struct yoke_binding bindings[YOKE_MAX_BUFFERS], *scratch = nullptr;
    for (int i = 0; i < layout->buffer_count; i++) {
        bindings[i] = (struct yoke_binding){.pointer = (void *)buffers[i]};
        call.slots[i] = (uint8_t)i;
        scratch = buffers[i] ? scratch : &bindings[i];
    }
    const struct yoke_sequence sequence = yoke_sequence_of_one(&call, bindings, frame);
    YOKE_COUNT(kernels, 1);
    return stream.device->backend->run_on_stream(stream.device, stream.queue, &sequence,
                                                 scratch ? &scratch->pointer : nullptr,
                                                 scratch_bytes);
}
