/* The checks that the Cholesky commands and benchmarks rest on must notice a wrong answer. */

#include "support/fixture.h"

#include <math.h>
#include <yoke/cholesky_check.h>

enum { LARGEST = 300, COLUMNS = 3 };

static struct yoke_batch_shape shape;
static double *values;

static double *at(int member, int row, int column)
{
    const bool lower = shape.recipe.triangle == YOKE_LOWER;
    return &values[shape.starts[member] + (lower ? column : row) * shape.strides[member] +
                   (lower ? row : column)];
}

static void generate(enum yoke_triangle triangle)
{
    const struct yoke_batch_recipe recipe = {6, LARGEST, .padding = 2, .triangle = triangle};
    cr_assert_eq(yoke_batch_shape_create(&recipe, &shape), YOKE_OK);
    values = calloc(shape.length, sizeof *values);
    yoke_batch_generate(&shape, values);
}

static void discard(void)
{
    yoke_batch_shape_free(&shape);
    free(values);
}

static void factor_by_the_book(int member)
{
    for (int j = 0; j < shape.orders[member]; j++)
        for (int i = j; i < shape.orders[member]; i++) {
            double rest = *at(member, i, j);
            for (int k = 0; k < j; k++)
                rest -= *at(member, i, k) * *at(member, j, k);
            *at(member, i, j) = i == j ? sqrt(rest) : rest / *at(member, j, j);
        }
}

static bool factors_pass(const int *info, const double *sample)
{
    double residual;
    cr_assert_eq(yoke_cholesky_residual(&shape, values, info, sample, &residual), YOKE_OK);
    return residual <= yoke_cholesky_tolerance(&shape);
}

Test(cholesky_check, one_wrong_entry_of_a_factor_shows)
{
    only_on("cpu");
    for (enum yoke_triangle triangle = YOKE_LOWER; triangle <= YOKE_UPPER; triangle++) {
        generate(triangle);
        double *sample = calloc(shape.rows, sizeof *sample);
        cr_assert_eq(yoke_cholesky_sample(&shape, values, sample), YOKE_OK);
        for (int member = 0; member < shape.recipe.count; member++)
            factor_by_the_book(member);
        cr_assert(factors_pass(nullptr, sample));
        int info[6] = {0};
        for (int member = 0; member < shape.recipe.count; member++) {
            *at(member, shape.orders[member] - 1, shape.orders[member] / 2) +=
                member % 2 ? NAN : 1e-9;
            cr_assert_not(factors_pass(info, sample));
            info[member] = 1;
            cr_assert(factors_pass(info, sample));
        }
        free(sample);
        discard();
    }
}

Test(cholesky_check, a_wrong_solution_shows_beside_far_larger_ones)
{
    only_on("cpu");
    generate(YOKE_LOWER);
    double *b = calloc(COLUMNS * shape.rows, sizeof *b),
           *x = calloc(COLUMNS * shape.rows, sizeof *x);
    /* Each x is a multiple of the first unit vector, so b is that of the first column. */
    for (int column = 0; column < COLUMNS; column++)
        for (int member = 0; member < shape.recipe.count; member++) {
            const size_t first = column * shape.rows + shape.first_rows[member];
            x[first] = column == 1 ? 1e-50 : 1e50;
            for (int i = 0; i < shape.orders[member]; i++)
                b[first + i] = x[first] * *at(member, i, 0);
        }
    double error;
    cr_assert_eq(yoke_cholesky_backward_error(&shape, values, b, x, COLUMNS, &error), YOKE_OK);
    cr_assert_leq(error, yoke_cholesky_tolerance(&shape));
    x[2 * shape.rows - 1] += 1e-59;
    cr_assert_eq(yoke_cholesky_backward_error(&shape, values, b, x, COLUMNS, &error), YOKE_OK);
    cr_assert_gt(error, yoke_cholesky_tolerance(&shape));
    free(b);
    free(x);
    discard();
}

Test(cholesky_check, a_million_right_solutions_pass)
{
    only_on("cpu");
    enum { MANY = 1000000 };
    const struct yoke_batch_recipe recipe = {.count = 1, .largest = 1};
    cr_assert_eq(yoke_batch_shape_create(&recipe, &shape), YOKE_OK);
    double *b = calloc(MANY, sizeof *b), *x = calloc(MANY, sizeof *x), error;
    for (int column = 0; column < MANY; column++) {
        x[column] = column + 1;
        b[column] = 3 * x[column];
    }
    cr_assert_eq(yoke_cholesky_backward_error(&shape, &(double){3}, b, x, MANY, &error), YOKE_OK);
    cr_assert_leq(error, yoke_cholesky_tolerance(&shape));
    free(b);
    free(x);
    discard();
}
