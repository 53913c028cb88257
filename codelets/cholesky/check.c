/* Residuals from products with one vector, in doubles whatever the matrices hold. */

#include "bands.h"
#include "support/error.h"
#include "support/util.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* y += T·x or y += Tᵀ·x, where T is the triangle as it is stored. */
struct product {
    const void *values;
    const double *x;
    double *y;
    bool with_diagonal;
};

static double diagonal_at(const struct yoke_batch_shape *shape, const void *values, int member,
                          int row)
{
    return load(values, shape->recipe.floats, top_of(shape, member, row) + row);
}

/* Those of the rows that the triangle has in this column. */
static struct band stored_part(const struct yoke_batch_shape *shape, struct band rows, int column,
                               bool with_diagonal)
{
    if (shape->recipe.triangle == YOKE_LOWER)
        rows.begin = MAX(rows.begin, column + !with_diagonal);
    else
        rows.end = MIN(rows.end, column + with_diagonal);
    return rows;
}

static void add_plain(const struct yoke_batch_shape *shape, struct band rows, void *context)
{
    const struct product p = *(struct product *)context;
    const int64_t first = shape->first_rows[rows.member];
    for (int j = 0; j < shape->orders[rows.member]; j++) {
        const struct band part = stored_part(shape, rows, j, p.with_diagonal);
        const int64_t top = top_of(shape, rows.member, j);
        const double weight = p.x[first + j];
        for (int i = part.begin; i < part.end; i++)
            p.y[first + i] += load(p.values, shape->recipe.floats, top + i) * weight;
    }
}

static void add_transposed(const struct yoke_batch_shape *shape, struct band columns, void *context)
{
    const struct product p = *(struct product *)context;
    const int64_t first = shape->first_rows[columns.member];
    const struct band rows = {columns.member, 0, shape->orders[columns.member]};
    for (int j = columns.begin; j < columns.end; j++) {
        const struct band part = stored_part(shape, rows, j, p.with_diagonal);
        const int64_t top = top_of(shape, rows.member, j);
        double sum = 0;
        for (int i = part.begin; i < part.end; i++)
            sum += load(p.values, shape->recipe.floats, top + i) * p.x[first + i];
        p.y[first + j] += sum;
    }
}

static void multiply_symmetric(const struct yoke_batch_shape *shape, const void *matrices,
                               const double *x, double *y)
{
    memset(y, 0, shape->rows * sizeof *y);
    yoke_for_each_band(shape, add_plain, &(struct product){matrices, x, y, false});
    yoke_for_each_band(shape, add_transposed, &(struct product){matrices, x, y, true});
}

static double *zero_vector(const struct yoke_batch_shape *shape)
{
    return calloc(MAX(shape->rows, 1), sizeof(double));
}

/* Of either sign, and not near 0, where it would hide what it multiplies. */
static double random_weight(uint64_t key)
{
    const double drawn = random_at(key + 1);
    return (drawn + copysign(1, drawn)) / 2;
}

/* Small enough that no product can overflow. */
static double *probe_vector(const struct yoke_batch_shape *shape)
{
    double *t = zero_vector(shape);
    for (size_t i = 0; t && i < shape->rows; i++)
        t[i] = random_weight(i) / 2 / shape->recipe.largest;
    return t;
}

