#include "kernels/override.h"

#include "kernels/program.h"
#include "support/error.h"

const struct yoke_override *yoke_override_find(const struct yoke_device *device, const char *kernel)
{
    if (yoke_machine.options.no_overrides)
        return nullptr;
    for (const struct yoke_override *const *entry = device->backend->overrides; *entry; entry++)
        if (strcmp((*entry)->kernel, kernel) == 0 &&
            (!(*entry)->serves || (*entry)->serves(device)))
            return *entry;
    return nullptr;
}

yoke_status yoke_override_call(const struct yoke_device *device,
                               const struct yoke_sequence *sequence, uint32_t launch, void *stream,
                               void *scratch)
{
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    const struct yoke_layout *layout = &call->kernel->layout;
    struct yoke_invocation invocation = {
        .device = device,
        .state = call->kernel->programs[device->index],
        .stream = stream,
        .scratch = scratch,
        .value = (const char *)yoke_sequence_frame(sequence, launch) + layout->values[0].offset};
    for (int i = 0; i < layout->buffer_count; i++)
        invocation.buffers[i] = &sequence->bindings[call->slots[i]];
    const yoke_status status = call->kernel->overrides[device->index]->run(&invocation);
    return status ? yoke_fail(status, "kernel %s: %s", layout->name, yoke_last_error()) : YOKE_OK;
}
