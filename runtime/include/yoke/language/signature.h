/** @file
 * What the host knows of a kernel. The C compiler fills these in from YOKE_KERNEL; programs only
 * pass a kernel's address.
 */
#ifndef YOKE_LANGUAGE_SIGNATURE_H
#define YOKE_LANGUAGE_SIGNATURE_H

#include "types.h"

#include <stdbool.h>

enum yoke_parameter_kind {
    YOKE_PARAMETER_IN,
    YOKE_PARAMETER_OUT,
    YOKE_PARAMETER_INOUT,
    YOKE_PARAMETER_REDUCTION,
    YOKE_PARAMETER_VALUE,
    YOKE_PARAMETER_SHAPE,
    YOKE_PARAMETER_LOCAL,
    YOKE_PARAMETER_TEAM,
    YOKE_PARAMETER_TOGETHER,
    YOKE_PARAMETER_COST,
    /* Only a stencil's stage has these. */
    YOKE_PARAMETER_FIELD,
    YOKE_PARAMETER_REACH,
    YOKE_PARAMETER_STEP,
    YOKE_PARAMETER_TOTAL,
};

enum yoke_type_class { YOKE_TYPE_OTHER, YOKE_TYPE_INT, YOKE_TYPE_FLOAT, YOKE_TYPE_DOUBLE };

/** How far a stage reads: so many cells back and ahead, along each of the first axes. */
struct yoke_reach {
    int axes, back, ahead;
    bool box;
};

/** One item in the list of a YOKE_KERNEL. */
struct yoke_parameter {
    enum yoke_parameter_kind kind;
    const char *name;
    const char *type;
    enum yoke_type_class type_class; /**< YOKE_TYPE_INT is any integer type. */
    int size, alignment;             /**< Of the type. */
    enum yoke_operation operation;   /**< Of a reduction. */
    const char *element;             /**< The value that indexes a reduction's result, if any. */
    const char *extents;             /**< Of a local array. */
    long bytes;                      /**< Of a local array. */
    bool around, written;            /**< Of a field. */
    struct yoke_reach reach;
    int lanes[2]; /**< Of a team. */
};

struct yoke_cost {
    double flops, bytes;
};

struct yoke_kernel {
    const char *name;
    const char *defines; /**< As #define lines. */
    const char *source;
    const struct yoke_parameter *parameters;
    int parameter_count;
    struct yoke_cost (*cost)(double nx, double ny, double nz, const void *range_and_values);
    struct yoke_kernel_state *state; /**< The runtime's. */
};

#endif
