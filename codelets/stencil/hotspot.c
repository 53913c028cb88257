#include "yoke/hotspot.h"

#include "hotspot_rates.h"
#include "support/error.h"

extern struct yoke_kernel yoke_hotspot_step;

/* Rodinia's chip, in SI units. */
#define SIDE 0.016
#define THICKNESS 0.0005
#define CONDUCTIVITY 100.0
#define SPECIFIC_HEAT 1.75e6
#define MOST_POWER_DENSITY 3e6
#define RODINIA_STEP (0.001 * 0.5 * THICKNESS * SPECIFIC_HEAT / MOST_POWER_DENSITY)

/* One cell's heat capacity, and its conductances to its neighbours and to the air. */
struct cell {
    double capacity, x, y, ambient;
};

static struct cell cell_of(int rows, int columns)
{
    const double height = SIDE / rows, width = SIDE / columns;
    return (struct cell){.capacity = 0.5 * SPECIFIC_HEAT * THICKNESS * width * height,
                         .x = 2 * CONDUCTIVITY * THICKNESS * height / width,
                         .y = 2 * CONDUCTIVITY * THICKNESS * width / height,
                         .ambient = CONDUCTIVITY * height * width / THICKNESS};
}

double yoke_hotspot_step_seconds(int rows, int columns)
{
    const struct cell cell = cell_of(rows, columns);
    const double stable = cell.capacity / (2 * cell.x + 2 * cell.y + cell.ambient);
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

void yoke_hotspot_generate(int rows, int columns, float *temperature, float *power)
{
    const double most = MOST_POWER_DENSITY * (SIDE / rows) * (SIDE / columns);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            *temperature++ = HOTSPOT_AMBIENT;
            *power++ = (float)(most * load_at((x + 0.5) / columns, (y + 0.5) / rows));
        }
}

yoke_status yoke_hotspot_prepare(void)
{
    return yoke_kernel_prepare(&yoke_hotspot_step);
}

static bool holds_grid(starpu_data_handle_t field, const struct yoke_hotspot *chip)
{
    return field && starpu_data_get_size(field) ==
                        sizeof(float) * (size_t)chip->rows * (size_t)chip->columns;
}

yoke_status yoke_hotspot_advance(struct yoke_hotspot *chip, long steps)
{
    if (chip->rows < 1 || chip->rows > YOKE_HOTSPOT_MAX_SIDE || chip->columns < 1 ||
        chip->columns > YOKE_HOTSPOT_MAX_SIDE)
        return yoke_fail(YOKE_INVALID, "hotspot: a side has from 1 to %d cells",
                         YOKE_HOTSPOT_MAX_SIDE);
    if (!holds_grid(chip->power, chip) || !holds_grid(chip->temperature, chip) ||
        !holds_grid(chip->spare, chip))
        return yoke_fail(YOKE_INVALID, "hotspot: each field must hold %d x %d floats", chip->rows,
                         chip->columns);

    const struct cell cell = cell_of(chip->rows, chip->columns);
    const double scale = yoke_hotspot_step_seconds(chip->rows, chip->columns) / cell.capacity;
    const struct hotspot_rates rates = {(float)scale, (float)(scale * cell.x),
                                        (float)(scale * cell.y), (float)(scale * cell.ambient)};
    for (long step = 0; step < steps; step++) {
        starpu_data_handle_t next = chip->spare;
        YOKE_TRY(yoke_task_insert(&yoke_hotspot_step, YOKE_RANGE(chip->columns, chip->rows),
                                  STARPU_R, chip->temperature, STARPU_R, chip->power, STARPU_W,
                                  next, YOKE_ARG(rates), YOKE_ARG(chip->columns), 0));
        chip->spare = chip->temperature;
        chip->temperature = next;
    }
    return YOKE_OK;
}
