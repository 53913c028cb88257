/** @file
 * Maxwell's equations in a vacuum box of 50 x 40 x 30 mm with conducting walls, by Yee's method.
 */
#ifndef YOKE_FDTD_H
#define YOKE_FDTD_H

#include <yoke/stencil.h>

YOKE_PUBLIC_BEGIN

/** A cell holds E on the three edges that meet at its low corner, and H on its three low faces.
 * Each component is a StarPU vector of doubles, with x fastest. An E that lies in a wall, and an H
 * that crosses one, must start as 0, and stay so. */
struct yoke_fdtd {
    int cells[3];
    starpu_data_handle_t e[3], h[3];
    /** NULL, or three vectors of doubles. E at the cell `probe` after step k, from 0, goes to
     * element k modulo their length. */
    starpu_data_handle_t series[3];
    int probe[3];
};

/** The time that one step stands for, in seconds: the longest that is stable. */
double yoke_fdtd_step_seconds(const int cells[3]);

/** Makes the box's stencil, as yoke_stencil_create() does. A step updates H, and then E. */
yoke_status yoke_fdtd_create(const struct yoke_fdtd *box,
                             const struct yoke_stencil_options *options,
                             struct yoke_stencil **stencil);

/** Fills E with the cavity mode that has so many half waves along each axis, and a height of 1.
 * Two counts at least must be positive, and each less than the cells along its axis. Where two
 * modes have these counts, this is the one with no H along z. H starts as 0. */
yoke_status yoke_fdtd_mode_fill(const int cells[3], const int mode[3], double *const e[3]);

/** The largest difference between @p e and that mode after @p steps steps, as a share of the
 * mode's peak. That came half a step before the start, and is near 1 unless the waves are very
 * short. The mode is the grid's own, so the difference is rounding alone. */
yoke_status yoke_fdtd_mode_error(const int cells[3], const int mode[3], long steps,
                                 double *const e[3], double *error);

/** That mode's frequency on the grid, in hertz. */
double yoke_fdtd_mode_frequency(const int cells[3], const int mode[3]);

YOKE_PUBLIC_END
#endif
