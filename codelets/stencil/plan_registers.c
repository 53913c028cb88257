/* Tiles for forms/registers.h. A model of one compute unit prices each candidate. */

#include "support/util.h"
#include "tiling.h"

#include <math.h>
#include <string.h>

/* Each number is for one compute unit, and times are in microseconds. The first row is fitted to an
 * H100. The second is an estimate for AMD's MI200, and has not been measured. */
static const struct gpu {
    const char *name; /* A part of the device's. */
    int warp, registers, local_bytes, cache_bytes;
    double launch, meeting, barrier;
    double flop, local_word; /* For one warp. */
    double load_byte, store_line;
    double memory_byte; /* Beyond the cache. */
    double halo_access; /* For each load that a lane may make at a meeting. */
} gpus[] = {
    {"NVIDIA", 32, 65536, 227 << 10, 300 << 10, 1.94, 1.86, 0.007, 2.7e-4, 1.34e-3, 20e-6, 5.3e-3,
     23e-6, 8e-3},
    {"", 64, 131072, 64 << 10, 70 << 10, 5, 5, 0.02, 1.4e-3, 4e-3, 40e-6, 1e-2, 50e-6, 0},
};

/* A z of 0 is the whole of a thin grid. The last is only for tiles that are launched. */
static const int patches[][3] = {{1, 1, 1}, {1, 2, 1}, {1, 3, 1},  {1, 5, 1}, {1, 7, 1}, {2, 2, 1},
                                 {2, 4, 1}, {2, 8, 1}, {2, 16, 1}, {4, 4, 1}, {4, 8, 1}, {1, 1, 2},
                                 {1, 1, 3}, {1, 1, 5}, {1, 2, 4},  {1, 5, 2}, {1, 3, 6}, {2, 2, 4},
                                 {2, 3, 6}, {1, 1, 0}, {2, 1, 0},  {4, 1, 0}, {4, 2, 4}};

/* Up to a 0, which is the whole axis. Few sides mean that like grids share a kernel. */
static const int sides[] = {4, 8, 10, 12, 16, 20, 24, 32, 64, 128, 0};
static const int resident_counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 22, 33};

enum {
    MOST_PATCH_CELLS = 32,
    MOST_PATCH_READS = 224,
    MOST_LANE_REGISTERS = 255,
    SCHEDULERS = 4,
    MOST_UNIT_LANES = 2048,
    LINE = 128
};

#define OPENCL_LAUNCH 3.25
#define SPILL_WORDS 6
/* A line that a lane stores in several goes costs this much more for each. */
#define REPEATED_STORE 0.6
/* The bytes fetched from memory in vain at the ends of a row. */
#define ROW_WASTE 24
/* The most of one team's memory time that hides behind another's arithmetic. */
#define OVERLAP 0.8

static const struct gpu *gpu_of(const struct yoke_device *device)
{
    const struct gpu *gpu = gpus;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the last name matches any
    while (!strstr(device->name, gpu->name))
        gpu++;
    return gpu;
}

static int cells_in(const int sides_of[3])
{
    return sides_of[0] * sides_of[1] * sides_of[2];
}

static double lane_registers(const struct yoke_recipe *recipe, const struct yoke_tiling *tiling)
{
    int window = 0; /* A box keeps its corners' rows alive. */
    for (int stage = 0; stage < recipe->stage_count; stage++)
        if (recipe->reaches[stage].box)
            window = MAX(window, yoke_reach_points(recipe->reaches[stage]) *
                                     recipe->stage_around_bytes[stage] / 2);
    return 1.25 * cells_in(tiling->patch) * recipe->bytes / 4 + 24 + MIN(window, 64) +
           4 * recipe->reductions.count;
}

static int rim_cells(const struct yoke_recipe *recipe, const struct yoke_tiling *tiling)
{
    const int *patch = tiling->patch;
    int hidden = 1;
    for (int axis = 0; axis < 3; axis++)
        hidden *= tiling->tile[axis] > patch[axis] ? MAX(patch[axis] - 2 * recipe->radii[axis], 0)
                                                   : patch[axis];
    return cells_in(patch) - hidden;
}

int yoke_board_cells(const struct yoke_recipe *recipe, const struct yoke_tiling *tiling, bool packs)
{
    return packs ? MAX(rim_cells(recipe, tiling), 1) : cells_in(tiling->patch);
}

static double local_bytes(const struct yoke_recipe *recipe, const struct yoke_tiling *tiling,
                          bool packs)
{
    const double lanes = yoke_cells_in(tiling->tile) / cells_in(tiling->patch);
    const int cell_bytes = packs ? recipe->board_bytes : recipe->around_bytes;
    return lanes * yoke_board_cells(recipe, tiling, packs) * cell_bytes + 1024 +
           (recipe->reductions.count ? 8 * (recipe->reductions.count + 1) * (lanes + 16) : 0);
}

