/* Batches to test with, the ways to call on them, and LAPACK's verdict on the results. */
#pragma once

#include "support/fixture.h"

#include <yoke/cholesky_batch.h>

/* A way to call is any set of these. */
enum { FLOATS = 1, UPPER = 2, PLANNED = 4, POINTERS = 8, WAYS = 16 };

/* Matrices with gaps and padding, in memory that ends with the last entry. All that a call must not
 * touch is a signalling NaN. */
struct shelf {
    size_t element_size, room;
    void *values, *before;
    int64_t *starts;
    int *strides;
};

struct sample {
    int way, count, columns;
    int *orders, *info;
    int *faults; /* The `info` of each member that a call should leave alone, or 0. */
    struct shelf matrices, sides;
    struct yoke_cholesky_plan *plan;
};

/* Random matrices that are well conditioned, and random sides. `options` are the plan's. */
struct sample sample_create(int way, int count, const int *orders, int columns,
                            const struct yoke_cholesky_plan_options *options);
void sample_free(struct sample *sample);

/* An entry of A, or after a factorisation of L, with row >= column. */
double sample_entry(const struct sample *sample, int member, int row, int column);
void sample_set(struct sample *sample, int member, int row, int column, double value);

/* A sample as StarPU's data. Its arrays are up to date again once that has been withdrawn. */
struct shared_sample {
    struct yoke_cholesky_batch batch;
    struct yoke_matrices sides;
};

struct shared_sample sample_share(struct sample *sample);
void sample_withdraw(const struct shared_sample *shared);

/* Each calls in the sample's way, and waits. */
void sample_factor(struct sample *sample);
void sample_solve(struct sample *sample);

/* Each compares with LAPACK, and looks for stray writes. */
void expect_factors(const struct sample *sample);
void expect_solutions(const struct sample *sample);

/* All four, and then sample_free(). */
void factor_and_solve(struct sample *sample);

/* The greatest |A - L·Lᵀ| of a member, over the roots of A's diagonal, for Yoke's L or LAPACK's. */
double factor_residual(const struct sample *sample, int member, bool of_lapack);

/* Runs a test with the backend's overrides, and again with the portable kernels. */
void with_and_without_overrides(void (*test)(void));

#define BATCH_TEST(suite, name)           \
    static void name(void);               \
    Test(suite, name)                     \
    {                                     \
        with_and_without_overrides(name); \
    }                                     \
    static void name(void)
