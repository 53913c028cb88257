/** @file
 * Problems for the Cholesky calls, and checks of their answers.
 *
 * These calls work in the host's memory and on its cores, in time that grows as the count of
 * entries. They need no yoke_init().
 */
#ifndef YOKE_CHOLESKY_CHECK_H
#define YOKE_CHOLESKY_CHECK_H

#include <yoke/cholesky_batch.h>
#include <yoke/krylov.h>

YOKE_PUBLIC_BEGIN

/** @name Problems
 * @{ */

enum yoke_orders {
    YOKE_ORDERS_UNIFORM, /**< From 1 to the largest. */
    YOKE_ORDERS_SKEWED,  /**< Every hundredth is the largest, and the rest up to a tenth of it. */
    YOKE_ORDERS_FIXED,
};

struct yoke_batch_recipe {
    int count, largest;
    enum yoke_orders orders;
    int padding; /**< What each stride exceeds its order by. */
    enum yoke_triangle triangle;
    bool floats;
    unsigned seed;
};

/** How symmetric matrices lie, one after another, in an array of values. One dense matrix is a
 * batch of one. */
struct yoke_batch_shape {
    struct yoke_batch_recipe recipe;
    int *orders, *strides;
    int64_t *starts;
    /** Where each member's part begins, in a vector with a part for each. */
    int64_t *first_rows;
    size_t element_size;
    size_t length, rows; /**< Of the array of values, and of such a vector. */
    double flops;        /**< Of the factorisation. */
};

/** About how many values the recipe leads to. */
double yoke_batch_recipe_length(const struct yoke_batch_recipe *recipe);

yoke_status yoke_batch_shape_create(const struct yoke_batch_recipe *recipe,
                                    struct yoke_batch_shape *shape);
void yoke_batch_shape_free(struct yoke_batch_shape *shape);

/** Fills both triangles with random numbers from -1 to 1, the diagonal with dominant ones, and the
 * padding with NaN. The same recipe gives the same values. */
void yoke_batch_generate(const struct yoke_batch_shape *shape, void *values);

/** The pair of mirror images that differ most. Indices start at 0. */
struct yoke_asymmetry {
    int row, column;
    double value, mirrored;
    /** Their difference over the largest of their magnitudes and √|aᵢᵢ·aⱼⱼ|, so that the units of
     * the unknowns do not matter. 0 if the matrix is symmetric. */
    double share;
};

/** The largest yoke_asymmetry::share that is put down to rounding. */
#define YOKE_ROUNDING_ASYMMETRY 1e-10

/** The rows of @p matrix must be sorted, with no repeats. */
struct yoke_asymmetry yoke_csr_asymmetry(const struct yoke_csr *matrix);

/** Fills a batch of one, of the same order, with the shape's triangle of @p matrix and its mirror
 * image. Fails if an entry is too large for a float that is to hold it. */
yoke_status yoke_csr_expand(const struct yoke_csr *matrix, const struct yoke_batch_shape *shape,
                            void *values);

/** @} @name Checks
 * Each reads the shape's triangle alone, and gives the worst member's figure, or NaN.
 * @{ */

/** Sets @p sample, of `rows` doubles, to A·t for a fixed random t. Call it before factoring. */
yoke_status yoke_cholesky_sample(const struct yoke_batch_shape *shape, const void *matrices,
                                 double *sample);

/** ‖A·t − L(Lᵀt)‖ / max(‖A·t‖, ‖D·t‖) in the maximum norm, where D is the diagonal of L squared.
 * Members whose @p info is not 0 are left out. @p info may be NULL. */
yoke_status yoke_cholesky_residual(const struct yoke_batch_shape *shape, const void *factors,
                                   const int *info, const double *sample, double *residual);

/** The backward error ‖b − A·x‖∞ / (max|A|·‖x‖₁ + ‖b‖∞), for @p columns of `rows` doubles each.
 * Several columns are each scaled by that divisor, and checked in one random sum. */
yoke_status yoke_cholesky_backward_error(const struct yoke_batch_shape *shape, const void *matrices,
                                         const double *b, const double *x, int columns,
                                         double *error);

/** The most that rounding can explain of either figure. */
double yoke_cholesky_tolerance(const struct yoke_batch_shape *shape);

/** The natural logarithm of the determinant of the matrix that @p member is the factor of. */
double yoke_cholesky_logdet(const struct yoke_batch_shape *shape, const void *factors, int member);

/** @} */

YOKE_PUBLIC_END
#endif
