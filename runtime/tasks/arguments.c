#include "tasks/arguments.h"

#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"
#include "tasks/options.h"
#include "yoke/task.h"

#include <limits.h>

#define REFUSE(format, ...) \
    yoke_fail(YOKE_INVALID, "kernel %s: " format, arguments->kernel->layout.name, ##__VA_ARGS__)

enum { BASIC_MODES = STARPU_RW | STARPU_SCRATCH | STARPU_REDUX | STARPU_MPI_REDUX };

void yoke_arguments_begin(struct yoke_arguments *arguments, struct yoke_kernel_state *kernel)
{
    arguments->kernel = kernel;
    arguments->request.kernel = kernel;
    arguments->request.thread = this_thread();
    arguments->request.placement = (struct yoke_placement){STARPU_DEFAULT_PRIO, -1, UINT32_MAX};
    arguments->request.count = arguments->value_count = 0;
    arguments->task = nullptr;
    /* Frames are compared as bytes, padding and all. */
    arguments->frame_size = (uint32_t)(kernel->wrapped ? sizeof(int) : kernel->layout.frame_size);
    memset(arguments->frame, 0, arguments->frame_size);
}

static yoke_status check_mode(const struct yoke_arguments *arguments, int buffer, unsigned mode)
{
    if (arguments->kernel->wrapped)
        return mode == (unsigned)STARPU_CODELET_GET_MODE(arguments->kernel->wrapped, buffer)
                   ? YOKE_OK
                   : REFUSE("the mode of buffer %d is not the one that the codelet lists", buffer);

    const struct yoke_parameter *parameter = arguments->kernel->layout.buffers[buffer].parameter;
    const unsigned basic = mode & BASIC_MODES;
    if (parameter->kind == YOKE_PARAMETER_IN)
        return basic == STARPU_R ? YOKE_OK
                                 : REFUSE("'%s' is only read: pass STARPU_R", parameter->name);
    if (parameter->kind == YOKE_PARAMETER_INOUT)
        return basic == STARPU_RW || !(basic & STARPU_RW)
                   ? YOKE_OK
                   : REFUSE("'%s' is read and written: pass STARPU_RW", parameter->name);
    if (parameter->element)
        return basic == STARPU_RW
                   ? YOKE_OK
                   : REFUSE("one element of '%s' is written: pass STARPU_RW", parameter->name);
    return basic & STARPU_W || basic == STARPU_SCRATCH
               ? YOKE_OK
               : REFUSE("'%s' is written: pass STARPU_W or STARPU_RW", parameter->name);
}

static struct yoke_binding view_of(starpu_data_handle_t handle)
{
    struct yoke_binding binding;
    yoke_binding_read(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM), &binding);
    return binding;
}

yoke_status yoke_arguments_add_buffer(struct yoke_arguments *arguments, starpu_data_handle_t handle,
                                      unsigned mode)
{
    const struct yoke_layout *layout = &arguments->kernel->layout;
    struct yoke_request *request = &arguments->request;
    const int buffer = request->count;
    if (buffer == layout->buffer_count)
        return REFUSE("it takes %d buffers, and was given more", layout->buffer_count);
    if (!handle)
        return REFUSE("buffer %d is NULL", buffer);
    if (starpu_data_get_nb_children(handle))
        return REFUSE("buffer %d is partitioned: pass its pieces, or unpartition it", buffer);
    YOKE_TRY(check_mode(arguments, buffer, mode));
    for (int i = 0; i < buffer; i++)
        if (request->accesses[i].handle == handle &&
            ((request->accesses[i].mode | mode) & BASIC_MODES) != STARPU_R)
            return REFUSE("buffers %d and %d are the same data, and it is written: pass it once, "
                          "as YOKE_INOUT",
                          i, buffer);
    if (!arguments->kernel->wrapped) {
        const struct yoke_binding view = view_of(handle);
        YOKE_TRY(yoke_binding_check(layout, buffer, &view));
    }
    request->accesses[request->count++] = (struct yoke_access){.handle = handle, .mode = mode};
    return YOKE_OK;
}

static yoke_status add_range(struct yoke_arguments *arguments, const void *value, size_t size)
{
    struct yoke_range range;
    if (size != sizeof range)
        return REFUSE("YOKE_RANGE or YOKE_BOUNDS must come before its values");
    memcpy(&range, value, sizeof range);
    double volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        const long begin = range.begin[axis], end = range.end[axis];
        if (end < begin)
            return REFUSE("the range runs backwards, from %ld to %ld", begin, end);
        if (MAX(MAX(end, -begin), end - begin) > YOKE_MAX_EXTENT)
            return REFUSE("a side of the range is over %d", YOKE_MAX_EXTENT);
        volume *= (double)(end - begin);
    }
    if (volume > 0x1p48)
        return REFUSE("the range has over 2^48 points");
    memcpy(arguments->frame, &range, sizeof range);
    return YOKE_OK;
}

/* A wrapped codelet unpacks its own values, so they are kept as StarPU packs them. */
static yoke_status add_packed_value(struct yoke_arguments *arguments, const void *value,
                                    size_t size)
{
    if (size > YOKE_MAX_FRAME || arguments->frame_size + sizeof size + size > YOKE_MAX_FRAME)
        return REFUSE("its values take over %d bytes", YOKE_MAX_VALUE_BYTES);
    char *end = mempcpy(arguments->frame + arguments->frame_size, &size, sizeof size);
    memcpy(end, value, size);
    arguments->frame_size += (uint32_t)(sizeof size + size);
    memcpy(arguments->frame, &arguments->value_count, sizeof(int));
    return YOKE_OK;
}

