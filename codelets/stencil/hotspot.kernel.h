/* Rodinia's Hotspot and Hotspot3D. */

#include "hotspot_rates.h"

/* Near 320 K a float is coarse, so each term is formed as a small change before it is added. */
static inline float hotspot_change(struct hotspot_rates rates, float here, float power, float along, float across)
{
    const float source = rates.power * power + rates.ambient * HOTSPOT_AMBIENT;
    return source - rates.ambient * here + rates.x * fmaf(-2, here, along) + rates.y * fmaf(-2, here, across);
}

YOKE_STAGE(yoke_hotspot_flat, YOKE_STAR(2, 1), YOKE_FIELD_INOUT(float, t), YOKE_CELL_IN(float, power),
           YOKE_VALUE(struct hotspot_rates, rates), YOKE_COST(14 * nx * ny, 12 * nx * ny))
{
    YOKE_NEW(t) += hotspot_change(rates, t, power, YOKE_NEAR(t, -1, 0) + YOKE_NEAR(t, 1, 0),
                                  YOKE_NEAR(t, 0, -1) + YOKE_NEAR(t, 0, 1));
}

YOKE_STAGE(yoke_hotspot_layered, YOKE_STAR(3, 1), YOKE_FIELD_INOUT(float, t), YOKE_CELL_IN(float, power),
           YOKE_VALUE(struct hotspot_rates, rates), YOKE_COST(19 * nx * ny * nz, 12 * nx * ny * nz))
{
    const float change = hotspot_change(rates, t, power, YOKE_NEAR(t, -1, 0, 0) + YOKE_NEAR(t, 1, 0, 0),
                                        YOKE_NEAR(t, 0, -1, 0) + YOKE_NEAR(t, 0, 1, 0));
    YOKE_NEW(t) += change + rates.ambient * fmaf(-2, t, YOKE_NEAR(t, 0, 0, -1) + YOKE_NEAR(t, 0, 0, 1));
}
