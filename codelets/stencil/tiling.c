#include "tiling.h"

#include "support/error.h"

#include <math.h>

#define REFUSE YOKE_REFUSE_STENCIL

bool yoke_is_swept(const struct yoke_job_site *site, const struct yoke_tiling *tiling, int axis)
{
    return tiling->form == YOKE_FORM_CACHE && axis == yoke_rings_shape_of(site).sweep;
}

static yoke_status check_tile(const struct yoke_job_site *site, struct yoke_tiling *tiling)
{
    const struct yoke_recipe *recipe = site->recipe;
    if (!tiling->depth || tiling->form == YOKE_FORM_AUTO)
        return REFUSE("a tile needs a form and a depth");
    double teams = 1;
    for (int axis = 0; axis < 3; axis++) {
        int *extent = &tiling->tile[axis], *patch = &tiling->patch[axis];
        *extent = MIN(*extent ? *extent : 1, site->size[axis]);
        *patch = *patch && tiling->form != YOKE_FORM_CACHE ? *patch : 1;
        if (*extent < 1 || *patch < 1 || *extent % *patch)
            return REFUSE("along %c, a patch of %d does not divide a tile of %d", "xyz"[axis],
                          *patch, *extent);
        teams *= yoke_count_tiles(site, axis, *extent, tiling->depth);
        if (!teams)
            return REFUSE("along %c, a tile of %d is all halo at a depth of %d", "xyz"[axis],
                          *extent, tiling->depth);
    }
    if (tiling->form == YOKE_FORM_RESIDENT && teams > site->device->teams.units)
        return REFUSE("%s holds %d resident tiles, not %.0f", site->device->name,
                      site->device->teams.units, teams);
    return YOKE_OK;
}

yoke_status yoke_plan_choose(const struct yoke_job_site *site, struct yoke_tiling wanted,
                             struct yoke_plan *plan)
{
    const struct yoke_recipe *recipe = site->recipe;
    *plan = (struct yoke_plan){wanted, INFINITY};
    if (wanted.form != YOKE_FORM_PLAIN && site->most_depth) {
        if (wanted.form == YOKE_FORM_RESIDENT && !yoke_may_reside(site))
            return REFUSE(
                "the resident form is for a whole grid on a CUDA device, with no YOKE_TOTAL");
        if (wanted.tile[0])
            return check_tile(site, &plan->tiling);
        const bool in_registers =
            wanted.form ? wanted.form != YOKE_FORM_CACHE : site->device->accelerator;
        *plan = in_registers ? yoke_plan_registers(site, wanted.form) : yoke_plan_cache(site);
        if (isfinite(plan->step_seconds))
            return YOKE_OK;
        if (wanted.form || wanted.depth > 1)
            return REFUSE("no tile of that form and depth fits %s", site->device->name);
    }
    plan->tiling = YOKE_PLAIN_TILING;
    return YOKE_OK;
}

void yoke_lay_tiles(const struct yoke_job_site *site, const struct yoke_tiling *tiling, int axis,
                    struct yoke_pass_axis *along)
{
    const struct yoke_recipe *recipe = site->recipe;
    const int halo = yoke_halo(recipe, axis, tiling->depth);
    along->extent = tiling->tile[axis];
    along->back = tiling->depth * recipe->back[axis];
    if (yoke_recipe_wraps(recipe, axis) && !yoke_is_split(site, axis)) {
        /* A tile wraps around itself if it is the whole axis, but a sweep cannot. */
        const bool spans = yoke_spans(site, axis, along->extent);
        along->extent += spans && yoke_is_swept(site, tiling, axis) ? halo : 0;
        if (!spans || yoke_is_swept(site, tiling, axis)) {
            along->low -= along->back;
            along->high += halo - along->back;
        }
    }
    along->start = MAX(along->begin - along->back, along->low);
    along->stride = MAX(along->extent - halo, 1);
    const int end = MIN(along->end + halo - along->back, along->high);
    along->tiles = 1 + howmany(MAX(end - along->start - along->extent, 0), along->stride);
}
