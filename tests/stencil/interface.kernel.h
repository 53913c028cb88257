/* Stages for interface.c. */

#include "pair.h"

/* A string's two time levels, as one struct. */
YOKE_STAGE(ripple, YOKE_STAR(1, 1), YOKE_FIELD_INOUT(struct pair, u))
{
    YOKE_NEW(u).now = YOKE_NEAR(u, -1).now + YOKE_NEAR(u, 1).now - u.before;
    YOKE_NEW(u).before = u.now;
}

/* The forms have variables of these names. */
#define dx 1
typedef float grid;

/* Fourth-order diffusion. */
YOKE_STAGE(smooth, YOKE_STAR(2, 2), YOKE_FIELD_INOUT(grid, t), YOKE_VALUE(float, rate),
           YOKE_SUM(double, energy))
{
    const float near =
        YOKE_NEAR(t, -1, 0) + YOKE_NEAR(t, 1, 0) + YOKE_NEAR(t, 0, -1) + YOKE_NEAR(t, 0, 1);
    const float far =
        YOKE_NEAR(t, -2, 0) + YOKE_NEAR(t, 2, 0) + YOKE_NEAR(t, 0, -2) + YOKE_NEAR(t, 0, 2);
    YOKE_NEW(t) += rate * (16 * near - far - 60 * t) / (12 * dx * dx);
    YOKE_REDUCE(energy, (double)YOKE_NEW(t) * YOKE_NEW(t));
}

/* It has no halo, so only its totals limit a tile. */
YOKE_STAGE(count_up, YOKE_CELL_INOUT(int, n), YOKE_SUM(double, sum), YOKE_MIN(int64_t, least))
{
    YOKE_FOR(x)
        YOKE_NEW(n) += YOKE_NEXT(x) - YOKE_PREVIOUS(x);
    YOKE_REDUCE(sum, YOKE_NEW(n));
    YOKE_REDUCE(least, YOKE_NEW(n));
}

YOKE_KERNEL(negate, YOKE_INOUT(float, t))
{
    YOKE_FOR(i)
        t[i] = -t[i];
}
