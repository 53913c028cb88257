/* yoke fdtd: a cavity mode in a conducting box, checked against its exact form. */

#include "formats/grid.h"
#include "formats/output_file.h"
#include "stencil_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/fdtd.h>

static struct {
    const char *cells, *mode, *probe, *series, *image;
    long steps, slice;
} given = {.cells = "25x20x15", .mode = "1,1,0", .steps = 1000, .slice = -1};

static const struct app_option options[] = {
    {"cells", "XxYxZ", "cells along each side (default: 25x20x15)", .text = &given.cells},
    {"steps", "K", "time steps (default: 1000)", .number = &given.steps, .most = 1000000000000},
    {"mode", "M,N,P", "half waves along each side (default: 1,1,0)", .text = &given.mode},
    {"series", "F", "write E at the probe after each step, as CSV", .text = &given.series},
    {"probe", "X,Y,Z", "the probe's cell, from 0 (default: where E is strongest)",
     .text = &given.probe},
    {"image", "F", "draw a slice of E's strongest component as a PNG", .text = &given.image},
    {"slice", "Z", "that slice, from 0 (default: where E is strongest)", .number = &given.slice,
     .most = YOKE_MAX_STENCIL_SIDE},
    {0}};

struct simulation {
    struct yoke_fdtd box;
    int mode[3];
    size_t count;
    bool has_fields; /* Not on a simulated machine. */
    double *e[3], *h[3], *series[3];
    int component; /* The strongest, and where it is so at the start. */
    int peak[3];
    double first_sample[3];
};

static void read_problem(struct simulation *run)
{
    const int *cells = run->box.cells;
    read_numbers("cells", given.cells, "25x20x15", 3, 3, run->box.cells);
    read_numbers("mode", given.mode, "1,1,0", 3, 3, run->mode);
    if (given.probe)
        read_numbers("probe", given.probe, "12,10,7", 3, 3, run->box.probe);
    if (given.probe && !given.series)
        fail(EXIT_USAGE, "--probe needs --series, the file to write");
    if (given.slice >= 0 && !given.image)
        fail(EXIT_USAGE, "--slice needs --image, the file to write");
    if (given.series && given.steps > YOKE_MAX_CELLS)
        fail(EXIT_USAGE, "--series holds %d steps at most", YOKE_MAX_CELLS);
    const double count = (double)cells[0] * cells[1] * cells[2];
    if (!count)
        fail(EXIT_USAGE, "--cells needs one cell at least along each side");
    if (given.slice >= cells[2])
        fail(EXIT_USAGE, "--slice goes from 0 to %d, not %ld", cells[2] - 1, given.slice);
    if (given.image && (cells[0] > GRID_LONGEST_DRAWN_SIDE || cells[1] > GRID_LONGEST_DRAWN_SIDE))
        fail(EXIT_USAGE, "--image draws %d cells a side at most", GRID_LONGEST_DRAWN_SIDE);
    require_grid(count, 6 * sizeof(double));
    require_memory("the series", given.series ? 3.0 * sizeof(double) * (double)given.steps : 0);
    check_output_paths("series", given.series, "image", given.image);
    run->count = (size_t)count;
}

static void find_peak(struct simulation *run)
{
    size_t peak = 0;
    for (int component = 0; component < 3; component++)
        for (size_t i = 0; i < run->count; i++)
            if (fabs(run->e[component][i]) > fabs(run->e[run->component][peak]))
                run->component = component, peak = i;
    for (int axis = 0; axis < 3; peak /= (size_t)run->box.cells[axis++])
        run->peak[axis] = (int)(peak % (size_t)run->box.cells[axis]);
}

static void share_fields(struct simulation *run)
{
    const size_t samples = (size_t)(given.steps ? given.steps : 1);
    for (int i = 0; i < 3; i++) {
        run->e[i] = run->has_fields ? allocate(run->count * sizeof(double)) : nullptr;
        run->h[i] = run->has_fields ? allocate(run->count * sizeof(double)) : nullptr;
        run->box.e[i] = share_array(run->e[i], run->count, sizeof(double));
        run->box.h[i] = share_array(run->h[i], run->count, sizeof(double));
        run->series[i] = given.series ? allocate(samples * sizeof(double)) : nullptr;
        run->box.series[i] =
            given.series ? share_array(run->series[i], samples, sizeof(double)) : nullptr;
    }
}

