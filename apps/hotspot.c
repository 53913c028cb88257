/* yoke hotspot: the heat in a chip, from Rodinia's files or a generated floor plan. */

#include "formats/grid.h"
#include "formats/output_file.h"
#include "stencil_run.h"

#include <math.h>
#include <stdlib.h>
#include <yoke/hotspot.h>

enum { DEFAULT_SIDE = 512, LONGEST_SIDE = 1000000 };

static struct {
    long side, layers, steps;
    const char *temperature, *power, *out, *image;
} given = {.layers = 1, .steps = 1000};

static const struct app_option options[] = {
    {"size", "N", "cells along a side (default: as the files have, or 512)", .number = &given.side,
     .least = 1, .most = LONGEST_SIDE},
    {"layers", "L", "layers of cells, as in Hotspot3D (default: 1)", .number = &given.layers,
     .least = 1, .most = LONGEST_SIDE},
    {"steps", "K", "time steps (default: 1000)", .number = &given.steps, .most = 1000000000000},
    {"temp", "F", "starting temperatures: one a line, or an earlier --out",
     .text = &given.temperature},
    {"power", "F", "each cell's power in watts, in the same form", .text = &given.power},
    {"out", "F", "write the final temperatures, as index<TAB>value", .text = &given.out},
    {"image", "F", "draw the hottest layer as a PNG heat map", .text = &given.image},
    {0}};

static struct grid blank_grid(int side, int layers)
{
    return yoke_is_simulated() ? (struct grid){side, side, layers, nullptr}
                               : grid_allocate(side, side, layers);
}

/* Reads the files, or leaves the grids to be generated. */
static void load_chip(struct grid *temperature, struct grid *power)
{
    if (!given.temperature != !given.power)
        fail(EXIT_USAGE, "--temp and --power go together");
    const int side = given.side || given.temperature ? (int)given.side : DEFAULT_SIDE,
              layers = (int)given.layers;
    require_grid((double)side * side * layers, 2 * sizeof(float));
    *temperature = given.temperature ? grid_read(given.temperature, side, layers, YOKE_MAX_CELLS)
                                     : blank_grid(side, layers);
    *power = given.power ? grid_read(given.power, temperature->rows, layers, YOKE_MAX_CELLS)
                         : blank_grid(side, layers);
}

/* The stencil comes first, so that a chip too large is refused before it is generated. */
static json_t *simulate(struct grid temperature, struct grid power,
                        const struct yoke_stencil_options *placement)
{
    start_runtime();
    const size_t cells = grid_cells(power);
    const struct yoke_hotspot chip = {power.columns, power.rows, power.layers,
                                      share_array(temperature.values, cells, sizeof(float)),
                                      share_array(power.values, cells, sizeof(float))};
    struct yoke_stencil *stencil;
    must(yoke_hotspot_create(&chip, placement, &stencil));
    if (!given.temperature && !yoke_is_simulated())
        yoke_hotspot_generate(&chip, temperature.values, power.values);
    json_t *result = run_stencil(stencil, (double)cells, given.steps);
    starpu_data_unregister(chip.temperature);
    starpu_data_unregister_no_coherency(chip.power);
    must(yoke_shutdown());
    json_object_set_new(result, "step_seconds", json_real(yoke_hotspot_step_seconds(&chip)));
    return result;
}

static void give_temperatures(struct grid temperature, json_t *result)
{
    const struct grid_summary summary = grid_summarize(temperature);
    if (!isfinite(summary.mean))
        fail(EXIT_MATHEMATICS, "the temperatures grew past the range of a float");
    if (given.out)
        grid_write(given.out, temperature);
    if (given.image)
        grid_draw(given.image, temperature, GRID_HEAT);
    json_object_update_new(result, json_pack("{sf sf sf}", "min", summary.least, "max",
                                             summary.most, "mean", summary.mean));
}

static void run(void)
{
    check_output_paths("out", given.out, "image", given.image);
    const struct yoke_stencil_options placement = read_stencil_options();
    struct grid temperature, power;
    load_chip(&temperature, &power);
    json_t *result = simulate(temperature, power, &placement);
    free(power.values);
    json_object_update_new(result,
                           json_pack("{si si}", "size", power.rows, "layers", power.layers));
    if (!yoke_is_simulated())
        give_temperatures(temperature, result);
    free(temperature.values);
    print_result(result);
}

const struct app hotspot_app = {"hotspot",
                                "Simulate the heat in a chip (Rodinia's Hotspot).",
                                {options, stencil_option_table},
                                .run = run};
