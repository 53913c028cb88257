#include "yoke/hotspot.h"

#include "hotspot_rates.h"
#include "support/error.h"

extern struct yoke_kernel yoke_hotspot_flat, yoke_hotspot_layered;

/* Rodinia's chip, in SI units. */
#define SIDE 0.016
#define THICKNESS 0.0005
#define CONDUCTIVITY 100.0
#define SPECIFIC_HEAT 1.75e6
#define MOST_POWER_DENSITY 3e6
#define RODINIA_STEP (0.001 * 0.5 * THICKNESS * SPECIFIC_HEAT / MOST_POWER_DENSITY)

/* One cell's heat capacity, and its conductances to its neighbours and to the air. That to the air
 * is also that to the next layer. */
struct cell {
    double capacity, x, y, ambient;
};

static struct cell cell_of(const struct yoke_hotspot *chip)
{
    const double height = SIDE / chip->rows, width = SIDE / chip->columns;
    return (struct cell){.capacity = 0.5 * SPECIFIC_HEAT * THICKNESS * width * height,
                         .x = 2 * CONDUCTIVITY * THICKNESS * height / width,
                         .y = 2 * CONDUCTIVITY * THICKNESS * width / height,
                         .ambient = CONDUCTIVITY * height * width * chip->layers / THICKNESS};
}

double yoke_hotspot_step_seconds(const struct yoke_hotspot *chip)
{
    const struct cell cell = cell_of(chip);
    const double stable =
        cell.capacity / (2 * cell.x + 2 * cell.y + (chip->layers > 1 ? 3 : 1) * cell.ambient);
    return RODINIA_STEP <= stable ? RODINIA_STEP : 0.9 * stable;
}

/* The share of the most power that is spent at a place, whose coordinates run from 0 to 1. */
static double load_at(double x, double y)
{
    static const double cores[2][4] = {{1.0, 0.45, 0.8, 0.3}, {0.35, 0.9, 0.55, 0.7}};
    const double across = 4 * x - (int)(4 * x), from_edge = y < 0.5 ? y : 1 - y;
    if (from_edge > 0.4)
        return 0.2;
    if (across < 0.12 || across > 0.88 || from_edge < 0.06 || from_edge > 0.34)
        return 0.02;
    const bool is_arithmetic_unit = across < 0.55 && from_edge > 0.2;
    return cores[y >= 0.5][(int)(4 * x)] * (is_arithmetic_unit ? 1 : 0.55);
}

void yoke_hotspot_generate(const struct yoke_hotspot *chip, float *temperature, float *power)
{
    const double most = MOST_POWER_DENSITY * (SIDE / chip->rows) * (SIDE / chip->columns);
    for (int layer = 0; layer < chip->layers; layer++)
        for (int row = 0; row < chip->rows; row++)
            for (int column = 0; column < chip->columns; column++) {
                const double x = (column + 0.5) / chip->columns, y = (row + 0.5) / chip->rows;
                *temperature++ = HOTSPOT_AMBIENT;
                *power++ = (float)(most * (layer % 2 ? load_at(y, x) : load_at(x, y)));
            }
}

yoke_status yoke_hotspot_create(const struct yoke_hotspot *chip,
                                const struct yoke_stencil_options *options,
                                struct yoke_stencil **stencil)
{
    if (chip->columns < 1 || chip->rows < 1 || chip->layers < 1)
        return yoke_fail(YOKE_INVALID, "hotspot: a chip needs a column, a row and a layer");
    const struct cell cell = cell_of(chip);
    const double scale = yoke_hotspot_step_seconds(chip) / cell.capacity;
    const struct hotspot_rates rates = {(float)scale, (float)(scale * cell.x),
                                        (float)(scale * cell.y), (float)(scale * cell.ambient)};
    const struct yoke_stencil_spec spec = {
        .stages = {chip->layers > 1 ? &yoke_hotspot_layered : &yoke_hotspot_flat},
        .size = {chip->columns, chip->rows, chip->layers},
        .arguments = {YOKE_DATA("t", chip->temperature), YOKE_DATA("power", chip->power),
                      YOKE_NAMED(rates)}};
    return yoke_stencil_create(&spec, options, stencil);
}
