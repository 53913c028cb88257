#include "kernels/layout.h"

#include "support/error.h"
#include "support/util.h"

#include <string.h>

#define REFUSE(format, ...) \
    yoke_fail(YOKE_BAD_KERNEL, "kernel %s: " format, layout->name, ##__VA_ARGS__)

int yoke_layout_find_buffer(const struct yoke_layout *layout, const char *name)
{
    for (int i = 0; i < layout->buffer_count; i++)
        if (strcmp(layout->buffers[i].parameter->name, name) == 0)
            return i;
    return -1;
}

static int find_int_value(const struct yoke_layout *layout, const char *name)
{
    for (int i = 0; i < layout->value_count; i++) {
        const struct yoke_parameter *value = layout->values[i].parameter;
        if (strcmp(value->name, name) == 0 && value->type_class == YOKE_TYPE_INT &&
            value->size == sizeof(int))
            return i;
    }
    return -1;
}

static yoke_status add_buffer(struct yoke_layout *layout, const struct yoke_parameter *parameter)
{
    if (layout->buffer_count == YOKE_MAX_BUFFERS)
        return REFUSE("it has more than %d buffers", YOKE_MAX_BUFFERS);
    if (parameter->kind == YOKE_PARAMETER_REDUCTION) {
        if (++layout->reduction_count > YOKE_MAX_REDUCTIONS)
            return REFUSE("it has more than %d reductions", YOKE_MAX_REDUCTIONS);
        if (parameter->type_class == YOKE_TYPE_OTHER)
            return REFUSE("reduction '%s' must be a float, a double or an integer, not %s",
                          parameter->name, parameter->type);
    }
    layout->input_count += parameter->kind == YOKE_PARAMETER_IN;
    const int i = layout->buffer_count++;
    layout->buffers[i].parameter = parameter;
    layout->buffers[i].shape = layout->buffers[i].element = -1;
    return YOKE_OK;
}

static yoke_status add_value(struct yoke_layout *layout, const struct yoke_parameter *parameter)
{
    const size_t offset = roundup(layout->frame_size, (size_t)parameter->alignment);
    layout->frame_size = offset + (size_t)parameter->size;
    if (layout->value_count == YOKE_MAX_VALUES || layout->frame_size > YOKE_MAX_FRAME ||
        parameter->alignment > YOKE_FRAME_ALIGNMENT)
        return REFUSE("it may take %d values, of %d bytes in all, aligned to %d at most",
                      YOKE_MAX_VALUES, YOKE_MAX_VALUE_BYTES, YOKE_FRAME_ALIGNMENT);
    const int i = layout->value_count++;
    layout->values[i].parameter = parameter;
    layout->values[i].offset = offset;
    return YOKE_OK;
}

static yoke_status add_parameter(struct yoke_layout *layout, const struct yoke_parameter *parameter)
{
    switch (parameter->kind) {
    case YOKE_PARAMETER_IN:
    case YOKE_PARAMETER_OUT:
    case YOKE_PARAMETER_INOUT:
    case YOKE_PARAMETER_REDUCTION:
        return add_buffer(layout, parameter);
    case YOKE_PARAMETER_VALUE:
        return add_value(layout, parameter);
    case YOKE_PARAMETER_TEAM:
        layout->team = true;
        memcpy(layout->lanes, parameter->lanes, sizeof layout->lanes);
        if (MIN(layout->lanes[0], layout->lanes[1]) < 1 ||
            (long)layout->lanes[0] * layout->lanes[1] > YOKE_MAX_LANES)
            return REFUSE("a team has from 1 to %d lanes", YOKE_MAX_LANES);
        return YOKE_OK;
    case YOKE_PARAMETER_TOGETHER:
        layout->together = true;
        return YOKE_OK;
    case YOKE_PARAMETER_LOCAL:
        /* A bound on what padding adds. */
        layout->local_bytes += (size_t)parameter->bytes + (size_t)parameter->alignment - 1;
        return YOKE_OK;
    default:
        return YOKE_OK;
    }
}

bool yoke_kernel_is_stage(const struct yoke_kernel *kernel)
{
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind >= YOKE_PARAMETER_FIELD)
            return true;
    return false;
}

/* Follows what one parameter says of another. */
static yoke_status link_parameter(struct yoke_layout *layout,
                                  const struct yoke_parameter *parameter)
{
    if (parameter->kind == YOKE_PARAMETER_LOCAL && !layout->team)
        return REFUSE("local array '%s' needs YOKE_TEAM", parameter->name);
    if (parameter->kind != YOKE_PARAMETER_SHAPE && !parameter->element)
        return YOKE_OK;

    const int buffer = yoke_layout_find_buffer(layout, parameter->name);
    if (buffer < 0)
        return REFUSE("YOKE_SHAPE(%s) names no buffer", parameter->name);
    if (!parameter->element && layout->buffers[buffer].parameter->kind == YOKE_PARAMETER_REDUCTION)
        return REFUSE("reduction '%s' cannot go to data with gaps, so it has no YOKE_SHAPE",
                      parameter->name);
    if (!parameter->element)
        layout->buffers[buffer].shape = layout->shape_count++;
    else if ((layout->buffers[buffer].element = find_int_value(layout, parameter->element)) < 0)
        return REFUSE("reduction '%s' is indexed by '%s', which is no int value of the kernel",
                      parameter->name, parameter->element);
    return YOKE_OK;
}

yoke_status yoke_layout_build(const struct yoke_kernel *kernel, struct yoke_layout *layout)
{
    *layout = (struct yoke_layout){.name = kernel->name, .frame_size = sizeof(struct yoke_range)};
    if (yoke_kernel_is_stage(kernel))
        return REFUSE("it is a stencil's stage, for yoke_stencil_create()");
    for (int i = 0; i < kernel->parameter_count; i++)
        YOKE_TRY(add_parameter(layout, &kernel->parameters[i]));
    for (int i = 0; i < kernel->parameter_count; i++)
        YOKE_TRY(link_parameter(layout, &kernel->parameters[i]));
    if (!layout->buffer_count)
        return REFUSE("it has no buffer");
    if (layout->together && (!layout->team || layout->reduction_count))
        return REFUSE("YOKE_TOGETHER needs YOKE_TEAM, and no reduction");

    size_t alignment = alignof(struct yoke_range);
    for (int i = 0; i < layout->value_count; i++)
        alignment = MAX(alignment, (size_t)layout->values[i].parameter->alignment);
    layout->frame_size = roundup(layout->frame_size, alignment);
    return YOKE_OK;
}
