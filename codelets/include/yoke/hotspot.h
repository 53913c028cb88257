/** @file
 * Hotspot, Rodinia's model of the heat in a 16 mm square chip.
 */
#ifndef YOKE_HOTSPOT_H
#define YOKE_HOTSPOT_H

#include <yoke/yoke.h>

YOKE_PUBLIC_BEGIN

/** The longest side of a grid, so that a cell's index fits an int. */
#define YOKE_HOTSPOT_MAX_SIDE 46340

/** A chip's fields. Each is a StarPU vector of rows·columns floats, row by row. */
struct yoke_hotspot {
    int rows, columns;
    starpu_data_handle_t power;
    starpu_data_handle_t temperature; /**< Now. Each step swaps it with `spare`. */
    starpu_data_handle_t spare;
};

/** The time that one step stands for, in seconds. It is Rodinia's, or where that would be
 * unstable (above 1385 cells a side) nine tenths of the longest stable one. */
double yoke_hotspot_step_seconds(int rows, int columns);

/** Fills two arrays of rows·columns floats with a made-up chip: eight unevenly loaded cores around
 * a cache, at the temperature of the air. */
void yoke_hotspot_generate(int rows, int columns, float *temperature, float *power);

/** Compiles the kernel now, so that the first step does not. */
yoke_status yoke_hotspot_prepare(void);

/** Submits @p steps steps, and does not wait for them. */
yoke_status yoke_hotspot_advance(struct yoke_hotspot *chip, long steps);

YOKE_PUBLIC_END
#endif
