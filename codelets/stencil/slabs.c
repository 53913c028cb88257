#include "slabs.h"

#include "support/error.h"
#include "support/util.h"

#include <math.h>
#include <string.h>

#define REFUSE YOKE_REFUSE_STENCIL

/* Enough to make up for loading the whole grid. */
enum { RESIDENT_STEPS = 256 };

/* On a thin slab cores reach about half of their modelled speed, and less on a busy host. Too small
 * a share costs a GPU beside them little, while too large a one holds it up. */
#define TRUST_IN_CORES 0.3

static int rim_for(const struct yoke_recipe *recipe, int axis, int depth)
{
    return MAX(depth * MAX(recipe->back[axis], recipe->ahead[axis]), 1);
}

static yoke_status open_sites(const struct yoke_recipe *recipe,
                              const struct yoke_stencil_options *options, struct yoke_slabs *slabs)
{
    const int depth = options->tiling.depth;
    /* YOKE_CHECK looks at what each launch does, and in the plain form that is one stage. */
    const int most = yoke_machine.options.check ? 0 : yoke_recipe_most_depth(recipe);
    if (depth < 0 || depth > YOKE_MAX_DEPTH || (unsigned)options->tiling.form > YOKE_FORM_RESIDENT)
        return REFUSE("its tiling needs a known form, and a depth of %d at most", YOKE_MAX_DEPTH);
    if (options->slab_count < 0 || options->slab_count > YOKE_MAX_SLABS)
        return REFUSE("it may have %d slabs at most", YOKE_MAX_SLABS);
    slabs->is_pinned = options->slab_count && !options->unpinned;
    slabs->count = MAX(options->slab_count, 1);
    slabs->split_axis = slabs->count == 1 ? 0 : recipe->size[2] > 1 ? 2 : 1;
    for (int slab = 0; slab < slabs->count; slab++) {
        struct yoke_job_site *site = &slabs->sites[slab];
        *site = (struct yoke_job_site){.recipe = recipe,
                                       .split_axis = slabs->split_axis,
                                       .least_depth = MIN(MAX(depth, 1), most),
                                       .most_depth = depth ? MIN(depth, most) : most};
        memcpy(site->size, recipe->size, sizeof site->size);
        YOKE_TRY(yoke_machine_find_device(
            options->slab_count ? &options->slabs[slab].device : nullptr, &site->device));
    }
    return YOKE_OK;
}

/* A device's modelled speed on the whole grid, shared among the slabs that it has. */
static double speed_of(const struct yoke_slabs *slabs, int slab)
{
    struct yoke_job_site site = slabs->sites[slab];
    memcpy(site.size, site.recipe->size, sizeof site.size);
    site.split_axis = 0;
    site.least_depth = 1;
    site.most_depth = MAX(site.most_depth, 1);
    const double seconds =
        (site.device->accelerator ? yoke_plan_registers(&site, YOKE_FORM_REGISTERS)
                                  : yoke_plan_cache(&site))
            .step_seconds;
    int sharers = 0;
    for (int other = 0; other < slabs->count; other++)
        sharers += slabs->sites[other].device == site.device;
    return (isfinite(seconds) ? 1 / seconds : 1) * (site.device->accelerator ? 1 : TRUST_IN_CORES) /
           sharers;
}

/* Gives each slab its weight's share of the rows, and at least `least`. */
static void deal_rows(struct yoke_slabs *slabs, const double *weights, int rows, int least)
{
    double total = 0, wanting = 0, so_far = 0;
    for (int slab = 0; slab < slabs->count; slab++)
        total += weights[slab];
    double wants[YOKE_MAX_SLABS];
    for (int slab = 0; slab < slabs->count; slab++)
        wanting += wants[slab] = MAX(rows * (weights[slab] / total) - least, 1e-9);
    const int spare = rows - slabs->count * least;
    for (int slab = 0, dealt = 0; slab < slabs->count; slab++) {
        so_far += wants[slab];
        const int end = slab + 1 == slabs->count ? spare : (int)(spare * (so_far / wanting) + 0.5);
        slabs->sites[slab].size[slabs->split_axis] = least + end - dealt;
        dealt = end;
    }
}

