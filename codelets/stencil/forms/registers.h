/* The form for GPUs. Each lane keeps a patch of the tile in registers for all of a pass's steps,
 * and posts the patch's rim on a board in local memory, where its neighbours read it.
 *
 * A resident pass goes on past its depth: the teams meet, refresh their halos, and step again. */

#include "tile.h"

#define YOKE_PATCH_CELLS (YOKE_PATCH_X * YOKE_PATCH_Y * YOKE_PATCH_Z)
#define YOKE_TILE_CELLS (YOKE_TILE_X * YOKE_TILE_Y * YOKE_TILE_Z)
#define YOKE_TILE_LANES (YOKE_TILE_CELLS / YOKE_PATCH_CELLS)
#define YOKE_FOR_PATCH(i) \
    YOKE_UNROLL           \
    for (int i = 0; i < YOKE_PATCH_CELLS; i++)

YOKE_INLINE int yoke_patch_side(int axis)
{
    return yoke_on(axis, YOKE_PATCH_X, YOKE_PATCH_Y, YOKE_PATCH_Z);
}

YOKE_INLINE int yoke_lanes_along(int axis)
{
    return yoke_on(axis, YOKE_TILE_X, YOKE_TILE_Y, YOKE_TILE_Z) / yoke_patch_side(axis);
}

YOKE_INLINE int yoke_patch_stride(int axis)
{
    return yoke_on(axis, 1, YOKE_PATCH_X, YOKE_PATCH_X * YOKE_PATCH_Y);
}

YOKE_INLINE int yoke_lane_stride(int axis)
{
    const int x = YOKE_Z_FIRST ? yoke_lanes_along(2) : 1, y = x * yoke_lanes_along(0);
    return yoke_on(axis, x, y, YOKE_Z_FIRST ? 1 : y * yoke_lanes_along(1));
}

/* The coordinate of the patch's i-th cell in the patch, and of a lane in the team. */
YOKE_INLINE int yoke_in_patch(int i, int axis)
{
    return i / yoke_patch_stride(axis) % yoke_patch_side(axis);
}

YOKE_INLINE int yoke_in_team(unsigned lane, int axis)
{
    return lane / yoke_lane_stride(axis) % yoke_lanes_along(axis);
}

YOKE_INLINE int yoke_in_tile(int lane, int i, int axis)
{
    return yoke_in_team(lane, axis) * yoke_patch_side(axis) + yoke_in_patch(i, axis);
}

