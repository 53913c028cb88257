/** @file
 * The Cholesky factor of one dense matrix, by tiles, and solves with it.
 *
 * Matrices are StarPU matrices of doubles or floats, by columns as in LAPACK: `nx` counts the rows.
 * They may be registered in main memory or on a device, and must have contents. These calls wait
 * for their tasks, so no task or callback may make them.
 */
#ifndef YOKE_CHOLESKY_H
#define YOKE_CHOLESKY_H

#include <yoke/yoke.h>

YOKE_PUBLIC_BEGIN

/** The half of a symmetric matrix that is read, and then holds L of A = L·Lᵀ, or U of A = Uᵀ·U.
 * The other half, and the padding between columns, stay as they are. */
enum yoke_triangle { YOKE_LOWER, YOKE_UPPER };

struct yoke_cholesky_options {
    enum yoke_triangle triangle;
    int tile; /**< The side of a tile, which need not divide the order. 0 chooses one. */
    /** Leaves placement to the scheduler. Otherwise, under Yoke's own, each tile belongs to one
     * device. */
    bool unpinned;
};

struct yoke_cholesky_report {
    /** As LAPACK's: 0, or the order of the first leading minor that is not positive definite. A
     * pivot that is NaN or infinite counts as such. */
    int info;
    int tile;
};

/** Factors @p matrix in place. @p options may be NULL. A matrix that is not positive definite is
 * no failure of the call: see @p report. */
yoke_status yoke_cholesky_factor(starpu_data_handle_t matrix,
                                 const struct yoke_cholesky_options *options,
                                 struct yoke_cholesky_report *report);

/** Overwrites each column b of @p sides with the x of A·x = b. */
yoke_status yoke_cholesky_solve(starpu_data_handle_t factor, starpu_data_handle_t sides,
                                const struct yoke_cholesky_options *options);

YOKE_PUBLIC_END
#endif
