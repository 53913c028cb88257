#include "tasks/verdict.h"

#include "support/error.h"
#include "support/util.h"

#include <math.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>

/* Devices differ in their maths libraries and in the order of a sum. */
#define FLOAT_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-10

/* Elements are counted from the buffer's first, so those of the front guard are negative. */
static long first_index(const struct yoke_specimen *specimen)
{
    return -(long)specimen->guard / specimen->parameter->size;
}

static long end_index(const struct yoke_specimen *specimen)
{
    return (long)(specimen->bytes - specimen->guard) / specimen->parameter->size;
}

static size_t offset_of(const struct yoke_specimen *specimen, long index)
{
    return specimen->guard + (size_t)(index * specimen->parameter->size);
}

static bool is_element(const struct yoke_specimen *specimen, long index)
{
    const struct yoke_shape shape = specimen->shape;
    if (index < 0 || index >= end_index(specimen) + first_index(specimen))
        return false;
    const long in_plane = shape.nz > 1 ? index % shape.ldz : index;
    return shape.ny > 1 ? in_plane / shape.ldy < shape.ny && in_plane % shape.ldy < shape.nx
                        : in_plane < (unsigned)shape.nx;
}

static bool was_changed(const struct yoke_specimen *specimen, size_t offset, size_t size)
{
    for (int run = YOKE_RUN_FIRST; run <= YOKE_RUN_SECOND; run++)
        if (memcmp(specimen->before[run] + offset, specimen->after[run] + offset, size) != 0)
            return true;
    return false;
}

static yoke_status judge_stray_writes(const struct yoke_specimen *specimen)
{
    const struct yoke_parameter *parameter = specimen->parameter;
    for (long index = first_index(specimen); index < end_index(specimen); index++) {
        if (!was_changed(specimen, offset_of(specimen, index), (size_t)parameter->size))
            continue;
        if (!is_element(specimen, index))
            return yoke_fail(YOKE_BAD_KERNEL, "it writes %s[%ld], which is out of range",
                             parameter->name, index);
        if (parameter->kind == YOKE_PARAMETER_IN)
            return yoke_fail(YOKE_BAD_KERNEL, "it writes %s[%ld], which is read-only",
                             parameter->name, index);
    }
    return YOKE_OK;
}

static yoke_status judge_missing_writes(const struct yoke_specimen *specimen)
{
    const struct yoke_parameter *parameter = specimen->parameter;
    for (long index = 0; (specimen->mode & STARPU_RW) == STARPU_W && index < end_index(specimen);
         index++)
        if (is_element(specimen, index) &&
            !was_changed(specimen, offset_of(specimen, index), (size_t)parameter->size))
            return yoke_fail(YOKE_BAD_KERNEL,
                             "it never writes %s[%ld], which is write-only; STARPU_RW would keep "
                             "the old value",
                             parameter->name, index);
    return YOKE_OK;
}

yoke_status yoke_judge_writes(const struct yoke_specimen *specimens, int count)
{
    for (int i = 0; i < count; i++)
        YOKE_TRY(judge_stray_writes(&specimens[i]));
    for (int i = 0; i < count; i++)
        YOKE_TRY(judge_missing_writes(&specimens[i]));
    return YOKE_OK;
}

/* A struct's fields are unknown, so its bytes are read as floats and as doubles in turn. */
static bool may_hold(const struct yoke_parameter *parameter, size_t width)
{
    if (parameter->type_class == YOKE_TYPE_OTHER)
        return (size_t)parameter->alignment >= width;
    return parameter->type_class == (width == sizeof(float) ? YOKE_TYPE_FLOAT : YOKE_TYPE_DOUBLE);
}

static double read_real(const char *bytes, size_t width)
{
    union {
        float narrow;
        double wide;
    } real;
    memcpy(&real, bytes, width);
    return width == sizeof(float) ? real.narrow : real.wide;
}