/* Unlike fmax(), this keeps a NaN. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static double largest_difference(const double *a, const double *b, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): both have `count`
        largest = worse(largest, fabs(a[i] - b[i]));
    return largest;
}

yoke_status yoke_cholesky_sample(const struct yoke_batch_shape *shape, const void *matrices,
                                 double *sample)
{
    AUTO_FREE double *t = probe_vector(shape);
    if (!t)
        return yoke_fail_no_memory();
    multiply_symmetric(shape, matrices, t, sample);
    return YOKE_OK;
}

yoke_status yoke_cholesky_residual(const struct yoke_batch_shape *shape, const void *factors,
                                   const int *info, const double *sample, double *residual)
{
    AUTO_FREE double *t = probe_vector(shape);
    AUTO_FREE double *halfway = zero_vector(shape);
    AUTO_FREE double *product = zero_vector(shape);
    if (!t || !halfway || !product)
        return yoke_fail_no_memory();
    const bool lower = shape->recipe.triangle == YOKE_LOWER;
    yoke_for_each_band(shape, lower ? add_transposed : add_plain,
                       &(struct product){factors, t, halfway, true});
    yoke_for_each_band(shape, lower ? add_plain : add_transposed,
                       &(struct product){factors, halfway, product, true});
    *residual = 0;
    for (int member = 0; member < shape->recipe.count; member++) {
        if (info && info[member])
            continue;
        const int n = shape->orders[member];
        const int64_t first = shape->first_rows[member];
        double scale = DBL_MIN;
        for (int i = 0; i < n; i++) {
            const double pivot = diagonal_at(shape, factors, member, i);
            // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the orders add up to `rows`
            scale = MAX(scale, MAX(fabs(sample[first + i]), fabs(pivot * t[first + i] * pivot)));
        }
        *residual =
            worse(*residual, largest_difference(sample + first, product + first, n) / scale);
    }
    return YOKE_OK;
}

/* max|A|·‖x‖₁ + ‖b‖∞. A positive definite matrix has its largest entry on the diagonal. */
static double scale_of_system(const struct yoke_batch_shape *shape, const void *matrices,
                              int member, const double *b, const double *x)
{
    double a_norm = 0, x_norm = 0, b_norm = DBL_MIN;
    for (int i = 0; i < shape->orders[member]; i++) {
        a_norm = MAX(a_norm, diagonal_at(shape, matrices, member, i));
        x_norm += fabs(x[i]);
        b_norm = MAX(b_norm, fabs(b[i]));
    }
    return a_norm * x_norm + b_norm;
}

yoke_status yoke_cholesky_backward_error(const struct yoke_batch_shape *shape, const void *matrices,
                                         const double *b, const double *x, int columns,
                                         double *error)
{
    AUTO_FREE double *mixed_b = zero_vector(shape);
    AUTO_FREE double *mixed_x = zero_vector(shape);
    AUTO_FREE double *product = zero_vector(shape);
    /* In doubles, the rounding of a sum of very many columns would exceed the tolerance. */
    AUTO_FREE struct {
        long double b, x;
    } *sums = calloc(MAX(shape->rows, 1), sizeof *sums);
    if (!mixed_b || !mixed_x || !product || !sums)
        return yoke_fail_no_memory();
    for (int column = 0; column < columns; column++, b += shape->rows, x += shape->rows) {
        const double weight = (column ? random_weight((uint64_t)column) : 1) / sqrt(columns);
        for (int member = 0; member < shape->recipe.count; member++) {
            const int64_t first = shape->first_rows[member];
            const double scale = scale_of_system(shape, matrices, member, b + first, x + first);
            for (int64_t i = first; i < first + shape->orders[member]; i++) {
                // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `sums` has `rows`
                sums[i].b += b[i] / scale * weight;
                sums[i].x += x[i] / scale * weight;
            }
        }
    }
    for (size_t i = 0; i < shape->rows; i++) {
        mixed_b[i] = (double)sums[i].b;
        mixed_x[i] = (double)sums[i].x;
    }
    multiply_symmetric(shape, matrices, mixed_x, product);
    *error = largest_difference(mixed_b, product, (int64_t)shape->rows);
    return YOKE_OK;
}

double yoke_cholesky_tolerance(const struct yoke_batch_shape *shape)
{
    return (shape->recipe.largest + 32.0) * (shape->recipe.floats ? FLT_EPSILON : DBL_EPSILON);
}

double yoke_cholesky_logdet(const struct yoke_batch_shape *shape, const void *factors, int member)
{
    double sum = 0;
    for (int i = 0; i < shape->orders[member]; i++)
        sum += log(diagonal_at(shape, factors, member, i));
    return 2 * sum;
}
