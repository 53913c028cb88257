/* The benchmarks' own kernels, written as a user would. */

#include "arithmetic.h"

YOKE_KERNEL(skeleton, YOKE_INOUT(float, x))
{
    YOKE_FOR(i)
        x[i] *= SKELETON_FACTOR;
}

YOKE_KERNEL(stencil, YOKE_IN(float, t), YOKE_OUT(float, next), YOKE_IN(float, source),
            YOKE_VALUE(int, n), YOKE_VALUE(float, gain))
{
    YOKE_FOR_2D(x, y)
        next[y * n + x] =
            STENCIL(t[y * n + x], t[y * n + YOKE_PREVIOUS(x)], t[y * n + YOKE_NEXT(x)],
                    t[YOKE_PREVIOUS(y) * n + x], t[YOKE_NEXT(y) * n + x], gain * source[y * n + x]);
}

/* The same, by someone who has not met YOKE_PREVIOUS. */
YOKE_KERNEL(stencil_by_hand, YOKE_IN(float, t), YOKE_OUT(float, next), YOKE_IN(float, source),
            YOKE_VALUE(int, n), YOKE_VALUE(float, gain))
{
    YOKE_FOR_2D(x, y) {
        const int west = x > 0 ? x - 1 : x, east = x < n - 1 ? x + 1 : x;
        const int south = y > 0 ? y - 1 : y, north = y < n - 1 ? y + 1 : y;
        next[y * n + x] = STENCIL(t[y * n + x], t[y * n + west], t[y * n + east], t[south * n + x],
                                  t[north * n + x], gain * source[y * n + x]);
    }
}

YOKE_KERNEL(largest_change, YOKE_IN(float, before), YOKE_IN(float, after), YOKE_MAX(float, change))
{
    YOKE_FOR(i)
        YOKE_REDUCE(change, fabsf(after[i] - before[i]));
}

YOKE_KERNEL(sum, YOKE_IN(double, x), YOKE_SUM(double, total))
{
    YOKE_FOR(i)
        YOKE_REDUCE(total, x[i]);
}
