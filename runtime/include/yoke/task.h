/** @file
 * Submitting kernels.
 */
#ifndef YOKE_TASK_H
#define YOKE_TASK_H

#include "language/signature.h"
#include "status.h"

#include <starpu.h>

YOKE_PUBLIC_BEGIN

/** Submits one launch of @p kernel, as starpu_task_insert() submits a codelet:
 *
 *     yoke_task_insert(&heat, YOKE_RANGE(n, n), STARPU_R, old, STARPU_W, new, YOKE_ARG(n), 0);
 *
 * The range comes before any value; a wrapped codelet has none. Buffers and values each come in
 * the order of the kernel's parameters, and their count, size and mode are checked. Values are
 * copied at once. The list ends with 0.
 *
 * | parameter                          | modes                                                |
 * |------------------------------------|------------------------------------------------------|
 * | YOKE_IN                            | STARPU_R                                             |
 * | YOKE_OUT, YOKE_SUM and its kin     | STARPU_W; STARPU_RW to keep what is not written      |
 * | YOKE_INOUT, YOKE_SUM_AT and its kin| STARPU_RW                                            |
 *
 * YOKE_INOUT also takes STARPU_REDUX, YOKE_OUT and YOKE_INOUT take STARPU_SCRATCH, and flags such
 * as STARPU_COMMUTE may be added. A handle is a StarPU variable, vector, matrix or block. One
 * that is written may appear only once.
 *
 * Under Yoke's policies, launches that repeat gather into groups, each one StarPU task. Nothing
 * is held back: every kind of StarPU wait sees them. STARPU_PRIORITY, STARPU_EXECUTE_WHERE and
 * STARPU_EXECUTE_ON_WORKER keep a launch with its like. Any other option of
 * starpu_task_insert(), or a mode beyond R, W and RW, makes it a task of its own.
 *
 * A thread that runs far ahead of the workers pauses here, to bound memory. */
yoke_status yoke_task_insert(struct yoke_kernel *kernel, ...);

/** Prepares @p handle for STARPU_REDUX on every backend, in place of hand-written methods.
 *
 * Each worker's copy starts as zeros. @p merge takes a YOKE_INOUT total and a YOKE_IN copy, and no
 * values, and is launched over the handle's extents. It must outlive the handle. */
yoke_status yoke_data_set_reduction(starpu_data_handle_t handle, struct yoke_kernel *merge);

YOKE_PUBLIC_END

/** A variable as a value argument. */
#define YOKE_ARG(variable) STARPU_VALUE, &(variable), sizeof(variable)

/** The indices from 0 up to each of one to three extents: YOKE_RANGE(nx[, ny[, nz]]). */
#define YOKE_RANGE(...) YOKE_RANGE_PADDED(__VA_ARGS__, 1, 1, 1)

/** The indices from each lower bound up to, but without, its upper bound:
 * YOKE_BOUNDS(x0, x1[, y0, y1[, z0, z1]]). A range with no index in it is allowed. */
#define YOKE_BOUNDS(...) YOKE_BOUNDS_PADDED(__VA_ARGS__, 0, 1, 0, 1, 0)

/** The longest side of a range. Its points number at most 2^48 in all. */
#define YOKE_MAX_EXTENT 2000000000

#define YOKE_RANGE_PADDED(nx, ny, nz, ...) YOKE_BOUNDS_PADDED(0, nx, 0, ny, 0, nz, 0)
#define YOKE_BOUNDS_PADDED(x0, x1, y0, y1, z0, z1, ...) \
    STARPU_VALUE, yoke_range_make(x0, x1, y0, y1, z0, z1).begin, sizeof(struct yoke_range)

/** Narrows a bound. One that does not fit becomes INT_MAX or INT_MIN, which inserts refuse. */
static inline int yoke_range_bound(long long bound)
{
    return bound > INT32_MAX ? INT32_MAX : bound < INT32_MIN ? INT32_MIN : (int)bound;
}

/** The range that YOKE_BOUNDS passes. */
static inline struct yoke_range yoke_range_make(long long x0, long long x1, long long y0,
                                                long long y1, long long z0, long long z1)
{
    struct yoke_range range = {{yoke_range_bound(x0), yoke_range_bound(y0), yoke_range_bound(z0)},
                               {yoke_range_bound(x1), yoke_range_bound(y1), yoke_range_bound(z1)}};
    return range;
}

#endif