static bool fits_local_memory(const struct gpu *gpu, const struct yoke_job_site *site,
                              const struct yoke_tiling *tiling, bool packs)
{
    return local_bytes(site->recipe, tiling, packs) <=
           (double)MIN(site->device->teams.local_memory, (size_t)gpu->local_bytes);
}

/* Packing costs registers, and a barrier at each stage, so it is only for tiles that need it. */
bool yoke_packs_boards(const struct yoke_job_site *site, const struct yoke_tiling *tiling)
{
    return !fits_local_memory(gpu_of(site->device), site, tiling, false);
}

static int count_warps(const struct gpu *gpu, const struct yoke_tiling *tiling)
{
    return howmany(cells_in(tiling->tile) / cells_in(tiling->patch), gpu->warp);
}

static int teams_a_unit(const struct gpu *gpu, const struct yoke_job_site *site,
                        const struct yoke_tiling *tiling)
{
    const struct yoke_recipe *recipe = site->recipe;
    const bool packs = !fits_local_memory(gpu, site, tiling, false);
    const int lanes = count_warps(gpu, tiling) * gpu->warp;
    const double most = MIN(gpu->registers / (lanes * lane_registers(recipe, tiling)),
                            gpu->local_bytes / local_bytes(recipe, tiling, packs));
    /* OpenCL's compiler cannot be told to spare registers, and seldom leaves room for more. */
    const int limit = site->device->backend->worker_type == STARPU_OPENCL_WORKER ? 2 : 4;
    return tiling->form == YOKE_FORM_RESIDENT
               ? 1
               : MAX(MIN((int)most, MIN(MOST_UNIT_LANES / lanes, limit)), 1);
}

int yoke_teams_a_unit(const struct yoke_job_site *site, const struct yoke_tiling *tiling)
{
    return teams_a_unit(gpu_of(site->device), site, tiling);
}

bool yoke_lanes_run_along_z(const struct yoke_job_site *site, const struct yoke_tiling *tiling)
{
    return tiling->form == YOKE_FORM_RESIDENT && tiling->patch[0] == 1 && tiling->patch[2] == 1 &&
           tiling->tile[2] > 1 && yoke_spans(site, 2, tiling->tile[2]);
}

struct search {
    const struct yoke_job_site *site;
    const struct gpu *gpu;
    double number; /* The bytes in an average element. */
    int most_patch_cells;
    struct yoke_tiling tiling;
    struct yoke_plan best;
};

/* What a lane reads from the boards and posts there in one step. */
static double local_words(const struct yoke_recipe *recipe, const struct yoke_tiling *tiling)
{
    const int *patch = tiling->patch, cells = cells_in(patch);
    double bytes = 0;
    for (int stage = 0; stage < recipe->stage_count; stage++) {
        const struct yoke_reach *reach = &recipe->reaches[stage];
        int box = 1, star = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int beyond = axis < reach->axes && tiling->tile[axis] > patch[axis]
                                   ? reach->back + reach->ahead
                                   : 0;
            box *= patch[axis] + beyond;
            star += cells / patch[axis] * beyond;
        }
        bytes += recipe->stage_around_bytes[stage] * (reach->box ? box - cells : star);
    }
    return (bytes + MIN(recipe->around_bytes, recipe->written_bytes) * rim_cells(recipe, tiling)) /
           4;
}

/* One warp's time for a step, or infinity if the device cannot hold the tile. */
static double warp_step(const struct search *search)
{
    const struct yoke_recipe *recipe = search->site->recipe;
    const struct yoke_tiling *tiling = &search->tiling;
    const struct yoke_team_limits *limits = &search->site->device->teams;
    const struct gpu *gpu = search->gpu;
    if (!fits_local_memory(gpu, search->site, tiling, true) ||
        yoke_cells_in(tiling->tile) > (double)limits->lanes * cells_in(tiling->patch))
        return INFINITY;
    if (cells_in(tiling->patch) > 1 && lane_registers(recipe, tiling) > MOST_LANE_REGISTERS)
        return INFINITY;
    const int lanes = roundup(count_warps(gpu, tiling), SCHEDULERS) * gpu->warp;
    const double spilled = MAX(
        lane_registers(recipe, tiling) - MIN(gpu->registers / lanes & ~7, MOST_LANE_REGISTERS), 0);
    return cells_in(tiling->patch) * recipe->flops * search->number / 4 * gpu->flop +
           (local_words(recipe, tiling) + SPILL_WORDS * spilled) * gpu->local_word;
}

