/* Dense matrices of either precision, and LAPACK's verdict on what Yoke does with them. */
#pragma once

#include "support/fixture.h"

#include <yoke/cholesky.h>

/* By columns, in a buffer that ends with its last element. */
struct dense {
    int rows, columns, ld;
    size_t element_size;
    void *elements;
};

double dense_get(struct dense matrix, int row, int column);
void dense_set(struct dense matrix, int row, int column, double value);
size_t dense_bytes(struct dense matrix);

/* Entries from -1 to 1, and NaN in the padding. The caller frees `elements`. */
struct dense dense_random(int rows, int columns, int padding, size_t element_size);
/* Positive definite in one triangle, with NaN in the other. */
struct dense dense_definite(int order, int padding, size_t element_size, bool upper);
struct dense dense_copy(struct dense matrix);

starpu_data_handle_t dense_register(struct dense matrix);

/* Equal to rounding where `expected` is a number, and untouched where it is NaN. */
void expect_near(struct dense actual, struct dense expected);

/* In place. Returns `info`. */
int lapack_factor(struct dense matrix, bool upper);
void lapack_solve(struct dense factor, bool upper, struct dense sides);
struct yoke_cholesky_report factor_in_place(struct dense matrix,
                                            struct yoke_cholesky_options options);

/* Factors a random matrix and solves with it, against LAPACK. Returns the bytes that the
 * factorisation moved, over those of its triangle. */
double check_tiles(int order, int sides, size_t element_size, struct yoke_cholesky_options options);