/* The stencil comes first, so that a box too large is refused before it is filled. */
static struct yoke_stencil *set_up(struct simulation *run)
{
    const struct yoke_stencil_options placement = read_stencil_options();
    struct yoke_stencil *stencil;
    start_runtime();
    share_fields(run);
    must(yoke_fdtd_create(&run->box, &placement, &stencil));
    if (!run->has_fields)
        return stencil;
    must(yoke_fdtd_mode_fill(run->box.cells, run->mode, run->e));
    find_peak(run);
    if (given.series && !given.probe) {
        memcpy(run->box.probe, run->peak, sizeof run->peak);
        must(yoke_stencil_set(stencil, (struct yoke_stencil_argument){"probe", nullptr, run->peak,
                                                                      sizeof run->peak}));
    }
    const int *cells = run->box.cells, *probe = run->box.probe;
    for (int i = 0; i < 3; i++) {
        memset(run->h[i], 0, run->count * sizeof(double));
        run->first_sample[i] = run->e[i][(probe[2] * cells[1] + probe[1]) * cells[0] + probe[0]];
    }
    return stencil;
}

static bool write_series(FILE *stream, const void *content)
{
    const struct simulation *run = content;
    const double step_seconds = yoke_fdtd_step_seconds(run->box.cells);
    bool written = fputs("step,seconds,ex,ey,ez\n", stream) >= 0;
    for (long step = 0; written && step <= given.steps; step++) {
        double e[3];
        for (int i = 0; i < 3; i++)
            e[i] = 0.0 + (step ? run->series[i][step - 1] : run->first_sample[i]);
        written = fprintf(stream, "%ld,%.17g,%.17g,%.17g,%.17g\n", step,
                          (double)step * step_seconds, e[0], e[1], e[2]) > 0;
    }
    return written;
}

static void draw_slice(const struct simulation *run)
{
    const struct grid slice = grid_allocate(run->box.cells[0], run->box.cells[1], 1);
    const double *values =
        run->e[run->component] +
        grid_cells(slice) * (size_t)(given.slice < 0 ? run->peak[2] : given.slice);
    for (size_t i = 0; i < grid_cells(slice); i++)
        slice.values[i] = (float)values[i];
    grid_draw(given.image, slice, GRID_SIGNED);
    free(slice.values);
}

static void give_fields(struct simulation *run, json_t *result)
{
    double error;
    must(yoke_fdtd_mode_error(run->box.cells, run->mode, given.steps, run->e, &error));
    if (!isfinite(error))
        fail(EXIT_MATHEMATICS, "the fields grew past the range of a double");
    if (given.series)
        write_output(given.series, write_series, run);
    if (given.image)
        draw_slice(run);
    json_object_update_new(result, json_pack("{sf sf}", "frequency",
                                             yoke_fdtd_mode_frequency(run->box.cells, run->mode),
                                             "max_error", error));
}

static void run(void)
{
    struct simulation run = {.has_fields = !yoke_is_simulated()};
    read_problem(&run);
    json_t *result = run_stencil(set_up(&run), (double)run.count, given.steps);
    for (int i = 0; i < 3; i++) {
        starpu_data_unregister(run.box.e[i]);
        starpu_data_unregister_no_coherency(run.box.h[i]);
        if (given.series)
            starpu_data_unregister(run.box.series[i]);
    }
    must(yoke_shutdown());

    json_object_set_new(result, "step_seconds", json_real(yoke_fdtd_step_seconds(run.box.cells)));
    if (run.has_fields)
        give_fields(&run, result);
    for (int i = 0; i < 3; i++) {
        free(run.e[i]);
        free(run.h[i]);
        free(run.series[i]);
    }
    print_result(result);
}

const struct app fdtd_app = {"fdtd",
                             "Simulate a radio wave in a conducting box (Yee's method).",
                             {options, stencil_option_table},
                             .run = run};
