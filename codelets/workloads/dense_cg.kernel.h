/* The conjugate gradient method, but for its product q = A·p. */

#include "constants.h"

/* Once a small system is solved exactly, its steps are 0/0. */
static inline float ratio(double above, double below)
{
    return below > 0 ? (float)(above / below) : 0;
}

YOKE_KERNEL(yoke_dense_cg_start, YOKE_IN(float, b), YOKE_OUT(float, x), YOKE_OUT(float, r),
            YOKE_OUT(float, p), YOKE_OUT(float, q), YOKE_COST(0, 20 * nx))
{
    YOKE_FOR(i) {
        x[i] = q[i] = 0;
        r[i] = p[i] = b[i];
    }
}

#define PART(k) YOKE_IN(float, part_##k)
#define TAKE(k) which == k ? part_##k[place]:

/* Copies the parts of q from `first_part` on. The range also covers the rows of earlier launches,
 * so that the last one's sums are whole. */
YOKE_KERNEL(yoke_dense_cg_join, PART(0), PART(1), PART(2), PART(3), PART(4), PART(5), PART(6),
            PART(7), PART(8), PART(9), PART(10), PART(11), PART(12), PART(13), PART(14), PART(15),
            YOKE_IN(float, p), YOKE_IN(float, r), YOKE_INOUT(float, q), YOKE_SUM(double, pq),
            YOKE_SUM(double, rr), YOKE_VALUE(struct yoke_joining, joining),
            YOKE_COST(4 * nx, 16 * nx))
{
    YOKE_FOR(i) {
        const int part = (int)((((int64_t)i + 1) * joining.parts - 1) / joining.rows);
        const int place = i - (int)((int64_t)part * joining.rows / joining.parts);
        const int which = part - joining.first_part;
        // clang-format off
        q[i] = TAKE(0) TAKE(1) TAKE(2) TAKE(3) TAKE(4) TAKE(5) TAKE(6) TAKE(7)
               TAKE(8) TAKE(9) TAKE(10) TAKE(11) TAKE(12) TAKE(13) TAKE(14) TAKE(15) q[i];
        // clang-format on
        YOKE_REDUCE(pq, (double)p[i] * q[i]);
        YOKE_REDUCE(rr, (double)r[i] * r[i]);
    }
}

YOKE_KERNEL(yoke_dense_cg_advance, YOKE_IN(double, rr), YOKE_IN(double, pq), YOKE_IN(float, p),
            YOKE_IN(float, q), YOKE_INOUT(float, x), YOKE_INOUT(float, r),
            YOKE_SUM(double, next_rr), YOKE_COST(6 * nx, 24 * nx))
{
    YOKE_FOR(i) {
        const float alpha = ratio(*rr, *pq);
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        YOKE_REDUCE(next_rr, (double)r[i] * r[i]);
    }
}

YOKE_KERNEL(yoke_dense_cg_turn, YOKE_IN(double, rr), YOKE_IN(double, next_rr), YOKE_IN(float, r),
            YOKE_INOUT(float, p), YOKE_COST(2 * nx, 12 * nx))
{
    YOKE_FOR(i)
        p[i] = r[i] + ratio(*next_rr, *rr) * p[i];
}
