/** @file
 * Cholesky factors of many matrices, each of its own order, and solves with them.
 *
 * Matrices are by columns, as in LAPACK. Each gets an `info`:
 *
 * | info  | meaning                                                                       |
 * |-------|-------------------------------------------------------------------------------|
 * | 0     | It was factored.                                                              |
 * | k > 0 | Its leading minor of order k is the first that is not positive definite, or   |
 * |       | has a pivot that is NaN or infinite. The factor of the minor before is right. |
 * | -2    | Its order is negative, over YOKE_MAX_BATCH_ORDER, or does not fit the plan.   |
 * | -3    | It does not lie within `values`, or its pointer is NULL.                      |
 * | -4    | Its stride is less than its order.                                            |
 *
 * After k > 0 the rest of that triangle is undefined. A member whose `info` is negative is not
 * touched. Members must not overlap.
 *
 * With a plan, the host has sorted the batch by size. Without one, the host never reads the orders,
 * which earlier kernels may still be working out; the call can then be recorded, or captured in a
 * CUDA Graph.
 */
#ifndef YOKE_CHOLESKY_BATCH_H
#define YOKE_CHOLESKY_BATCH_H

#include <yoke/cholesky.h>

YOKE_PUBLIC_BEGIN

enum { YOKE_MAX_BATCH_ORDER = 32768, YOKE_MAX_BATCH_COUNT = 1 << 28 };

/** @name Plans
 * @{ */

struct yoke_cholesky_plan;

struct yoke_cholesky_plan_options {
    /** Indices of yoke_device_at(), among which a batch is split by cost. The default is the best
     * device alone. A call on several copies the members, and cannot be recorded. */
    const int *devices;
    int device_count;
};

/** Sorts @p orders, which are in the host's memory, into bins. The plan serves any batch with these
 * orders, one call at a time. @p options may be NULL. An order out of range is refused. */
yoke_status yoke_cholesky_plan_create(int count, const int *orders,
                                      const struct yoke_cholesky_plan_options *options,
                                      struct yoke_cholesky_plan **plan);

/** Work that was submitted with the plan still runs, but a recording that used it may no longer be
 * replayed. Call this before yoke_shutdown(). NULL is ignored. */
void yoke_cholesky_plan_destroy(struct yoke_cholesky_plan *plan);

/** @} @name On StarPU's data
 * These calls submit tasks, and do not wait for them.
 * @{ */

/** Matrices that lie in one vector. All three are StarPU vectors. */
struct yoke_matrices {
    starpu_data_handle_t values;  /**< Doubles or floats. */
    starpu_data_handle_t starts;  /**< int64_t: where each matrix begins in `values`. */
    starpu_data_handle_t strides; /**< int: LAPACK's leading dimensions. */
};

struct yoke_cholesky_batch {
    int count;
    enum yoke_triangle triangle;
    starpu_data_handle_t orders; /**< A vector of ints. */
    struct yoke_matrices matrices;
    /** A vector of ints. Any past `count` are kept, if it was registered with memory. */
    starpu_data_handle_t info;
};

/** Factors each matrix in place. @p plan may be NULL. */
yoke_status yoke_cholesky_batch_factor(const struct yoke_cholesky_batch *batch,
                                       struct yoke_cholesky_plan *plan);

/** Overwrites the first @p columns of each matrix of @p sides with the solutions. A member whose
 * `info` is not 0 is left out, and one whose sides are amiss gets -6 (start) or -7 (stride). */
yoke_status yoke_cholesky_batch_solve(const struct yoke_cholesky_batch *batch,
                                      struct yoke_cholesky_plan *plan,
                                      const struct yoke_matrices *sides, int columns);

/** @} @name On arrays of pointers
 * The arguments are MAGMA's, with a place for its queue. A solve reads `info` as the factorisation
 * left it.
 * @{ */

/** Where a call's arrays are: all of them, and the matrices too. NULL means the host's memory and
 * no plan. */
struct yoke_batch_place {
    /** If false they are in the host's memory, and the call waits for its results. If true they are
     * in a CUDA device's; the call then queues its work on `stream`, and makes no task. */
    bool on_device;
    int device;   /**< In CUDA's numbering. */
    void *stream; /**< A cudaStream_t. */
    struct yoke_cholesky_plan *plan;
};

yoke_status yoke_dpotrf_vbatched(enum yoke_triangle triangle, const int *orders,
                                 double *const *matrices, const int *strides, int *info, int count,
                                 const struct yoke_batch_place *place);
yoke_status yoke_spotrf_vbatched(enum yoke_triangle triangle, const int *orders,
                                 float *const *matrices, const int *strides, int *info, int count,
                                 const struct yoke_batch_place *place);

yoke_status yoke_dpotrs_vbatched(enum yoke_triangle triangle, const int *orders, int columns,
                                 double *const *factors, const int *strides, double *const *sides,
                                 const int *side_strides, int *info, int count,
                                 const struct yoke_batch_place *place);
yoke_status yoke_spotrs_vbatched(enum yoke_triangle triangle, const int *orders, int columns,
                                 float *const *factors, const int *strides, float *const *sides,
                                 const int *side_strides, int *info, int count,
                                 const struct yoke_batch_place *place);

/** @} */

YOKE_PUBLIC_END
#endif
