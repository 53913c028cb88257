#include "tasks/binding.h"

#include "stats.h"
#include "support/error.h"
#include "support/threads.h"
#include "tasks/check.h"

#include <limits.h>

/* StarPU's extents are unsigned. One past INT_MAX turns negative here, and is refused. */
#define BIND(data, ...)                                    \
    (*binding = (struct yoke_binding){interface,           \
                                      (void *)(data)->ptr, \
                                      (data)->dev_handle,  \
                                      (data)->offset,      \
                                      (data)->elemsize,    \
                                      {__VA_ARGS__}})

bool yoke_binding_read(void *interface, struct yoke_binding *binding)
{
    const struct starpu_variable_interface *variable = interface;
    const struct starpu_vector_interface *vector = interface;
    const struct starpu_matrix_interface *matrix = interface;
    const struct starpu_block_interface *block = interface;
    switch (variable->id) {
    case STARPU_VARIABLE_INTERFACE_ID:
        BIND(variable, 1, 1, 1, 1, 1);
        return true;
    case STARPU_VECTOR_INTERFACE_ID:
        BIND(vector, (int)vector->nx, 1, 1, (int)vector->nx, (int)vector->nx);
        return true;
    case STARPU_MATRIX_INTERFACE_ID:
        BIND(matrix, (int)matrix->nx, (int)matrix->ny, 1, (int)matrix->ld, 0);
        return true;
    case STARPU_BLOCK_INTERFACE_ID:
        BIND(block, (int)block->nx, (int)block->ny, (int)block->nz, (int)block->ldy,
             (int)block->ldz);
        return true;
    default:
        *binding = (struct yoke_binding){.interface = interface};
        return false;
    }
}

size_t yoke_shape_span(struct yoke_shape shape)
{
    if (!shape.nx || !shape.ny || !shape.nz)
        return 0;
    return (size_t)(unsigned)(shape.nz - 1) * (unsigned)shape.ldz +
           (size_t)(unsigned)(shape.ny - 1) * (unsigned)shape.ldy + (unsigned)shape.nx;
}

void yoke_binding_copy(const struct yoke_device *device, const struct yoke_binding *binding,
                       char *host, bool to_device)
{
    const struct yoke_shape shape = binding->shape;
    if (YOKE_SIMULATED || !yoke_shape_span(shape))
        return;
    const size_t row = (size_t)(unsigned)shape.nx * binding->element_size;
    const size_t ldy = shape.ny > 1 ? (size_t)shape.ldy * binding->element_size : row;
    const size_t ldz =
        shape.nz > 1 ? (size_t)shape.ldz * binding->element_size : ldy * (size_t)shape.ny;
    struct end {
        uintptr_t memory;
        size_t offset;
        unsigned node;
    } ends[2] = {{(uintptr_t)host, 0, STARPU_MAIN_RAM},
                 {binding->memory, binding->offset, device->memory_node}};
    const struct end from = ends[!to_device], to = ends[to_device];
    starpu_interface_copy3d(from.memory, from.offset, from.node, to.memory, to.offset, to.node, row,
                            (size_t)shape.ny, ldy, ldy, (size_t)shape.nz, ldz, ldz, nullptr);
}

yoke_status yoke_binding_check(const struct yoke_layout *layout, int buffer,
                               const struct yoke_binding *binding)
{
    const struct yoke_parameter *parameter = layout->buffers[buffer].parameter;
    const struct yoke_shape shape = binding->shape;
    if (!binding->element_size)
        return yoke_fail(YOKE_INVALID,
                         "kernel %s: '%s' must be a StarPU variable, vector, matrix or block",
                         layout->name, parameter->name);
    if (binding->element_size != (size_t)parameter->size)
        return yoke_fail(YOKE_INVALID, "kernel %s: '%s' has elements of %zu bytes, but %s has %d",
                         layout->name, parameter->name, binding->element_size, parameter->type,
                         parameter->size);
    if (layout->buffers[buffer].shape >= 0) {
        if ((shape.nx | shape.ny | shape.nz | shape.ldy | shape.ldz) < 0)
            return yoke_fail(YOKE_INVALID, "kernel %s: an extent or stride of '%s' is over %d",
                             layout->name, parameter->name, INT_MAX);
    } else if (yoke_shape_span(shape) >
               (size_t)(unsigned)shape.nx * (unsigned)shape.ny * (unsigned)shape.nz) {
        return yoke_fail(YOKE_INVALID,
                         "kernel %s: '%s' has gaps between its rows, which differ from device to "
                         "device; list YOKE_SHAPE(%s), and index it with YOKE_AT",
                         layout->name, parameter->name, parameter->name);
    }
    return YOKE_OK;
}

/* Strides are not known until there is a copy, so each call is checked again here. */
static yoke_status check_calls(const struct yoke_sequence *sequence)
{
    for (uint32_t i = 0; i < sequence->call_count; i++) {
        const struct yoke_call *call = &sequence->calls[i];
        const struct yoke_layout *layout = &call->kernel->layout;
        for (int buffer = 0; !call->kernel->wrapped && buffer < layout->buffer_count; buffer++)
            YOKE_TRY(yoke_binding_check(layout, buffer, &sequence->bindings[call->slots[buffer]]));
    }
    return YOKE_OK;
}

yoke_status yoke_run_here(const struct yoke_sequence *sequence)
{
    struct yoke_device *device = yoke_machine.device_of_worker[starpu_worker_get_id()];
    YOKE_COUNT(kernels, sequence->length);
    YOKE_TRY(check_calls(sequence));
    return yoke_machine.options.check ? yoke_check_run(device, sequence)
                                      : device->backend->run(device, sequence);
}

void yoke_call_wrapped(const struct yoke_device *device, const struct yoke_sequence *sequence,
                       uint32_t launch)
{
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    void *interfaces[YOKE_MAX_BUFFERS];
    for (int i = 0; i < call->kernel->layout.buffer_count; i++)
        interfaces[i] = sequence->bindings[call->slots[i]].interface;
    device->backend->installed(call->kernel->wrapped)(
        interfaces, (void *)yoke_sequence_frame(sequence, launch));
}

void yoke_call_shapes(const struct yoke_sequence *sequence, const struct yoke_call *call,
                      struct yoke_shape *shapes)
{
    const struct yoke_layout *layout = &call->kernel->layout;
    for (int i = 0; layout->shape_count && i < layout->buffer_count; i++)
        if (layout->buffers[i].shape >= 0)
            shapes[layout->buffers[i].shape] = sequence->bindings[call->slots[i]].shape;
}
