/* Rodinia's Hotspot and Hotspot3D. */

#include "hotspot_rates.h"

/* Near 320 K a float is coarse, so the change is formed in full before it is added. `along` and
 * `across` are sums of two neighbours, and `upward` is the slope to the next layers and to 0 K. */
static inline float hotspot_next(struct hotspot_rates rates, float t, float power, float along,
                                 float across, float upward)
{
    const float source = rates.power * power + rates.ambient * HOTSPOT_AMBIENT;
    return t + (source + rates.ambient * upward + rates.x * fmaf(-2, t, along) +
                rates.y * fmaf(-2, t, across));
}

YOKE_STAGE(yoke_hotspot_flat, YOKE_STAR(2, 1), YOKE_FIELD_INOUT(float, t),
           YOKE_CELL_IN(float, power), YOKE_VALUE(struct hotspot_rates, rates),
           YOKE_COST(14 * nx * ny, 12 * nx * ny))
{
    YOKE_NEW(t) = hotspot_next(rates, t, power, YOKE_NEAR(t, -1, 0) + YOKE_NEAR(t, 1, 0),
                               YOKE_NEAR(t, 0, -1) + YOKE_NEAR(t, 0, 1), -t);
}

YOKE_STAGE(yoke_hotspot_layered, YOKE_STAR(3, 1), YOKE_FIELD_INOUT(float, t),
           YOKE_CELL_IN(float, power), YOKE_VALUE(struct hotspot_rates, rates),
           YOKE_COST(17 * nx * ny * nz, 12 * nx * ny * nz))
{
    YOKE_NEW(t) = hotspot_next(rates, t, power, YOKE_NEAR(t, -1, 0, 0) + YOKE_NEAR(t, 1, 0, 0),
                               YOKE_NEAR(t, 0, -1, 0) + YOKE_NEAR(t, 0, 1, 0),
                               fmaf(-3, t, YOKE_NEAR(t, 0, 0, -1) + YOKE_NEAR(t, 0, 0, 1)));
}
