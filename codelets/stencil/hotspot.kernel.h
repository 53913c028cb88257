/* One step of Rodinia's Hotspot. A missing neighbour takes the cell's own value. */

#include "hotspot_rates.h"

YOKE_KERNEL(yoke_hotspot_step, YOKE_IN(float, temperature), YOKE_IN(float, power),
            YOKE_OUT(float, next), YOKE_VALUE(struct hotspot_rates, rates),
            YOKE_VALUE(int, columns), YOKE_COST(14 * nx * ny, 12 * nx * ny))
{
    YOKE_FOR_2D(x, y) {
        const int row = y * columns;
        const float here = temperature[row + x];
        const float along =
            (temperature[row + YOKE_PREVIOUS(x)] - here) + (temperature[row + YOKE_NEXT(x)] - here);
        const float across = (temperature[YOKE_PREVIOUS(y) * columns + x] - here) +
                             (temperature[YOKE_NEXT(y) * columns + x] - here);
        next[row + x] = here + (rates.power * power[row + x] + rates.x * along + rates.y * across +
                                rates.ambient * (HOTSPOT_AMBIENT - here));
    }
}
