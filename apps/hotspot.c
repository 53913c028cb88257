/* yoke hotspot: the heat in a chip, from Rodinia's files or a generated floor plan. */

#include "app.h"
#include "formats/grid.h"
#include "formats/output_file.h"
#include "progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/hotspot.h>

enum { DEFAULT_SIDE = 512 };

static struct {
    long side, steps;
    const char *temperature, *power, *out, *image;
} given = {.steps = 1000};

static const struct app_option options[] = {
    {"size", "N", "cells along a side (default: as the files have, or 512)", .number = &given.side,
     .least = 1, .most = YOKE_HOTSPOT_MAX_SIDE},
    {"steps", "K", "time steps (default: 1000)", .number = &given.steps, .most = 1000000000000},
    {"temp", "F", "starting temperatures: one a line, row by row, or an earlier --out",
     .text = &given.temperature},
    {"power", "F", "each cell's power in watts, in the same form", .text = &given.power},
    {"out", "F", "write the final temperatures, as index<TAB>value", .text = &given.out},
    {"image", "F", "draw them as a PNG heat map", .text = &given.image},
    {0}};

static void load_chip(struct grid *temperature, struct grid *power)
{
    if (!given.temperature != !given.power)
        fail(EXIT_USAGE, "--temp and --power go together");
    if (given.temperature) {
        *temperature = grid_read(given.temperature, (int)given.side, YOKE_HOTSPOT_MAX_SIDE);
        *power = grid_read(given.power, temperature->side, YOKE_HOTSPOT_MAX_SIDE);
        return;
    }
    const int side = given.side ? (int)given.side : DEFAULT_SIDE;
    require_memory(3.0 * sizeof(float) * side * side);
    *temperature = grid_allocate(side);
    *power = grid_allocate(side);
    yoke_hotspot_generate(side, side, temperature->values, power->values);
}

static starpu_data_handle_t share(struct grid grid)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)grid.values,
                                (uint32_t)grid_cells(grid), sizeof(float));
    return handle;
}

static void advance(void *chip, long steps)
{
    must(yoke_hotspot_advance(chip, steps));
}

/* Leaves the final temperatures in `temperature`. */
static json_t *simulate(struct grid *temperature, struct grid power)
{
    struct grid spare = grid_allocate(power.side);
    start_runtime();
    must(yoke_hotspot_prepare());
    struct yoke_hotspot chip = {power.side, power.side, share(power), share(*temperature),
                                share(spare)};
    json_t *result = begin_result(run_steps(given.steps, advance, &chip));
    starpu_data_unregister(chip.temperature);
    starpu_data_unregister_no_coherency(chip.spare);
    starpu_data_unregister_no_coherency(chip.power);
    must(yoke_shutdown());

    const bool swapped = given.steps % 2;
    free(swapped ? temperature->values : spare.values);
    *temperature = swapped ? spare : *temperature;
    return result;
}

static void run(void)
{
    if (given.out)
        check_output_path(given.out);
    if (given.image)
        check_output_path(given.image);
    if (given.out && given.image && strcmp(given.out, given.image) == 0)
        fail(EXIT_USAGE, "--out and --image name the same file");
    struct grid temperature, power;
    load_chip(&temperature, &power);
    json_t *result = simulate(&temperature, power);
    free(power.values);

    const struct grid_summary summary = grid_summarize(temperature);
    if (!isfinite(summary.mean))
        fail(EXIT_MATHEMATICS, "the temperatures grew past the range of a float");
    if (given.out)
        grid_write(given.out, temperature);
    if (given.image)
        grid_draw(given.image, temperature);
    free(temperature.values);
    json_object_update_new(result,
                           json_pack("{si sI sf sf sf sf}", "size", power.side, "steps",
                                     (json_int_t)given.steps, "step_seconds",
                                     yoke_hotspot_step_seconds(power.side, power.side), "min",
                                     summary.least, "max", summary.most, "mean", summary.mean));
    print_result(result);
}

const struct app hotspot_app = {"hotspot", "Simulate the heat in a chip (Rodinia's Hotspot).",
                                options, run};