static double largest_real(const struct yoke_specimen *specimen, size_t width)
{
    double largest = 0;
    for (size_t at = specimen->guard;
         may_hold(specimen->parameter, width) && at < specimen->bytes - specimen->guard;
         at += width) {
        const double size = fabs(read_real(specimen->after[YOKE_RUN_FIRST] + at, width));
        largest = isfinite(size) ? MAX(largest, size) : largest;
    }
    return largest;
}

/* How far apart two results may be. A sum's terms may cancel, so the inputs weigh in. */
static double slack_for(const struct yoke_specimen *specimens, int count, int judged, size_t width,
                        uint64_t points)
{
    double scale = largest_real(&specimens[judged], width);
    for (int i = 0; specimens[judged].parameter->kind == YOKE_PARAMETER_REDUCTION && i < count; i++)
        scale = fmax(scale, largest_real(&specimens[i], width) * sqrt((double)points) / 100);
    return scale * (width == sizeof(float) ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE);
}

static bool byte_agrees(const struct yoke_specimen *specimen, enum yoke_run run, size_t at,
                        const double slacks[2])
{
    const char *first = specimen->after[YOKE_RUN_FIRST], *other = specimen->after[run];
    const bool is_padding =
        specimen->parameter->type_class == YOKE_TYPE_OTHER &&
        (other[at] == specimen->before[run][at] || !was_changed(specimen, at, 1)) &&
        !(specimen->mode & STARPU_R);
    if (first[at] == other[at] || is_padding)
        return true;
    for (size_t width = sizeof(float); width <= sizeof(double); width *= 2) {
        if (!may_hold(specimen->parameter, width))
            continue;
        const double a = read_real(first + at - at % width, width);
        const double b = read_real(other + at - at % width, width);
        if (fabs(a - b) <= slacks[width / sizeof(double)] || (isnan(a) && isnan(b)))
            return true;
    }
    return false;
}

static void show(char text[32], const struct yoke_specimen *specimen, enum yoke_run run, long index)
{
    const size_t size = (size_t)specimen->parameter->size;
    const char *bytes = specimen->after[run] + offset_of(specimen, index);
    uint64_t integer = 0;
    if (specimen->parameter->type_class == YOKE_TYPE_OTHER) {
        snprintf(text, 32, run == YOKE_RUN_FIRST ? "one value" : "another");
    } else if (specimen->parameter->type_class == YOKE_TYPE_INT) {
        memcpy(&integer, bytes, size);
        snprintf(text, 32, "%ld", (long)(integer << (64 - 8 * size)) >> (64 - 8 * size));
    } else {
        snprintf(text, 32, "%.12g", read_real(bytes, size));
    }
}

static yoke_status report(const struct yoke_specimen *specimen, enum yoke_run run, long index)
{
    char first[32], other[32];
    show(first, specimen, YOKE_RUN_FIRST, index);
    show(other, specimen, run, index);
    return yoke_fail(YOKE_BAD_KERNEL, "%s[%ld] is %s, but %s %s", specimen->parameter->name, index,
                     first, other,
                     run == YOKE_RUN_ON_CPU ? "on the CPU"
                                            : "in a second run: it reads out of range, reads what "
                                              "was never written, or has a race");
}

yoke_status yoke_judge_values(const struct yoke_specimen *specimens, int count, enum yoke_run run,
                              uint64_t points)
{
    for (int i = 0; i < count; i++) {
        const struct yoke_specimen *specimen = &specimens[i];
        if (!(specimen->mode & (STARPU_W | STARPU_REDUX)))
            continue;
        const double slacks[2] = {slack_for(specimens, count, i, sizeof(float), points),
                                  slack_for(specimens, count, i, sizeof(double), points)};
        for (long index = 0; index < end_index(specimen); index++)
            for (int byte = 0; byte < specimen->parameter->size; byte++)
                if (!byte_agrees(specimen, run, offset_of(specimen, index) + (size_t)byte,
                                 slacks) &&
                    is_element(specimen, index))
                    return report(specimen, run, index);
    }
    return YOKE_OK;
}