/* A board is indexed [cell of the patch][lane], which no two lanes of a warp conflict on. */
#define YOKE_BOARD_MEMBER(type, name, rest...) YOKE_SHARED type *user_##name;
#define YOKE_BOARD_PARAMETER(type, name, rest...) \
    , YOKE_LOCAL(type, board_##name, [YOKE_TILE_CELLS])
#define YOKE_BOARD_ARGUMENT(type, name, rest...) board_##name,

struct yoke_boards {
    char never_empty;
    YOKE_AROUND(YOKE_BOARD_MEMBER)
};

struct yoke_patch {
    struct yoke_cell cells[YOKE_PATCH_CELLS];
    struct yoke_terms terms;
    int corner[3]; /* In the grid. */
};

struct yoke_view {
    const struct yoke_patch *patch;
    const struct yoke_boards *boards;
    int lane, i;
};

YOKE_INLINE bool yoke_leaves_patch(int i, int axis, int d)
{
    return (unsigned)(yoke_in_patch(i, axis) + d) >= (unsigned)yoke_patch_side(axis);
}

YOKE_INLINE int yoke_outside(const struct yoke_view *view, int axis, int d)
{
    if (!yoke_leaves_patch(view->i, axis, d))
        return 0;
    const int index = yoke_in_tile(view->lane, view->i, axis) + d;
    return d < 0 ? min(index, 0)
                 : max(index + 1 - yoke_lanes_along(axis) * yoke_patch_side(axis), 0);
}

/* Along an axis on which an offset leaves the patch: how far it is on a board from the lane's own
 * first cell. The steps do not change it. */
YOKE_INLINE int yoke_board_jump(const struct yoke_view *view, int axis, int d)
{
    const int side = yoke_patch_side(axis), lanes = yoke_lanes_along(axis);
    const int cell_stride = yoke_patch_stride(axis) * YOKE_TILE_LANES,
              lane_stride = yoke_lane_stride(axis);
    const int reached = yoke_in_patch(view->i, axis) + d, cell = yoke_wrap(reached, side);
    const int own = yoke_in_team(view->lane, axis), hop = (reached - cell) / side;
    if (d < 0 ? own + hop >= 0 : own + hop < lanes)
        return hop * lane_stride + cell * cell_stride;
    if (yoke_is_periodic(axis))
        return ((int)((unsigned)(own + hop + YOKE_MAX_RADIUS * lanes) % lanes) - own) *
                   lane_stride +
               cell * cell_stride;
    return d < 0 ? -own * lane_stride : (lanes - 1 - own) * lane_stride + (side - 1) * cell_stride;
}

/* Kept apart, `shift` becomes a constant in the instruction, and `start` serves many cells. */
#define YOKE_READ_BOARD(type, name, rest...) \
    cell.user_##name = (view->boards->user_##name + start)[shift];

YOKE_INLINE struct yoke_cell yoke_look(const struct yoke_view *view, const int d[3])
{
    bool is_own = true;
    int own = 0, start = view->lane, shift = 0;
    YOKE_FOR_AXES(axis)
    {
        const int part =
            yoke_patch_stride(axis) *
            yoke_confine(axis, yoke_in_patch(view->i, axis) + d[axis], yoke_patch_side(axis));
        own += part;
        if (d[axis] && yoke_lanes_along(axis) > 1 && yoke_leaves_patch(view->i, axis, d[axis])) {
            is_own = false;
            start += yoke_board_jump(view, axis, d[axis]);
        } else {
            shift += part * YOKE_TILE_LANES;
        }
    }
    struct yoke_cell cell = view->patch->cells[own];
    if (!is_own) {
        YOKE_AROUND(YOKE_READ_BOARD)
    }
    return cell;
}

#include "update.h"

/* No patch is longer than the grid, so one test does for a wrap. */
YOKE_INLINE void yoke_find_cell(const struct yoke_grid *grid, const struct yoke_patch *patch, int i,
                                int at[3])
{
    YOKE_FOR_AXES(axis)
    {
        const int size = grid->pass.axes[axis].size;
        at[axis] = patch->corner[axis] + yoke_in_patch(i, axis);
        at[axis] -= yoke_is_periodic(axis) && yoke_in_patch(i, axis) && at[axis] >= size ? size : 0;
    }
}

/* While a grid is resident its buffers hold nothing else, so halos may lie there in any order. */
YOKE_INLINE struct yoke_address yoke_patch_address(const struct yoke_grid *grid,
                                                   const struct yoke_place *place,
                                                   const struct yoke_patch *patch, int lane, int i,
                                                   bool is_halo)
{
    int at[3];
    yoke_find_cell(grid, patch, i, at);
    struct yoke_address address = yoke_address_of(
        grid, at, place->origin[YOKE_SPLIT_AXIS] + yoke_in_tile(lane, i, YOKE_SPLIT_AXIS));
    if (YOKE_Z_FIRST && is_halo)
        address.element = (at[1] * grid->pass.axes[0].size + at[0]) * YOKE_TILE_Z + at[2];
    return address;
}

/* Whether a cell is one that the team owns, once those are grown by so many steps' reach. Shrunk,
 * they are the ones that no other team reads. */
YOKE_INLINE bool yoke_is_within(const struct yoke_place *place, int lane, int i, int steps)
{
    bool is_within = true;
    YOKE_FOR_AXES(axis)
    {
        const int index = yoke_in_tile(lane, i, axis), back = yoke_on(axis, YOKE_BACK),
                  ahead = yoke_on(axis, YOKE_AHEAD);
        if (!yoke_on(axis, YOKE_SPANS))
            is_within &= (index >= place->first[axis] - steps * (steps > 0 ? back : ahead)) &
                         (index < place->end[axis] + steps * (steps > 0 ? ahead : back));
    }
    return is_within;
}

#define YOKE_POST_FIELD(type, name, around, written, rest...) \
    if (stage < 0 || YOKE_HAS(written, stage))                \
        (boards->user_##name + lane)[i * YOKE_TILE_LANES] = patch->cells[i].user_##name;

/* Posts what the stage wrote, or with a stage of -1 every field. */
YOKE_INLINE void yoke_post(const struct yoke_boards *boards, const struct yoke_patch *patch,
                           int lane, int stage)
{
    YOKE_FOR_PATCH(i)
    {
        bool is_rim = false;
        YOKE_FOR_AXES(axis)
        is_rim |=
            yoke_lanes_along(axis) > 1 && (yoke_leaves_patch(i, axis, -yoke_on(axis, YOKE_RADII)) ||
                                           yoke_leaves_patch(i, axis, yoke_on(axis, YOKE_RADII)));
        if (is_rim) {
            YOKE_AROUND(YOKE_POST_FIELD)
        }
    }
}

/* A patch's row, which is one wide load or store where it is aligned. */
#define YOKE_RUN_BYTES(type) (YOKE_PATCH_X * sizeof(type))
#define YOKE_RUN_ALIGNMENT(type) ((YOKE_RUN_BYTES(type) | 16) & -(YOKE_RUN_BYTES(type) | 16))
#define YOKE_RUN_TYPE(type, name, rest...)                        \
    struct yoke_run_##name {                                      \
        _Alignas(YOKE_RUN_ALIGNMENT(type)) type of[YOKE_PATCH_X]; \
    };
YOKE_FIELDS(YOKE_RUN_TYPE)

#define YOKE_FOR_RUNS(i) \
    YOKE_UNROLL          \
    for (int i = 0; i < YOKE_PATCH_CELLS; i += YOKE_PATCH_X)
#define YOKE_FOR_RUN(x) \
    YOKE_UNROLL         \
    for (int x = 0; x < YOKE_PATCH_X; x++)
#define YOKE_SOURCE_BITS(type, name, rest...)                            \
    | ((uint64_t)YOKE_SOURCE(name, 0) | (uint64_t)YOKE_SOURCE(name, 1) | \
       (uint64_t)YOKE_SOURCE(name, 2)) %                                 \
            YOKE_RUN_ALIGNMENT(type)
#define YOKE_TARGET_BITS(type, name, rest...) \
    | (uint64_t)grid->targets.user_##name % YOKE_RUN_ALIGNMENT(type)
#define YOKE_LOAD_RUN(type, name, rest...)                                               \
    const struct yoke_run_##name run_##name =                                            \
        *(YOKE_GLOBAL const struct yoke_run_##name *)(YOKE_SOURCE(name, address.piece) + \
                                                      address.element);                  \
    YOKE_FOR_RUN(x) patch->cells[i + x].user_##name = run_##name.of[x];
#define YOKE_STORE_RUN(type, name, rest...)                             \
    struct yoke_run_##name run_##name;                                  \
    YOKE_FOR_RUN(x) run_##name.of[x] = patch->cells[i + x].user_##name; \
    *(YOKE_GLOBAL struct yoke_run_##name *)(grid->targets.user_##name + element) = run_##name;

YOKE_INLINE bool yoke_runs_are_aligned(const struct yoke_grid *grid, const struct yoke_place *place)
{
    const struct yoke_pass_axis *along = &grid->pass.axes[0];
    const int cuts =
        yoke_on(0, YOKE_SPANS) ? 0 : along->size | along->back | along->stride | place->origin[0];
    return YOKE_PATCH_X > 1 && ((YOKE_PATCH_X | cuts) & (YOKE_PATCH_X - 1)) == 0 &&
           !(0 YOKE_FIELDS(YOKE_SOURCE_BITS) YOKE_WRITTEN(YOKE_TARGET_BITS));
}

#define YOKE_LOAD_CELL(type, name, rest...) \
    patch->cells[i].user_##name = YOKE_SOURCE(name, address.piece)[address.element];
#define YOKE_LOAD_PATCH(FIELDS, is_halo, is_wanted)                       \
    if (yoke_runs_are_aligned(grid, place)) {                             \
        YOKE_FOR_RUNS(i) if (is_wanted)                                   \
        {                                                                 \
            const struct yoke_address address =                           \
                yoke_patch_address(grid, place, patch, lane, i, is_halo); \
            FIELDS(YOKE_LOAD_RUN)                                         \
        }                                                                 \
    } else {                                                              \
        YOKE_FOR_PATCH(i) if (is_wanted)                                  \
        {                                                                 \
            const struct yoke_address address =                           \
                yoke_patch_address(grid, place, patch, lane, i, is_halo); \
            FIELDS(YOKE_LOAD_CELL)                                        \
        }                                                                 \
    }

YOKE_INLINE void yoke_load_patch(const struct yoke_grid *grid, const struct yoke_place *place,
                                 struct yoke_patch *patch, int lane)
{
    YOKE_FOR_AXES(axis)
    patch->corner[axis] =
        yoke_in_grid(grid, axis, place->origin[axis] + yoke_in_tile(lane, 0, axis));
    patch->terms = yoke_no_terms();
    YOKE_LOAD_PATCH(YOKE_FIELDS, false, true)
}

YOKE_INLINE void yoke_load_halo(const struct yoke_grid *grid, const struct yoke_place *place,
                                struct yoke_patch *patch, int lane){
    YOKE_LOAD_PATCH(YOKE_WRITTEN, true,
                    yoke_is_within(place, lane, i, grid->pass.depth) &
                        !yoke_is_within(place, lane, i, 0))}

/* Stores the cells that the team owns, or only those in other teams' halos. */
YOKE_INLINE void yoke_store_patch(const struct yoke_grid *grid, const struct yoke_place *place,
                                  const struct yoke_patch *patch, int lane, bool all)
{
#define YOKE_IS_STORED(i) \
    (yoke_is_within(place, lane, i, 0) & (all | !yoke_is_within(place, lane, i, -grid->pass.depth)))
    if (yoke_runs_are_aligned(grid, place)) {
        YOKE_FOR_RUNS(i)
        if (YOKE_IS_STORED(i)) {
            const int element = yoke_patch_address(grid, place, patch, lane, i, !all).element;
            YOKE_WRITTEN(YOKE_STORE_RUN)
        }
    } else {
        YOKE_FOR_PATCH(i)
        if (YOKE_IS_STORED(i))
            yoke_store_cell(grid, yoke_patch_address(grid, place, patch, lane, i, !all).element,
                            patch->cells[i]);
    }
}

#define YOKE_ADD_TERM(type, name, how, its_stage) \
    if ((its_stage) == stage)                     \
        YOKE_COMBINE(how, sum.user_##name, terms.user_##name);

YOKE_INLINE struct yoke_terms yoke_add_terms(int stage, struct yoke_terms sum,
                                             struct yoke_terms terms)
{
    YOKE_RECORDED(YOKE_ADD_TERM)
    return sum;
}

YOKE_INLINE struct yoke_cell yoke_update_cell(const struct yoke_grid *grid,
                                              const struct yoke_place *place,
                                              const struct yoke_boards *boards,
                                              struct yoke_patch *patch, int lane, int i, int stage,
                                              int step)
{
    const struct yoke_view view = {patch, boards, lane, i};
    struct yoke_terms terms = yoke_no_terms();
    int at[3];
    yoke_find_cell(grid, patch, i, at);
    const struct yoke_cell cell = yoke_update(grid, &view, stage, step, at, &terms);
    if (YOKE_RECORDS && yoke_is_within(place, lane, i, 0))
        patch->terms = yoke_add_terms(stage, patch->terms, terms);
    return cell;
}

YOKE_INLINE void yoke_update_patch(const struct yoke_grid *grid, const struct yoke_place *place,
                                   const struct yoke_boards *boards, struct yoke_patch *patch,
                                   int lane, int stage, int step)
{
    struct yoke_cell next[YOKE_PATCH_CELLS];
    YOKE_FOR_PATCH(i)
    next[i] = yoke_update_cell(grid, place, boards, patch, lane, i, stage, step);
    YOKE_FOR_PATCH(i)
    patch->cells[i] = next[i];
}

/* A stage that writes what it reads around may post only when all the lanes have read. */
#define YOKE_OVERWRITES(type, name, around, written, rest...) | ((around) & (written))
#define YOKE_RUN_STAGE(stage, rest...)                                                  \
    YOKE_LANES(lane) {                                                                  \
        yoke_update_patch(&grid, &place, &boards, &YOKE_OWN(patch), lane, stage, step); \
        if (!YOKE_HAS(0 YOKE_AROUND(YOKE_OVERWRITES), stage))                           \
            yoke_post(&boards, &YOKE_OWN(patch), lane, stage);                          \
    }                                                                                   \
    if (YOKE_HAS(0 YOKE_AROUND(YOKE_OVERWRITES), stage))                                \
        YOKE_LANES(lane)                                                                \
            yoke_post(&boards, &YOKE_OWN(patch), lane, stage);

#define YOKE_FOLDERS 16
#define YOKE_FOLD_TERM(type, name, how, rest...) \
    YOKE_COMBINE(how, sum.user_##name, terms[i].user_##name);

YOKE_INLINE struct yoke_terms yoke_fold_terms(YOKE_SHARED const struct yoke_terms *terms, int first,
                                              int end, int stride)
{
    struct yoke_terms sum = yoke_no_terms();
    for (int i = first; i < end; i += stride) {
        YOKE_RECORDED(YOKE_FOLD_TERM)
    }
    return sum;
}

#if YOKE_IS_RESIDENT
#define YOKE_MEETING_PARAMETERS , YOKE_TOGETHER, YOKE_INOUT(unsigned, meeting)
#else
#define YOKE_MEETING_PARAMETERS
#endif

/* Halos pass through each buffer in turn, so that no team overwrites what another still reads. */
#define YOKE_ROUTE_FIELD(type, name, rest...)                  \
    route.sources.user_##name[1] = route.targets.user_##name = \
        through_old ? (YOKE_GLOBAL type *)old_##name : new_##name;

YOKE_KERNEL(yoke_stencil, YOKE_TEAM(YOKE_TILE_LANES), YOKE_TILE_COST,
            YOKE_LOCAL(struct yoke_terms, tree,
                       [YOKE_RECORDS ? YOKE_TILE_LANES + YOKE_FOLDERS : 1]),
            YOKE_GRID_PARAMETERS YOKE_RECORDED(YOKE_PARTIAL_PARAMETER)
                YOKE_MEETING_PARAMETERS YOKE_AROUND(YOKE_BOARD_PARAMETER))
{
    YOKE_DECLARE_GRID(grid);
    const struct yoke_place place = yoke_place_of(&grid, yoke_at.index);
    const struct yoke_boards boards = {0, YOKE_AROUND(YOKE_BOARD_ARGUMENT)};
    YOKE_PRIVATE(struct yoke_patch, patch);
    YOKE_LANES(lane) {
        yoke_load_patch(&grid, &place, &YOKE_OWN(patch), lane);
        yoke_post(&boards, &YOKE_OWN(patch), lane, -1);
    }
    bool through_old = false;
    for (int step = 0;; through_old = !through_old) {
        for (const int end = min(step + pass.depth, pass.steps); step < end; step++) {
            YOKE_STAGES(YOKE_RUN_STAGE)
#if YOKE_RECORDS
            YOKE_LANES(lane) {
                tree[YOKE_FOLDERS + lane] = YOKE_OWN(patch).terms;
                YOKE_OWN(patch).terms = yoke_no_terms();
            }
            YOKE_SPREAD(i, YOKE_FOLDERS)
                tree[i] = yoke_fold_terms(tree + YOKE_FOLDERS, i, YOKE_TILE_LANES, YOKE_FOLDERS);
            YOKE_SPREAD(i, 1) {
                const struct yoke_terms terms = yoke_fold_terms(tree, 0, YOKE_FOLDERS, 1);
                YOKE_RECORDED(YOKE_RECORD_TERM)
            }
#endif
        }
        if (!YOKE_IS_RESIDENT || step == pass.steps)
            break;
#if YOKE_IS_RESIDENT
        struct yoke_grid route = grid;
        YOKE_WRITTEN(YOKE_ROUTE_FIELD)
        YOKE_LANES(lane)
            yoke_store_patch(&route, &place, &YOKE_OWN(patch), lane, false);
        YOKE_MEET(meeting);
        YOKE_LANES(lane) {
            yoke_load_halo(&route, &place, &YOKE_OWN(patch), lane);
            yoke_post(&boards, &YOKE_OWN(patch), lane, -1);
        }
#endif
    }
#if YOKE_IS_RESIDENT
    if (through_old)
        YOKE_MEET(meeting);
#endif
    YOKE_LANES(lane)
        yoke_store_patch(&grid, &place, &YOKE_OWN(patch), lane, true);
}
