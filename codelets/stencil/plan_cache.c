/* Tiles for forms/cache.h. A model of one core prices each candidate. */

#include "support/util.h"
#include "tiling.h"

#include <math.h>

/* In nanoseconds, on a recent x86 server core. */
static const struct {
    double row, flop; /* To start a row of a stage, and for an operation on a vector. */
    double first_cache, own_cache, shared_cache, memory; /* For a cache line from there. */
    double barrier;
} costs = {5, 0.14, 0.3, 0.8, 2.5, 5, 600};

enum {
    LINE = 64,
    FIRST_CACHE_BYTES = 40 << 10,
    SHARED_CACHE_BYTES = 16 << 20,
    /* The rings lie on a thread's stack, which may have only 2 MiB. */
    MOST_RING_BYTES = 1280 << 10,
};

static int along_sweep(const struct yoke_rings_shape *shape, struct yoke_reach reach, int cells)
{
    return shape->sweep < reach.axes ? cells : 0;
}

struct yoke_rings_shape yoke_rings_shape_of(const struct yoke_job_site *site)
{
    const struct yoke_recipe *recipe = site->recipe;
    struct yoke_rings_shape shape = {
        .sweep = site->size[2] >= site->size[1] && site->size[2] > 1 ? 2 : 1, .shift = 1};
    shape.prefetches =
        yoke_cells_in(site->size) * (recipe->bytes + recipe->written_bytes) > SHARED_CACHE_BYTES;
    const int count = recipe->stage_count;
    for (int stage = 0; stage < count; stage++) {
        /* It must find its input ready, and not overwrite what the stage before still needs. */
        const struct yoke_reach own = recipe->reaches[stage],
                                last = recipe->reaches[(stage + count - 1) % count];
        shape.lag += shape.lags[stage] =
            MAX(along_sweep(&shape, own, own.ahead), along_sweep(&shape, last, last.back));
        /* A star reads its farthest plane only at the cell that is about to be overwritten. Only
         * the host's compiler can be told so: OpenCL's would see an overlap, and not vectorise. */
        const bool is_shared = own.box || site->device->backend->worker_type != STARPU_CPU_WORKER;
        shape.shift = MAX(shape.shift, along_sweep(&shape, own, own.back + is_shared));
    }
    return shape;
}

int yoke_ring_planes(const struct yoke_recipe *recipe, const struct yoke_rings_shape *shape,
                     const struct yoke_item *field, int depth)
{
    if (!shape->sweep)
        return 0;
    const int shifts = __builtin_popcount(field->readers & field->writers);
    return depth * (shape->lag + shifts * shape->shift) +
           (field->readers ? recipe->radii[shape->sweep] : 0) + 1;
}

int yoke_ring_row_stride(const struct yoke_recipe *recipe, int width)
{
    return roundup(width + 2 * recipe->radii[0], YOKE_ROW_ALIGNMENT);
}

struct search {
    const struct yoke_job_site *site;
    struct yoke_rings_shape rings;
    struct yoke_tiling tiling;
    int tiles[3];
    double column_bytes; /* Of the rings, for each cell of a plane. */
    struct yoke_plan best;
};

/* The cells along an axis that an average step updates, as the halo shrinks. */
static double mean_extent(const struct search *search, int axis)
{
    const int depth = search->tiling.depth, tiles = search->tiles[axis];
    const double halos = yoke_is_open(search->site, axis) ? 1 : tiles > 2 ? 1 : 0.5 * (tiles - 1);
    return (double)search->site->size[axis] / tiles +
           halos * yoke_halo(search->site->recipe, axis, depth - 1) / 2;
}

