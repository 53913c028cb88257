#include "cholesky/tiles_support.h"

#include <f77blas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool is_double(struct dense matrix)
{
    return matrix.element_size == sizeof(double);
}

double dense_get(struct dense matrix, int row, int column)
{
    const size_t at = (size_t)column * (size_t)matrix.ld + (size_t)row;
    return is_double(matrix) ? ((double *)matrix.elements)[at] : ((float *)matrix.elements)[at];
}

void dense_set(struct dense matrix, int row, int column, double value)
{
    const size_t at = (size_t)column * (size_t)matrix.ld + (size_t)row;
    if (is_double(matrix))
        ((double *)matrix.elements)[at] = value;
    else
        ((float *)matrix.elements)[at] = (float)value;
}

size_t dense_bytes(struct dense matrix)
{
    return ((size_t)(matrix.columns - 1) * (size_t)matrix.ld + (size_t)matrix.rows) *
           matrix.element_size;
}

struct dense dense_random(int rows, int columns, int padding, size_t element_size)
{
    struct dense matrix = {rows, columns, rows + padding, element_size, nullptr};
    matrix.elements = memset(malloc(dense_bytes(matrix)), 0xFF, dense_bytes(matrix));
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < rows; row++)
            dense_set(matrix, row, column, 2 * drand48() - 1);
    return matrix;
}

struct dense dense_definite(int order, int padding, size_t element_size, bool upper)
{
    const struct dense matrix = dense_random(order, order, padding, element_size);
    for (int i = 0; i < order; i++) {
        /* The rest has a spectral radius near 1.15·√order. */
        dense_set(matrix, i, i, 2 * sqrt(order) + 1 + drand48());
        for (int j = 0; j < i; j++)
            dense_set(matrix, upper ? i : j, upper ? j : i, NAN);
    }
    return matrix;
}

struct dense dense_copy(struct dense matrix)
{
    matrix.elements = memcpy(malloc(dense_bytes(matrix)), matrix.elements, dense_bytes(matrix));
    return matrix;
}

starpu_data_handle_t dense_register(struct dense matrix)
{
    starpu_data_handle_t handle;
    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)matrix.elements,
                                (uint32_t)matrix.ld, (uint32_t)matrix.rows,
                                (uint32_t)matrix.columns, matrix.element_size);
    return handle;
}

void expect_near(struct dense actual, struct dense expected)
{
    const int count = (int)(dense_bytes(expected) / expected.element_size);
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(dense_get(expected, i, 0)));
    const double slack = 50 * largest * (is_double(expected) ? DBL_EPSILON : FLT_EPSILON);
    for (int i = 0; i < count; i++) {
        const double got = dense_get(actual, i, 0), wanted = dense_get(expected, i, 0);
        const size_t at = (size_t)i * expected.element_size;
        if (isnan(wanted) ? memcmp((char *)actual.elements + at, (char *)expected.elements + at,
                                   expected.element_size) != 0
                          : !(fabs(got - wanted) <= slack))
            cr_assert_fail("element (%d, %d) of %d by %d is %.17g, not %.17g", i % expected.ld,
                           i / expected.ld, expected.rows, expected.columns, got, wanted);
    }
}

int lapack_factor(struct dense matrix, bool upper)
{
    int info;
    if (is_double(matrix))
        dpotrf_(upper ? "U" : "L", &matrix.rows, matrix.elements, &matrix.ld, &info);
    else
        spotrf_(upper ? "U" : "L", &matrix.rows, matrix.elements, &matrix.ld, &info);
    return info;
}

void lapack_solve(struct dense factor, bool upper, struct dense sides)
{
    int info;
    if (is_double(factor))
        dpotrs_(upper ? "U" : "L", &factor.rows, &sides.columns, factor.elements, &factor.ld,
                sides.elements, &sides.ld, &info);
    else
        spotrs_(upper ? "U" : "L", &factor.rows, &sides.columns, factor.elements, &factor.ld,
                sides.elements, &sides.ld, &info);
    cr_assert_eq(info, 0);
}

struct yoke_cholesky_report factor_in_place(struct dense matrix,
                                            struct yoke_cholesky_options options)
{
    struct yoke_cholesky_report report;
    starpu_data_handle_t handle = dense_register(matrix);
    OK(yoke_cholesky_factor(handle, &options, &report));
    starpu_data_unregister(handle);
    return report;
}

double check_tiles(int order, int sides, size_t element_size, struct yoke_cholesky_options options)
{
    const bool upper = options.triangle == YOKE_UPPER;
    const struct dense a = dense_definite(order, order % 4, element_size, upper);
    const struct dense b = dense_random(order, sides, order % 3, element_size);
    const struct dense factor = dense_copy(a), x = dense_copy(b);
    cr_assert_eq(lapack_factor(factor, upper), 0);
    lapack_solve(factor, upper, x);

    const uint64_t moved_before = yoke_stats_read().bytes_moved;
    const struct yoke_cholesky_report report = factor_in_place(a, options);
    const uint64_t moved = yoke_stats_read().bytes_moved - moved_before;
    cr_assert_eq(report.info, 0);
    cr_assert(report.tile > 0 && report.tile <= order);
    cr_assert(!options.tile || report.tile == options.tile || report.tile == order);
    expect_near(a, factor);

    starpu_data_handle_t handles[] = {dense_register(a), dense_register(b)};
    OK(yoke_cholesky_solve(handles[0], handles[1], &options));
    starpu_data_unregister(handles[0]);
    starpu_data_unregister(handles[1]);
    expect_near(b, x);
    expect_near(a, factor);
    free(a.elements), free(b.elements), free(factor.elements), free(x.elements);
    return (double)moved / (0.5 * order * order * (double)element_size);
}
