/* What the host knows of the portable batch kernels beyond their contracts. */
#pragma once

#ifndef YOKE_DEVICE
#include <stdint.h>
#endif

#include "batch_sides.kernel.h"

/* Members up to this order are factored by narrow teams. It is the top of a bin. */
enum { YOKE_NARROW_ORDER = 128 };

/* The members that a launch of yoke_factor_batch takes, which is the y of its range. */
enum { YOKE_ALL_ORDERS, YOKE_NARROW_ORDERS, YOKE_WIDE_ORDERS };

/* Between a batch and a parcel of some of its members. */
/* For a cost, which must take all members as alike: the elements of one, or 0 if unknown. */
#define MEAN_ELEMENTS(call) (fmax((double)(call).room, 0) / max((call).count, 1))

struct yoke_packing {
    struct yoke_batch_solve_call call; /* With no columns for a factorisation. */
    int64_t moves_sides;
};