static yoke_status weigh_slabs(const struct yoke_recipe *recipe,
                               const struct yoke_stencil_options *options,
                               const struct yoke_slabs *slabs, double *weights)
{
    int given = 0;
    for (int slab = 0; slab < slabs->count; slab++) {
        weights[slab] = options->slabs[slab].weight;
        given += weights[slab] != 0;
    }
    for (int slab = 0; slab < slabs->count; slab++) {
        weights[slab] = given ? weights[slab] : speed_of(slabs, slab);
        if (!(weights[slab] > 0 && weights[slab] < 1e300))
            return REFUSE("the slabs' weights must be all positive, or all zero");
    }
    return YOKE_OK;
}

/* Finds the depth that all the devices can take, and sizes the slabs by their speeds at it. */
static yoke_status split(const struct yoke_recipe *recipe,
                         const struct yoke_stencil_options *options, struct yoke_slabs *slabs)
{
    const int axis = slabs->split_axis, rows = recipe->size[axis];
    for (int i = 0; i < recipe->fields.count; i++)
        if (starpu_data_get_home_node(recipe->fields.of[i].data) != STARPU_MAIN_RAM)
            return REFUSE("to be split, field '%s' must be registered in main memory",
                          recipe->fields.of[i].parameter->name);
    double weights[YOKE_MAX_SLABS];
    YOKE_TRY(weigh_slabs(recipe, options, slabs, weights));

    int depth = slabs->sites[0].most_depth;
    const int least_depth = slabs->sites[0].least_depth;
    while (depth > least_depth && 3 * rim_for(recipe, axis, depth) * slabs->count > rows)
        depth--;
    const int least_rows = 3 * rim_for(recipe, axis, MAX(depth, 1));
    if (least_rows * slabs->count > rows)
        return REFUSE("%d slabs need %d cells along %c, and the grid has %d", slabs->count,
                      least_rows * slabs->count, "xyz"[axis], rows);
    deal_rows(slabs, weights, rows, least_rows);
    for (int slab = 0; slab < slabs->count && depth > least_depth; slab++) {
        struct yoke_plan plan;
        slabs->sites[slab].most_depth = depth;
        YOKE_TRY(yoke_plan_choose(&slabs->sites[slab], options->tiling, &plan));
        depth = plan.tiling.depth;
    }
    for (int slab = 0; slab < slabs->count; slab++)
        slabs->sites[slab].least_depth = slabs->sites[slab].most_depth = depth;
    YOKE_TRY(weigh_slabs(recipe, options, slabs, weights));
    deal_rows(slabs, weights, rows, 3 * rim_for(recipe, axis, MAX(depth, 1)));
    return YOKE_OK;
}

static void add_piece(struct yoke_slabs *slabs, const struct yoke_recipe *recipe, int slab,
                      bool is_rim, int rows)
{
    const int index = slabs->piece_count++, split_axis = slabs->split_axis;
    struct yoke_piece *piece = &slabs->pieces[index];
    *piece = (struct yoke_piece){.slab = slab, .is_rim = is_rim};
    for (int axis = 0; axis < 3; axis++) {
        const int size = recipe->size[axis];
        piece->axes[axis] = (struct yoke_pass_axis){.size = size, .end = size, .high = size};
    }
    piece->axes[split_axis].begin = index ? piece[-1].axes[split_axis].end : 0;
    piece->axes[split_axis].end = piece->axes[split_axis].begin + rows;
}

static void cut_pieces(const struct yoke_recipe *recipe, struct yoke_slabs *slabs)
{
    const int axis = slabs->split_axis, rim = rim_for(recipe, axis, slabs->depth);
    const bool is_ring = axis && yoke_recipe_wraps(recipe, axis);
    for (int slab = 0; slab < slabs->count; slab++) {
        const bool low = is_ring || slab > 0, high = is_ring || slab + 1 < slabs->count;
        if (low)
            add_piece(slabs, recipe, slab, true, rim);
        add_piece(slabs, recipe, slab, false, slabs->sites[slab].size[axis] - (low + high) * rim);
        if (high)
            add_piece(slabs, recipe, slab, true, rim);
    }
    const int last = slabs->piece_count - 1;
    for (int i = 0; i <= last; i++) {
        struct yoke_piece *piece = &slabs->pieces[i];
        piece->before = i > 0 ? i - 1 : is_ring ? last : i;
        piece->after = i < last ? i + 1 : is_ring ? 0 : i;
        const struct yoke_pass_axis *before = &slabs->pieces[piece->before].axes[axis];
        const struct yoke_pass_axis *after = &slabs->pieces[piece->after].axes[axis];
        struct yoke_pass_axis *own = &piece->axes[axis];
        own->low = own->begin - (before == own ? 0 : before->end - before->begin);
        own->high = own->end + (after == own ? 0 : after->end - after->begin);
        const struct yoke_tiling *tiling = &slabs->tilings[piece->slab];
        for (int along = 0; tiling->form != YOKE_FORM_PLAIN && along < 3; along++)
            yoke_lay_tiles(&slabs->sites[piece->slab], tiling, along, &piece->axes[along]);
    }
}

