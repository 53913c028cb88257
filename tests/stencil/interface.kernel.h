/* Stages for interface.c. */

#include "pair.h"

/* A string's two time levels, as one struct. */
YOKE_STAGE(ripple, YOKE_STAR(1, 1), YOKE_FIELD_INOUT(struct pair, u))
{
    YOKE_NEW(u).now = YOKE_NEAR(u, -1).now + YOKE_NEAR(u, 1).now - u.before;
    YOKE_NEW(u).before = u.now;
}

/* Fourth-order diffusion. */
YOKE_STAGE(smooth, YOKE_STAR(2, 2), YOKE_FIELD_INOUT(float, t), YOKE_VALUE(float, rate), YOKE_SUM(double, energy))
{
    const float near = YOKE_NEAR(t, -1, 0) + YOKE_NEAR(t, 1, 0) + YOKE_NEAR(t, 0, -1) + YOKE_NEAR(t, 0, 1);
    const float far = YOKE_NEAR(t, -2, 0) + YOKE_NEAR(t, 2, 0) + YOKE_NEAR(t, 0, -2) + YOKE_NEAR(t, 0, 2);
    YOKE_NEW(t) += rate * (16 * near - far - 60 * t) / 12;
    YOKE_REDUCE(energy, (double)YOKE_NEW(t) * YOKE_NEW(t));
}

YOKE_KERNEL(negate, YOKE_INOUT(float, t))
{
    YOKE_FOR(i)
        t[i] = -t[i];
}
