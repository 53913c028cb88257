/** @file
 * Hotspot and Hotspot3D, Rodinia's models of the heat in a 16 mm square chip.
 */
#ifndef YOKE_HOTSPOT_H
#define YOKE_HOTSPOT_H

#include <yoke/stencil.h>

YOKE_PUBLIC_BEGIN

/** A chip's fields are StarPU vectors of floats. Columns vary fastest, and layers slowest. */
struct yoke_hotspot {
    int columns, rows, layers;
    starpu_data_handle_t temperature, power;
};

/** The time that one step stands for, in seconds. It is Rodinia's, or where that would be
 * unstable (above 1385 cells a side, or in thousands of layers) nine tenths of the longest stable
 * one. */
double yoke_hotspot_step_seconds(const struct yoke_hotspot *chip);

/** Fills two arrays with a made-up chip: eight unevenly loaded cores around a cache, at the
 * temperature of the air. Every other layer is turned a quarter round. */
void yoke_hotspot_generate(const struct yoke_hotspot *chip, float *temperature, float *power);

/** Makes the chip's stencil, as yoke_stencil_create() does. */
yoke_status yoke_hotspot_create(const struct yoke_hotspot *chip,
                                const struct yoke_stencil_options *options,
                                struct yoke_stencil **stencil);

YOKE_PUBLIC_END
#endif