static double bytes_of(const struct yoke_items *items)
{
    double bytes = 0;
    for (int i = 0; i < items->count; i++)
        bytes += (double)starpu_data_get_size(items->of[i].data);
    return bytes;
}

static yoke_status check_buffers(const struct yoke_recipe *recipe, const struct yoke_slabs *slabs)
{
    int count = (slabs->split_axis ? 3 : 1) * recipe->fields.count + recipe->written_count +
                recipe->tables.count;
    for (int i = 0; i < recipe->reductions.count; i++)
        count += recipe->reductions.of[i].readers ? 2 : 1;
    return count < YOKE_MAX_BUFFERS ? YOKE_OK
                                    : REFUSE("a launch would take %d buffers, and may take %d; "
                                             "fields can be joined in a struct",
                                             count, YOKE_MAX_BUFFERS - 1);
}

static yoke_status check_memory(const struct yoke_recipe *recipe, const struct yoke_slabs *slabs,
                                const struct yoke_device *device)
{
    double cells = 0, largest = 0;
    for (const struct yoke_piece *piece = slabs->pieces; piece < slabs->pieces + slabs->piece_count;
         piece++) {
        const bool is_own = slabs->sites[piece->slab].device == device;
        if (is_own || slabs->sites[slabs->pieces[piece->before].slab].device == device ||
            slabs->sites[slabs->pieces[piece->after].slab].device == device)
            cells += yoke_piece_cells(piece);
        for (int i = 0; is_own && i < recipe->fields.count; i++)
            largest = MAX(largest,
                          (double)yoke_piece_cells(piece) * recipe->fields.of[i].parameter->size);
    }
    const double needed = cells * (recipe->bytes + recipe->written_bytes) +
                          bytes_of(&recipe->tables) + bytes_of(&recipe->reductions);
    const bool too_many = needed > (double)device->memory;
    if (!too_many && largest <= (double)device->largest_buffer)
        return YOKE_OK;
    return yoke_fail(YOKE_NO_MEMORY, "stencil %s: %s %.1f MiB of memory, and %s allows %.1f MiB",
                     recipe->bodies[0]->name,
                     too_many ? "its data and second buffers need" : "one field needs",
                     (too_many ? needed : largest) / 0x1p20, device->name,
                     (double)(too_many ? device->memory : device->largest_buffer) / 0x1p20);
}

yoke_status yoke_slabs_plan(const struct yoke_recipe *recipe,
                            const struct yoke_stencil_options *options, struct yoke_slabs *slabs)
{
    YOKE_TRY(open_sites(recipe, options, slabs));
    YOKE_TRY(check_buffers(recipe, slabs));
    if (slabs->split_axis)
        YOKE_TRY(split(recipe, options, slabs));
    int plain = 0;
    for (int slab = 0; slab < slabs->count; slab++) {
        struct yoke_tiling wanted = options->tiling;
        wanted.depth = MIN(wanted.depth, slabs->sites[slab].most_depth);
        struct yoke_plan plan;
        YOKE_TRY(yoke_plan_choose(&slabs->sites[slab], wanted, &plan));
        slabs->tilings[slab] = plan.tiling;
        plain += plan.tiling.form == YOKE_FORM_PLAIN;
    }
    /* The plain form swaps buffers at each stage, so it cannot work beside another. */
    for (int slab = 0; plain && slab < slabs->count; slab++)
        slabs->tilings[slab] = YOKE_PLAIN_TILING;
    slabs->depth = slabs->tilings[0].depth;
    slabs->pass_steps = slabs->tilings[0].form == YOKE_FORM_RESIDENT
                            ? roundup(RESIDENT_STEPS, slabs->depth)
                            : slabs->depth;
    cut_pieces(recipe, slabs);
    for (int slab = 0; slab < slabs->count; slab++)
        YOKE_TRY(check_memory(recipe, slabs, slabs->sites[slab].device));
    return YOKE_OK;
}
