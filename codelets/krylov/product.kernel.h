/* t = A·source for a matrix with WIDTH entries in each row, and the sums that follow a product. */

#include "sweep.h"

#ifndef WIDTH
#define WIDTH 7
#define HAS_DIAGONALS 1
#endif

#define YOKE_TEAMS_A_UNIT (SHADOWS > 8 || WIDTH > 12 ? 2 : 4)

/* IDR takes Pᵀt, t·t and t·other. CG takes t·w, t·other and r·w, where w = B⁻¹t. */
#if SHADOWS
#define ADD_PRODUCT_TERMS(i, t, w)             \
    do {                                       \
        ADD_SHADOW_TERMS(i, t);                \
        ADD_TERM(SHADOWS, (t) * (t));          \
        ADD_TERM(SHADOWS + 1, (t) * other[i]); \
    } while (0)
#else
#define ADD_PRODUCT_TERMS(i, t, w)   \
    do {                             \
        ADD_TERM(0, (t) * (w));      \
        ADD_TERM(1, (t) * other[i]); \
        ADD_TERM(2, r[i] * (w));     \
    } while (0)
#endif

/* `indices` has an offset for each diagonal, or else a column for each entry. */
YOKE_KERNEL(yoke_multiply, SWEEPING(PRODUCT_TERMS, 2 * WIDTH, WIDTH + 2),
            YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, values), YOKE_IN(int, indices),
            YOKE_IN(double, source), YOKE_IN(double, r), YOKE_IN(double, jacobi),
            YOKE_INOUT(double, t), YOKE_INOUT(double, sums),
            YOKE_VALUE(struct yoke_product, product))
{
    int offsets[WIDTH];
    FOR_COUNT(j, WIDTH)
        offsets[j] = HAS_DIAGONALS ? indices[j] : 0;
    if (progress->halt && !product.always)
        return;
    const unsigned seed = progress->seed;
    YOKE_GLOBAL const double *x = COLUMN(source, product.column), *other = product.with_r ? r : x;
    BEGIN_SUMS(PRODUCT_TERMS);
    FOR_OWN_ROWS(i) {
        double sum = 0;
        FOR_COUNT(j, WIDTH) {
            const bool is_inside = (unsigned)i + offsets[j] < (unsigned)span.width;
            sum += COLUMN(values, j)[i] * (!HAS_DIAGONALS ? YOKE_GATHER(x, COLUMN(indices, j)[i])
                                           : is_inside    ? (x + offsets[j])[i]
                                                          : 0);
        }
        ADD_PRODUCT_TERMS(i, sum, jacobi[i] * sum);
        t[i] = sum;
    }
    END_SUMS(PRODUCT_TERMS, sums + TEAM * TERM_PITCH);
}

/* The same sums, of a product that something else has made. */
YOKE_KERNEL(yoke_weigh, SWEEPING(PRODUCT_TERMS, 4, 2), YOKE_IN(struct yoke_progress, progress),
            YOKE_IN(double, t), YOKE_IN(double, source), YOKE_IN(double, r),
            YOKE_IN(double, factors), YOKE_INOUT(double, sums),
            YOKE_VALUE(struct yoke_product, product))
{
    if (progress->halt && !product.always)
        return;
    const unsigned seed = progress->seed;
    YOKE_GLOBAL const double *other = product.with_r ? r : COLUMN(source, product.column);
    BEGIN_SUMS(PRODUCT_TERMS);
    FOR_OWN_ROWS(i)
        ADD_PRODUCT_TERMS(i, t[i], factors[i] * (product.is_applied ? 1 : t[i]));
    END_SUMS(PRODUCT_TERMS, sums + TEAM * TERM_PITCH);
}
