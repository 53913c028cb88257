/* What the batch solve's kernel, its overrides and the host agree on.
 *
 *   yoke_solve_batch(values, starts, orders, strides, bins, info, sides, side_starts, side_strides;
 *                    struct yoke_batch_solve_call)
 *
 * Its range is the members, by their columns in groups of YOKE_SIDES_A_TEAM. */
#pragma once

#include "batch_call.kernel.h"

enum { YOKE_SIDES_A_TEAM = 4 };

struct yoke_batch_sides {
    int64_t room; /* The elements in `sides`, or -1 if `side_starts` holds addresses. */
    int64_t columns;
};

struct yoke_batch_solve_call {
    struct yoke_batch_call factors;
    struct yoke_batch_sides sides;
};

/* The `info` of a member whose sides must not be touched, or 0. */
static inline int yoke_sides_fault(struct yoke_batch_sides sides, int order, int64_t start,
                                   int stride)
{
    if (stride < order)
        return -7;
    const int64_t span = (sides.columns - 1) * stride + order;
    return order && (sides.room < 0 ? !start : start < 0 || start > sides.room - span) ? -6 : 0;
}

static inline int yoke_solve_fault(struct yoke_batch_solve_call call, int order, int64_t start,
                                   int stride, int64_t side_start, int side_stride)
{
    const int fault = yoke_member_fault(call.factors, order, start, stride);
    return fault ? fault : yoke_sides_fault(call.sides, order, side_start, side_stride);
}