yoke_status yoke_arguments_add_value(struct yoke_arguments *arguments, const void *value,
                                     size_t size)
{
    const struct yoke_layout *layout = &arguments->kernel->layout;
    const int index = arguments->value_count++ - 1;
    if (!value)
        return REFUSE("a value is NULL");
    if (arguments->kernel->wrapped)
        return add_packed_value(arguments, value, size);
    if (index < 0)
        return add_range(arguments, value, size);
    if (index == layout->value_count)
        return REFUSE("it takes %d values, and was given more", layout->value_count);
    const struct yoke_parameter *parameter = layout->values[index].parameter;
    if (size != (size_t)parameter->size)
        return REFUSE("value '%s' has %zu bytes, but %s has %d", parameter->name, size,
                      parameter->type, parameter->size);
    memcpy(arguments->frame + layout->values[index].offset, value, size);
    return YOKE_OK;
}

static yoke_status check_result_element(const struct yoke_arguments *arguments, int buffer)
{
    const struct yoke_layout *layout = &arguments->kernel->layout;
    int element = 0;
    if (layout->buffers[buffer].element >= 0)
        memcpy(&element, arguments->frame + layout->values[layout->buffers[buffer].element].offset,
               sizeof element);
    const struct yoke_shape shape = view_of(arguments->request.accesses[buffer].handle).shape;
    const long length = (long)(unsigned)shape.nx * shape.ny * shape.nz;
    if (element < 0 || element >= length)
        return REFUSE("reduction '%s' goes to element %d, but its buffer has %ld",
                      layout->buffers[buffer].parameter->name, element, length);
    return YOKE_OK;
}

yoke_status yoke_arguments_end(struct yoke_arguments *arguments)
{
    const struct yoke_layout *layout = &arguments->kernel->layout;
    if (arguments->request.count < layout->buffer_count)
        return REFUSE("it takes %d buffers, and was given %d", layout->buffer_count,
                      arguments->request.count);
    if (arguments->kernel->wrapped)
        return YOKE_OK;
    if (!arguments->value_count)
        return REFUSE("it needs YOKE_RANGE or YOKE_BOUNDS");
    if (arguments->value_count - 1 < layout->value_count)
        return REFUSE("it takes %d values, and was given %d", layout->value_count,
                      arguments->value_count - 1);
    for (int i = 0; layout->reduction_count && i < layout->buffer_count; i++)
        if (layout->buffers[i].parameter->kind == YOKE_PARAMETER_REDUCTION)
            YOKE_TRY(check_result_element(arguments, i));
    return YOKE_OK;
}

/* The mode that a buffer in STARPU_DATA_ARRAY has, where StarPU would ask the codelet. */
static unsigned implied_mode(const struct yoke_arguments *arguments)
{
    const struct yoke_kernel_state *kernel = arguments->kernel;
    const int buffer = MIN(arguments->request.count, kernel->layout.buffer_count - 1);
    if (kernel->wrapped)
        return STARPU_CODELET_GET_MODE(kernel->wrapped, buffer);
    const struct yoke_parameter *parameter = kernel->layout.buffers[buffer].parameter;
    return parameter->kind == YOKE_PARAMETER_IN                            ? STARPU_R
           : parameter->kind == YOKE_PARAMETER_INOUT || parameter->element ? STARPU_RW
                                                                           : STARPU_W;
}

static yoke_status read_array(struct yoke_arguments *arguments, bool with_modes, va_list *list)
{
    const void *array = va_arg(*list, void *);
    const struct starpu_data_descr *described = array;
    const starpu_data_handle_t *handles = array;
    const int count = va_arg(*list, int);
    for (int i = 0; i < count; i++)
        YOKE_TRY(with_modes
                     ? yoke_arguments_add_buffer(arguments, described[i].handle, described[i].mode)
                     : yoke_arguments_add_buffer(arguments, handles[i], implied_mode(arguments)));
    return YOKE_OK;
}

static yoke_status read_item(struct yoke_arguments *arguments, int tag, va_list *list)
{
    struct yoke_placement *placement = &arguments->request.placement;
    if (tag & BASIC_MODES && tag > 0 && tag < STARPU_ACCESS_MODE_MAX)
        return yoke_arguments_add_buffer(arguments, va_arg(*list, starpu_data_handle_t),
                                         (unsigned)tag);
    switch (tag) {
    case STARPU_VALUE: {
        const void *value = va_arg(*list, void *);
        return yoke_arguments_add_value(arguments, value, va_arg(*list, size_t));
    }
    case STARPU_DATA_ARRAY:
    case STARPU_DATA_MODE_ARRAY:
        return read_array(arguments, tag == STARPU_DATA_MODE_ARRAY, list);
    case STARPU_PRIORITY:
        placement->priority = va_arg(*list, int);
        return YOKE_OK;
    case STARPU_EXECUTE_WHERE:
        placement->where &= (uint32_t)va_arg(*list, unsigned long long);
        return YOKE_OK;
    case STARPU_EXECUTE_ON_WORKER:
        placement->worker = va_arg(*list, int);
        if (placement->worker < -1 || placement->worker >= (int)starpu_worker_get_count())
            return REFUSE("there is no worker %d", placement->worker);
        if (placement->worker >= 0)
            placement->where &= STARPU_WORKER_TO_MASK(starpu_worker_get_type(placement->worker));
        return YOKE_OK;
    default:
        return yoke_task_read_option(&arguments->task, tag, list)
                   ? YOKE_OK
                   : REFUSE("%d is not an argument that it can take; does the list end with 0?",
                            tag);
    }
}

yoke_status yoke_arguments_read(struct yoke_arguments *arguments, va_list *list)
{
    for (int tag; (tag = va_arg(*list, int));)
        YOKE_TRY(read_item(arguments, tag, list));
    return yoke_arguments_end(arguments);
}