static double pass_nanoseconds(const struct search *search, double ring_bytes)
{
    const struct yoke_job_site *site = search->site;
    const struct yoke_recipe *recipe = site->recipe;
    const struct yoke_tiling *tiling = &search->tiling;
    const int units = site->device->teams.units, width = tiling->tile[0];
    const double teams = yoke_cells_in(search->tiles);
    const double number = (double)recipe->written_bytes / recipe->written_count;
    const double vectors = ceil(width * number / LINE),
                 lines = (double)width * (recipe->bytes + recipe->written_bytes) / LINE;
    const double ring_line = ring_bytes <= FIRST_CACHE_BYTES ? costs.first_cache : costs.own_cache;
    const double update =
        recipe->stage_count * costs.row +
        MAX(vectors * recipe->flops * costs.flop, lines * recipe->stage_count * ring_line);

    const double grid_bytes = yoke_cells_in(site->size) * (recipe->bytes + recipe->written_bytes);
    const double source =
        teams <= 2 && grid_bytes < (double)site->device->teams.local_memory * teams / 2
            ? costs.own_cache
        : grid_bytes < SHARED_CACHE_BYTES ? costs.shared_cache
                                          : costs.memory;
    /* A short run ends before the prefetcher has found it. */
    const double runs = recipe->fields.count + recipe->written_count;
    const double copy = (lines + (width < site->size[0] ? 4 * runs : 0)) * source + 2 * costs.row;

    const double tile = (double)tiling->tile[1] * tiling->tile[2] * copy +
                        tiling->depth * mean_extent(search, 1) * mean_extent(search, 2) * update;
    return ceil(teams / units) * tile +
           costs.barrier * (teams > 1 ? log2(2 * MIN(teams, units)) : 0.2);
}

/* Sets the shortest extent, a multiple of `grain`, with which so many tiles cover the axis. */
static bool divide(struct search *search, int axis, int tiles, int grain)
{
    const struct yoke_job_site *site = search->site;
    const int size = site->size[axis], depth = search->tiling.depth;
    const int extent = MIN(roundup(yoke_extent_for(site, axis, tiles, depth), grain), size);
    search->tiling.tile[axis] = extent;
    search->tiles[axis] = yoke_count_tiles(site, axis, extent, depth);
    return search->tiles[axis] && (tiles == 1 || extent < size);
}

static void try_sweeps(struct search *search)
{
    const struct yoke_job_site *site = search->site;
    const int sweep = search->rings.sweep, across = 3 - sweep, units = site->device->teams.units;
    const double ring_bytes =
        search->column_bytes * search->tiling.tile[across] *
            yoke_ring_row_stride(site->recipe, search->tiling.tile[0]) +
        8.0 * site->recipe->reductions.count * search->tiling.depth * search->tiling.tile[0];
    if (ring_bytes > MIN(0.6 * (double)site->device->teams.local_memory, MOST_RING_BYTES))
        return;
    const long columns = (long)search->tiles[0] * search->tiles[across];
    const int counts[] = {1, (int)(units / columns / 2), (int)(units / columns),
                          (int)(2 * units / columns), units};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        if (!counts[i] || (i && counts[i] == counts[i - 1]) || !divide(search, sweep, counts[i], 1))
            continue;
        const double seconds = 1e-9 * pass_nanoseconds(search, ring_bytes) / search->tiling.depth;
        if (seconds < search->best.step_seconds)
            search->best = (struct yoke_plan){search->tiling, seconds};
    }
}

static int next_count(int tiles)
{
    return tiles < 4 ? tiles + 1 : tiles & (tiles - 1) ? tiles / 3 * 4 : tiles / 2 * 3;
}

struct yoke_plan yoke_plan_cache(const struct yoke_job_site *site)
{
    const struct yoke_recipe *recipe = site->recipe;
    struct search search = {.site = site,
                            .rings = yoke_rings_shape_of(site),
                            .tiling = {.form = YOKE_FORM_CACHE, .patch = {1, 1, 1}},
                            .best.step_seconds = INFINITY};
    const int across = 3 - search.rings.sweep;
    for (int depth = site->least_depth; depth; depth = yoke_next_depth(site, depth)) {
        search.tiling.depth = depth;
        search.column_bytes = 0;
        for (const struct yoke_item *field = recipe->fields.of;
             field < recipe->fields.of + recipe->fields.count; field++)
            search.column_bytes +=
                field->parameter->size * yoke_ring_planes(recipe, &search.rings, field, depth);
        const int narrowest = MAX(yoke_halo(recipe, 0, depth), YOKE_ROW_ALIGNMENT);
        const int lowest = MAX(yoke_halo(recipe, across, depth) / 2, 1);
        for (int columns = 1; columns <= howmany(site->size[0], narrowest);
             columns = next_count(columns))
            for (int rows = 1; rows <= howmany(site->size[across], lowest) &&
                               divide(&search, 0, columns, YOKE_ROW_ALIGNMENT);
                 rows = next_count(rows))
                if (divide(&search, across, rows, 1))
                    try_sweeps(&search);
    }
    return search.best;
}