/* A run seldom starts where a line does. */
static double lines_in(const struct search *search, double cells)
{
    return cells * search->number / LINE + 0.75;
}

/* The lines that a team stores of one field: its own cells, or if resident those in others' halos.
 */
static double stored_lines(const struct search *search, const int tiles[3])
{
    const struct yoke_job_site *site = search->site;
    const struct yoke_tiling *tiling = &search->tiling;
    double owned[3], kept[3];
    for (int axis = 0; axis < 3; axis++) {
        const int halo = tiles[axis] > 1 ? yoke_halo(site->recipe, axis, tiling->depth) : 0;
        owned[axis] = (double)site->size[axis] / tiles[axis];
        kept[axis] = tiling->form == YOKE_FORM_RESIDENT ? MAX(owned[axis] - halo, 0) : 0;
    }
    const double run = yoke_lanes_run_along_z(site, tiling) ? owned[2] : 1;
    const double rows = owned[1] * owned[2] / run, kept_rows = kept[1] * kept[2] / run;
    const double ends = tiles[0] > 1 ? 2 * lines_in(search, run * (owned[0] - kept[0]) / 2) : 0;
    return (rows - kept_rows) * lines_in(search, run * owned[0]) + kept_rows * ends;
}

/* The cells that a lane moves in one access. */
static double access_width(const struct search *search)
{
    const struct yoke_recipe *recipe = search->site->recipe;
    const struct yoke_tiling *tiling = &search->tiling;
    const int cuts =
        search->site->size[0] | tiling->depth * recipe->back[0] | tiling->depth * recipe->ahead[0];
    const bool is_aligned =
        tiling->tile[0] == search->site->size[0] || cuts % tiling->patch[0] == 0;
    return is_aligned ? MAX(MIN(tiling->patch[0], 16 / search->number), 1) : 1;
}

/* A unit's time for loads and stores, in a pass or between two meetings. `load` is its teams. */
static double traffic_for(const struct search *search, const int tiles[3], double load)
{
    const struct yoke_job_site *site = search->site;
    const struct yoke_recipe *recipe = site->recipe;
    const struct yoke_tiling *tiling = &search->tiling;
    const struct gpu *gpu = search->gpu;
    const double width = access_width(search);
    const double stores = load * recipe->written_count * stored_lines(search, tiles) *
                          gpu->store_line * (1 + REPEATED_STORE * (tiling->patch[0] / width - 1));
    if (tiling->form == YOKE_FORM_RESIDENT)
        return stores + gpu->halo_access * cells_in(tiling->patch) * recipe->bytes / 4 / width;
    const double bytes = yoke_cells_in(site->size) * (recipe->bytes + recipe->written_bytes) /
                         site->device->teams.units;
    const bool is_cached = bytes <= gpu->cache_bytes;
    const double waste = is_cached ? 1 : 1 + ROW_WASTE / (tiling->tile[0] * search->number);
    return MAX(stores, is_cached ? 0 : bytes * gpu->memory_byte) +
           ceil(load) * yoke_cells_in(tiling->tile) * recipe->bytes * waste * gpu->load_byte;
}

static void try_depth(struct search *search, double step)
{
    const struct yoke_job_site *site = search->site;
    const struct yoke_tiling *tiling = &search->tiling;
    const struct gpu *gpu = search->gpu;
    int tiles[3];
    for (int axis = 0; axis < 3; axis++)
        tiles[axis] = yoke_count_tiles(site, axis, tiling->tile[axis], tiling->depth);
    const bool stays = tiling->form == YOKE_FORM_RESIDENT;
    const double load = yoke_cells_in(tiles) / site->device->teams.units, turns = ceil(load);
    if (!load || (stays && load > 1))
        return;
    const int together = (int)MIN(teams_a_unit(gpu, site, tiling), turns);
    const int rounds = howmany(together * count_warps(gpu, tiling), SCHEDULERS);
    const double arithmetic = tiling->depth * (2 * gpu->barrier + rounds * step) * turns / together;
    const double traffic = traffic_for(search, tiles, load);
    const double hidden =
        turns > together ? OVERLAP * (1 - 1.0 / together) * MIN(arithmetic, traffic) : 0;
    const bool has_graphs = site->device->batch_model.node_seconds > 0;
    const double start = stays ? gpu->meeting : has_graphs ? gpu->launch : OPENCL_LAUNCH;
    const double seconds = 1e-6 * (start + arithmetic + traffic - hidden) / tiling->depth;
    if (seconds < search->best.step_seconds)
        search->best = (struct yoke_plan){*tiling, seconds};
}

