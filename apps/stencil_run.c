#include "stencil_run.h"

#include "progress.h"

static const char *const form_names[] = {
    [YOKE_FORM_AUTO] = "auto",           [YOKE_FORM_PLAIN] = "plain",
    [YOKE_FORM_REGISTERS] = "registers", [YOKE_FORM_CACHE] = "cache",
    [YOKE_FORM_RESIDENT] = "resident",   nullptr};

static struct {
    const char *form, *devices;
    long depth;
} given = {.form = "auto"};

const struct app_option stencil_option_table[] = {
    {"devices", "I,J", "split the grid over these devices, as `yoke info` numbers them",
     .text = &given.devices},
    {"form", "F", "auto, plain (one step a launch), registers, resident or cache",
     .text = &given.form},
    {"depth", "D", "steps in a launch (default: modelled)", .number = &given.depth, .least = 1,
     .most = YOKE_MAX_DEPTH},
    {0}};

struct yoke_stencil_options read_stencil_options(void)
{
    struct yoke_stencil_options options = {.tiling.depth = (int)given.depth};
    options.tiling.form = read_choice("form", given.form, form_names);
    int devices[YOKE_MAX_SLABS];
    if (given.devices)
        options.slab_count =
            read_numbers("devices", given.devices, "0,1", 1, YOKE_MAX_SLABS, devices);
    for (int slab = 0; slab < options.slab_count; slab++)
        options.slabs[slab].device = devices[slab];
    return options;
}

void require_grid(double cells, size_t cell_bytes)
{
    if (!yoke_is_simulated())
        require_memory("the grid", cells * (double)cell_bytes);
    if (cells > YOKE_MAX_CELLS)
        fail(EXIT_USAGE, "a grid has %d cells at most, and this has %.0f", YOKE_MAX_CELLS, cells);
}

static void advance(void *stencil, long steps)
{
    must(yoke_stencil_advance(stencil, steps));
}

json_t *run_stencil(struct yoke_stencil *stencil, double cells, long steps)
{
    if (steps)
        must(yoke_stencil_prepare(stencil));
    const double seconds = run_steps(steps, advance, stencil);
    const struct yoke_tiling tiling = yoke_stencil_tiling(stencil, 0);
    json_t *result = begin_result(seconds);
    json_object_update_new(result,
                           json_pack("{ss si sI sf}", "form", form_names[tiling.form], "depth",
                                     tiling.depth, "steps", (json_int_t)steps, "updates_per_second",
                                     steps ? cells * (double)steps / seconds : 0));
    yoke_stencil_destroy(stencil);
    return result;
}
