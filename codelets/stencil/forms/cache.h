/* The form for CPU cores. One thread sweeps a tile along y or z, a plane at a time, and each stage
 * of each step follows the one before by a few planes. So only those planes are live. Each field
 * keeps them in a ring, which stays in the core's cache, and rows are vector loops.
 *
 * A stage works in place. If it writes a field that it reads around, it puts each plane over the
 * one that it has just finished with, YOKE_SHIFT places back in the ring. */

#include "tile.h"

#define YOKE_ACROSS (3 - YOKE_SWEEP)
#define YOKE_TILE_ACROSS (YOKE_SWEEP == 1 ? YOKE_TILE_Z : YOKE_TILE_Y)

/* A row has ghost cells at both ends, and starts on a vector's boundary. */
#define YOKE_RING_MEMBER(type, name, rest...) YOKE_SHARED type *user_##name;
#define YOKE_RING_PARAMETER(type, name, around, written, planes, rest...) \
    , YOKE_LOCAL(type, ring_##name,                                       \
                 [YOKE_ROW_START + (planes) * YOKE_TILE_ACROSS * YOKE_ROW_STRIDE])
#define YOKE_RING_ARGUMENT(type, name, rest...) ring_##name + YOKE_ROW_START,

/* A reduction has a running total for each step and column, so that rows stay vector loops. */
#define YOKE_SUMS_PARAMETER(type, name, rest...) \
    , YOKE_LOCAL(type, ring_##name, [YOKE_DEPTH * YOKE_TILE_X])
#define YOKE_SUMS_ARGUMENT(type, name, rest...) ring_##name,

struct yoke_rings {
    YOKE_FIELDS(YOKE_RING_MEMBER)
    YOKE_RECORDED(YOKE_RING_MEMBER)
};

/* A cell, as the fields stand before `stage` of `step`. */
struct yoke_view {
    const struct yoke_rings *rings;
    int step, stage;
    int planes;    /* In the tile. */
    int at[3];     /* In the tile. */
    bool is_inner; /* No face that needs a test is in reach. */
};

YOKE_INLINE int yoke_count_stages(unsigned stages)
{
    int count = 0;
    YOKE_UNROLL
    for (int stage = 0; stage < YOKE_STAGE_COUNT; stage++)
        count += YOKE_HAS(stages, stage);
    return count;
}

YOKE_INLINE int yoke_tile_side(const struct yoke_view *view, int axis)
{
    return axis == 0 ? YOKE_TILE_X : axis == YOKE_SWEEP ? view->planes : YOKE_TILE_ACROSS;
}

/* Where the row at an offset starts in a ring. `shifters` are the stages that shift the field. */
YOKE_INLINE int yoke_row_at(const struct yoke_view *view, int dy, int dz, unsigned shifters,
                            unsigned planes)
{
    const int ahead = YOKE_SWEEP == 1 ? dy : dz, aside = YOKE_SWEEP == 1 ? dz : dy;
    int plane = view->at[YOKE_SWEEP] + ahead, row = view->at[YOKE_ACROSS] + aside;
    if (ahead)
        plane = ahead < 0 ? max(plane, 0) : min(plane, view->planes - 1);
    if (aside)
        row = yoke_confine(YOKE_ACROSS, row, YOKE_TILE_ACROSS);
    const int shifts = view->step * yoke_count_stages(shifters) +
                       yoke_count_stages(shifters & ((1U << view->stage) - 1));
    return ((plane + planes - shifts * YOKE_SHIFT) % planes * YOKE_TILE_ACROSS + row) *
           YOKE_ROW_STRIDE;
}

#define YOKE_ROW(view, dy, dz, name, around, written, planes, rest...) \
    ((view)->rings->user_##name + yoke_row_at(view, dy, dz, (around) & (written), planes))

/* Whether cells must test for a face. Along x, ghost cells stand in for all but a rule. */
YOKE_INLINE bool yoke_is_tested(int axis, bool high)
{
    return yoke_face_at(axis, high) >= (axis ? YOKE_IS_FIXED : 0);
}

YOKE_INLINE int yoke_outside(const struct yoke_view *view, int axis, int d)
{
    return view->is_inner || !yoke_is_tested(axis, d > 0)
               ? 0
               : yoke_excess(view->at[axis] + d, yoke_tile_side(view, axis));
}

#define YOKE_READ_RING(type, name, rest...) \
    cell.user_##name = YOKE_ROW(view, d[1], d[2], name, rest)[view->at[0] + d[0]];

YOKE_INLINE struct yoke_cell yoke_look(const struct yoke_view *view, const int d[3])
{
    struct yoke_cell cell;
    YOKE_FIELDS(YOKE_READ_RING)
    return cell;
}

#include "update.h"

#define YOKE_FILL_GHOST(type, name, around, written, rest...) \
    if (stage < 0 || YOKE_HAS(written, stage))                \
        YOKE_ROW(view, 0, 0, name, around, written, rest)[x] = cell.user_##name;

/* For what the stage wrote, or with a stage of -1 for every field. */
YOKE_INLINE void yoke_fill_ghosts(const struct yoke_grid *grid, const struct yoke_view *view,
                                  int stage)
{
    YOKE_UNROLL
    for (int i = 0; i < 2 * yoke_on(0, YOKE_RADII); i++) {
        const int axis = 0, high = i % 2, x = high ? YOKE_TILE_X + i / 2 : -1 - i / 2;
        const int d[3] = {yoke_confine(0, x, YOKE_TILE_X) - view->at[0], 0, 0};
        struct yoke_cell cell = yoke_look(view, d);
        if (yoke_face_at(0, high) == YOKE_IS_FIXED) {
            YOKE_FIXED(YOKE_FIX_FIELD)
        }
        YOKE_AROUND(YOKE_FILL_GHOST)
    }
}

YOKE_INLINE void yoke_find_cell(const struct yoke_grid *grid, const struct yoke_place *place,
                                const struct yoke_view *view, int at[3])
{
    YOKE_FOR_AXES(axis)
    at[axis] = yoke_in_grid(grid, axis, place->origin[axis] + view->at[axis]);
}

YOKE_INLINE struct yoke_address yoke_row_address(const struct yoke_grid *grid,
                                                 const struct yoke_place *place,
                                                 const struct yoke_view *view)
{
    int at[3];
    yoke_find_cell(grid, place, view, at);
    return yoke_address_of(grid, at, place->origin[YOKE_SPLIT_AXIS] + view->at[YOKE_SPLIT_AXIS]);
}

/* In whole vectors, the last of which overlaps. A plain loop would become a call to memcpy(), which
 * is slow for rows this short. */
#define YOKE_CHUNK(type) (int)((63 + sizeof(type)) / sizeof(type))
#define YOKE_CHUNK_TYPE(type, name, rest...) \
    struct yoke_chunk_##name {               \
        type of[YOKE_CHUNK(type)];           \
    };
YOKE_FIELDS(YOKE_CHUNK_TYPE)

#define YOKE_COPY(type, name, TO, to, FROM, from)                                             \
    for (int done = 0; count >= YOKE_CHUNK(type) && done < count; done += YOKE_CHUNK(type)) { \
        const int first = min(done, count - YOKE_CHUNK(type));                                \
        *(TO struct yoke_chunk_##name *)((to) + first) =                                      \
            *(FROM const struct yoke_chunk_##name *)((from) + first);                         \
    }                                                                                         \
    for (int i = 0; count < YOKE_CHUNK(type) && i < count; i++)                               \
        (to)[i] = (from)[i];
#define YOKE_LOAD_RUN(type, name, rest...)                                                 \
    YOKE_COPY(type, name, YOKE_SHARED, YOKE_ROW(&view, 0, 0, name, rest) + x, YOKE_GLOBAL, \
              YOKE_SOURCE(name, address.piece) + address.element)
#define YOKE_STORE_RUN(type, name, rest...)                                              \
    YOKE_COPY(type, name, YOKE_GLOBAL, grid->targets.user_##name + element, YOKE_SHARED, \
              YOKE_ROW(&view, 0, 0, name, rest) + x)

/* A row that crosses a periodic face comes in several runs. */
YOKE_INLINE void yoke_load_row(const struct yoke_grid *grid, const struct yoke_place *place,
                               struct yoke_view view)
{
    for (int x = 0, count = YOKE_TILE_X; x < YOKE_TILE_X; x += count) {
        view.at[0] = x;
        const struct yoke_address address = yoke_row_address(grid, place, &view);
        if (yoke_is_periodic(0) && !yoke_on(0, YOKE_SPANS))
            count = min(YOKE_TILE_X - x,
                        grid->pass.axes[0].size - yoke_in_grid(grid, 0, place->origin[0] + x));
        YOKE_FIELDS(YOKE_LOAD_RUN)
    }
    yoke_fill_ghosts(grid, &view, -1);
}

YOKE_INLINE void yoke_store_row(const struct yoke_grid *grid, const struct yoke_place *place,
                                struct yoke_view view)
{
    const int x = view.at[0] = yoke_on(0, YOKE_SPANS) ? 0 : place->first[0];
    const int count = yoke_on(0, YOKE_SPANS) ? YOKE_TILE_X : place->end[0] - x;
    const int element = yoke_row_address(grid, place, &view).element;
    YOKE_WRITTEN(YOKE_STORE_RUN)
}

#define YOKE_PREFETCH_RUN(type, row)                                                            \
    for (int byte = 64 * part; byte < YOKE_TILE_X * (int)sizeof(type) + 63; byte += 64 * parts) \
        YOKE_PREFETCH((YOKE_GLOBAL const char *)(row) + byte);
#define YOKE_PREFETCH_SOURCE(type, name, rest...) \
    YOKE_PREFETCH_RUN(type, YOKE_SOURCE(name, address.piece) + address.element)
#define YOKE_PREFETCH_TARGET(type, name, rest...) \
    YOKE_PREFETCH_RUN(type, grid->targets.user_##name + element)

/* Each stage fetches a part of the rows that come next, so that memory works while the core does.
 */
YOKE_INLINE void yoke_prefetch_row(const struct yoke_grid *grid, const struct yoke_place *place,
                                   struct yoke_view view, int plane)
{
    const int part = view.step * YOKE_STAGE_COUNT + view.stage,
              parts = grid->pass.steps * YOKE_STAGE_COUNT;
    view.at[YOKE_SWEEP] = min(plane + 1, view.planes - 1);
    const struct yoke_address address = yoke_row_address(grid, place, &view);
    YOKE_FIELDS(YOKE_PREFETCH_SOURCE)
    view.at[YOKE_SWEEP] = plane - grid->pass.steps * YOKE_LAG;
    if (yoke_owns(place, 1, view.at[1]) & yoke_owns(place, 2, view.at[2])) {
        view.at[0] = place->first[0];
        const int element = yoke_row_address(grid, place, &view).element;
        YOKE_WRITTEN(YOKE_PREFETCH_TARGET)
    }
}

#define YOKE_WRITE_RING(type, name, around, written, planes, rest...) \
    if (YOKE_HAS(written, view.stage))                                \
        YOKE_ROW(&after, 0, 0, name, around, written, planes, rest)[x] = cell.user_##name;

#define YOKE_ADD_TO_COLUMN(type, name, how, its_stage)                                 \
    if ((its_stage) == view.stage) {                                                   \
        const type term = is_owned ? terms.user_##name : YOKE_IDENTITY(how, type);     \
        YOKE_COMBINE(how, view.rings->user_##name[view.step * YOKE_TILE_X + x], term); \
    }

YOKE_INLINE void yoke_update_run(const struct yoke_grid *grid, const struct yoke_place *place,
                                 struct yoke_view view, int first, int end, bool is_inner)
{
    const int size = grid->pass.axes[0].size;
    const bool is_owned = yoke_owns(place, 1, view.at[1]) & yoke_owns(place, 2, view.at[2]);
    struct yoke_view after = view;
    after.stage++;
    view.is_inner = is_inner;
    int at[3];
    yoke_find_cell(grid, place, &view, at);
    const int left = at[0];
    YOKE_INDEPENDENT
    for (int x = first; x < end; x++) {
        view.at[0] = x;
        at[0] = left + x - (yoke_is_periodic(0) && left + x >= size ? size : 0);
        struct yoke_terms terms = yoke_no_terms();
        const struct yoke_cell cell = yoke_update(grid, &view, view.stage, view.step, at, &terms);
        YOKE_WRITTEN(YOKE_WRITE_RING)
        YOKE_RECORDED(YOKE_ADD_TO_COLUMN)
    }
}

/* How many cells at one end of an axis see a face that needs a test. */
YOKE_INLINE int yoke_margin(int axis, bool high, int axes, int reach)
{
    return axis < axes && yoke_is_tested(axis, high) ? reach : 0;
}

YOKE_INLINE void yoke_update_row(const struct yoke_grid *grid, const struct yoke_place *place,
                                 struct yoke_view view, int axes, int back, int ahead)
{
    bool is_inner = true;
    YOKE_UNROLL
    for (int axis = 1; axis < 3; axis++) {
        const int low = yoke_margin(axis, false, axes, back),
                  high = yoke_margin(axis, true, axes, ahead);
        is_inner &= (!low || view.at[axis] >= low) &&
                    (!high || view.at[axis] < yoke_tile_side(&view, axis) - high);
    }
    const int first = min(yoke_margin(0, false, axes, back), YOKE_TILE_X);
    const int end = max(YOKE_TILE_X - yoke_margin(0, true, axes, ahead), first);
    if (is_inner) {
        yoke_update_run(grid, place, view, 0, first, false);
        yoke_update_run(grid, place, view, first, end, true);
        yoke_update_run(grid, place, view, end, YOKE_TILE_X, false);
    } else {
        yoke_update_run(grid, place, view, 0, YOKE_TILE_X, false);
    }
    const int stage = view.stage++;
    yoke_fill_ghosts(grid, &view, stage);
}

/* The cells that later stages still depend on. It starts as the owned ones with their halo. */
struct yoke_region {
    int first[3], end[3];
};

YOKE_INLINE struct yoke_region yoke_region_for(const struct yoke_place *place, int steps)
{
    struct yoke_region region;
    YOKE_FOR_AXES(axis)
    {
        region.first[axis] = place->first[axis] - steps * yoke_on(axis, YOKE_BACK);
        region.end[axis] = place->end[axis] + steps * yoke_on(axis, YOKE_AHEAD);
    }
    return region;
}

/* Runs the statement that follows for each of the region's rows in the view's plane. */
#define YOKE_FOR_ROWS(view, region)                                                               \
    if (view.at[YOKE_SWEEP] >= max(region.first[YOKE_SWEEP], 0) &&                                \
        view.at[YOKE_SWEEP] < min(region.end[YOKE_SWEEP], view.planes))                           \
        for (view.at[YOKE_ACROSS] = YOKE_TILE_ACROSS > 1 ? max(region.first[YOKE_ACROSS], 0) : 0; \
             view.at[YOKE_ACROSS] <                                                               \
             (YOKE_TILE_ACROSS > 1 ? min(region.end[YOKE_ACROSS], YOKE_TILE_ACROSS) : 1);         \
             view.at[YOKE_ACROSS]++)

#define YOKE_RUN_STAGE(index, axes, back, ahead, lag)          \
    YOKE_FOR_AXES(axis)                                        \
    {                                                          \
        region.first[axis] += axis < (axes) ? (back) : 0;      \
        region.end[axis] -= axis < (axes) ? (ahead) : 0;       \
    }                                                          \
    view.stage = index;                                        \
    view.at[YOKE_SWEEP] -= (lag);                              \
    YOKE_FOR_ROWS(view, region)                                \
    {                                                          \
        if (YOKE_PREFETCHES)                                   \
            yoke_prefetch_row(grid, place, view, plane);       \
        yoke_update_row(grid, place, view, axes, back, ahead); \
    }

/* Loads one plane, and takes each of those behind it one stage further. */
YOKE_INLINE void yoke_sweep_once(const struct yoke_grid *grid, const struct yoke_place *place,
                                 const struct yoke_rings *rings, int plane)
{
    struct yoke_region region = yoke_region_for(place, grid->pass.steps);
    struct yoke_view view = {rings, 0, 0, grid->pass.axes[YOKE_SWEEP].extent, {0, 0, 0}, false};
    view.at[YOKE_SWEEP] = plane;
    YOKE_FOR_ROWS(view, region)
    yoke_load_row(grid, place, view);
    for (; view.step < grid->pass.steps; view.step++) {
        YOKE_STAGES(YOKE_RUN_STAGE)
    }
    view.stage = 0;
    YOKE_FOR_ROWS(view, region)
    yoke_store_row(grid, place, view);
}

#define YOKE_CLEAR_SUMS(type, name, how, rest...)      \
    for (int i = 0; i < pass.steps * YOKE_TILE_X; i++) \
        ring_##name[i] = YOKE_IDENTITY(how, type);
#define YOKE_FOLD_SUMS(type, name, how, rest...)        \
    for (int x = place.first[0]; x < place.end[0]; x++) \
        YOKE_COMBINE(how, terms.user_##name, ring_##name[step * YOKE_TILE_X + x]);

YOKE_KERNEL(yoke_stencil, YOKE_TEAM(1), YOKE_TILE_COST,
            YOKE_GRID_PARAMETERS YOKE_RECORDED(YOKE_PARTIAL_PARAMETER)
                YOKE_FIELDS(YOKE_RING_PARAMETER) YOKE_RECORDED(YOKE_SUMS_PARAMETER))
{
    YOKE_DECLARE_GRID(grid);
    const struct yoke_place place = yoke_place_of(&grid, yoke_at.index);
    const struct yoke_rings rings = {YOKE_FIELDS(YOKE_RING_ARGUMENT)
                                         YOKE_RECORDED(YOKE_SUMS_ARGUMENT)};
    YOKE_LANES(lane) {
        YOKE_RECORDED(YOKE_CLEAR_SUMS)
        const int first = max(yoke_region_for(&place, pass.steps).first[YOKE_SWEEP], 0);
        for (int plane = first; plane < place.end[YOKE_SWEEP] + pass.steps * YOKE_LAG; plane++)
            yoke_sweep_once(&grid, &place, &rings, plane);
        for (int step = 0; YOKE_RECORDS && step < pass.steps; step++) {
            struct yoke_terms terms = yoke_no_terms();
            YOKE_RECORDED(YOKE_FOLD_SUMS)
            YOKE_RECORDED(YOKE_RECORD_TERM)
        }
    }
}