/* Tries each patch on a tile. A resident one has its depth, and may grow to fit the patch. */
static void try_patches(struct search *search, const int tile[3])
{
    const struct yoke_job_site *site = search->site;
    struct yoke_tiling *tiling = &search->tiling;
    const bool stays = tiling->form == YOKE_FORM_RESIDENT;
    for (int i = 0; i < COUNT_OF(patches) - stays; i++) {
        /* A launched tile in 3D does better with a patch in 3D. */
        bool fits = stays || tile[2] == 1 || patches[i][2] != 1 || i == 0;
        for (int axis = 0; axis < 3; axis++) {
            const int side = tiling->patch[axis] =
                patches[i][axis] ? patches[i][axis] : site->size[axis];
            tiling->tile[axis] = roundup(tile[axis], side);
            fits &= tiling->tile[axis] <= (stays ? site->size[axis] : tile[axis]) &&
                    side <= MOST_PATCH_CELLS;
        }
        const double step = fits && cells_in(tiling->patch) <= search->most_patch_cells
                                ? warp_step(search)
                                : INFINITY;
        if (isinf(step))
            continue;
        if (stays)
            try_depth(search, step);
        else
            for (tiling->depth = site->least_depth; tiling->depth;
                 tiling->depth = yoke_next_depth(site, tiling->depth))
                try_depth(search, step);
    }
}

static bool may_fit(const struct search *search, const int tile[3])
{
    return yoke_cells_in(tile) * search->site->recipe->bytes <= 4.0 * search->gpu->registers;
}

static void search_launched(struct search *search)
{
    const int *size = search->site->size;
    int choices[3][COUNT_OF(sides)], counts[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < COUNT_OF(sides); i++)
            if (sides[i] < size[axis])
                choices[axis][counts[axis]++] = sides[i] ? sides[i] : size[axis];
    search->tiling.form = YOKE_FORM_REGISTERS;
    for (int i = 0; i < cells_in(counts); i++) {
        const int tile[3] = {choices[0][i % counts[0]], choices[1][i / counts[0] % counts[1]],
                             choices[2][i / counts[0] / counts[1]]};
        if (may_fit(search, tile))
            try_patches(search, tile);
    }
}

/* Of the ways to give each unit a tile, only those with nearly the smallest tiles are priced. */
static void search_resident(struct search *search)
{
    const struct yoke_job_site *site = search->site;
    const int units = site->device->teams.units;
    search->tiling.form = YOKE_FORM_RESIDENT;
    for (int depth = site->least_depth; depth; depth = yoke_next_depth(site, depth)) {
        int tiles[COUNT_OF(resident_counts) * COUNT_OF(resident_counts)][3], count = 0;
        double least = INFINITY;
        for (const int *x = resident_counts; x < resident_counts + COUNT_OF(resident_counts); x++)
            for (const int *z = resident_counts; z < resident_counts + COUNT_OF(resident_counts) &&
                                                 *z <= site->size[2] && *x * *z <= units;
                 z++) {
                int *tile = tiles[count++];
                const int along[3] = {*x, units / (*x * *z), *z};
                for (int axis = 0; axis < 3; axis++)
                    tile[axis] = yoke_extent_for(site, axis, along[axis], depth);
                least = MIN(least, yoke_cells_in(tile));
            }
        search->tiling.depth = depth;
        for (int i = 0; i < count; i++)
            if (yoke_cells_in(tiles[i]) <= 1.15 * least && may_fit(search, tiles[i]))
                try_patches(search, tiles[i]);
    }
}

struct yoke_plan yoke_plan_registers(const struct yoke_job_site *site, enum yoke_form form)
{
    /* The compiler's time grows faster than the reads that it unrolls. */
    int reads = 0;
    for (int stage = 0; stage < site->recipe->stage_count; stage++)
        reads += yoke_reach_points(site->recipe->reaches[stage]);
    struct search search = {
        .site = site,
        .most_patch_cells = MAX(MIN(MOST_PATCH_READS / MAX(reads, 1), MOST_PATCH_CELLS), 1),
        .gpu = gpu_of(site->device),
        .number = (double)site->recipe->written_bytes / site->recipe->written_count,
        .best.step_seconds = INFINITY};
    if (form != YOKE_FORM_REGISTERS && yoke_may_reside(site))
        search_resident(&search);
    /* Where a resident step is this short, launches cannot win, and searching would show in the
     * time. */
    if (form != YOKE_FORM_RESIDENT && search.best.step_seconds > 2e-6)
        search_launched(&search);
    return search.best;
}
