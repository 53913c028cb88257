/* Maxwell's equations on Yee's grid, in a box with conducting walls. The high walls lie just beyond
 * the grid, as faces fixed at 0. The low ones clamp, which leaves no curl along them, so E stays 0.
 */

#include "fdtd_rates.h"

YOKE_STAGE(yoke_fdtd_magnetic, YOKE_FORWARD(3, 1), YOKE_FIELD_IN(double, ex),
           YOKE_FIELD_IN(double, ey), YOKE_FIELD_IN(double, ez), YOKE_CELL_INOUT(double, hx),
           YOKE_CELL_INOUT(double, hy), YOKE_CELL_INOUT(double, hz),
           YOKE_VALUE(struct fdtd_rates, magnetic), YOKE_COST(18 * nx * ny * nz, 72 * nx * ny * nz))
{
    YOKE_NEW(hx) = hx - magnetic.y * (YOKE_NEAR(ez, 0, 1, 0) - ez) +
                   magnetic.z * (YOKE_NEAR(ey, 0, 0, 1) - ey);
    YOKE_NEW(hy) = hy - magnetic.z * (YOKE_NEAR(ex, 0, 0, 1) - ex) +
                   magnetic.x * (YOKE_NEAR(ez, 1, 0, 0) - ez);
    YOKE_NEW(hz) = hz - magnetic.x * (YOKE_NEAR(ey, 1, 0, 0) - ey) +
                   magnetic.y * (YOKE_NEAR(ex, 0, 1, 0) - ex);
}

YOKE_STAGE(yoke_fdtd_electric, YOKE_BACKWARD(3, 1), YOKE_FIELD_IN(double, hx),
           YOKE_FIELD_IN(double, hy), YOKE_FIELD_IN(double, hz), YOKE_CELL_INOUT(double, ex),
           YOKE_CELL_INOUT(double, ey), YOKE_CELL_INOUT(double, ez),
           YOKE_VALUE(struct fdtd_rates, electric), YOKE_COST(18 * nx * ny * nz, 72 * nx * ny * nz))
{
    YOKE_NEW(ex) = ex + electric.y * (hz - YOKE_NEAR(hz, 0, -1, 0)) -
                   electric.z * (hy - YOKE_NEAR(hy, 0, 0, -1));
    YOKE_NEW(ey) = ey + electric.z * (hx - YOKE_NEAR(hx, 0, 0, -1)) -
                   electric.x * (hz - YOKE_NEAR(hz, -1, 0, 0));
    YOKE_NEW(ez) = ez + electric.x * (hy - YOKE_NEAR(hy, -1, 0, 0)) -
                   electric.y * (hx - YOKE_NEAR(hx, 0, -1, 0));
}

/* A sum of one term is how a stage reports one cell at each step. */
YOKE_STAGE(yoke_fdtd_probe, YOKE_CELL_IN(double, ex), YOKE_CELL_IN(double, ey),
           YOKE_CELL_IN(double, ez), YOKE_VALUE(struct fdtd_cell, probe),
           YOKE_SUM(double, series_x), YOKE_SUM(double, series_y), YOKE_SUM(double, series_z),
           YOKE_COST(3 * nx * ny * nz, 0))
{
    YOKE_FOR_3D(x, y, z)
        if ((x == probe.x) & (y == probe.y) & (z == probe.z)) {
            YOKE_REDUCE(series_x, ex);
            YOKE_REDUCE(series_y, ey);
            YOKE_REDUCE(series_z, ez);
        }
}
