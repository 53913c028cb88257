/* Loading patches from the grid, and storing them there. It follows patch.h. */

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

/* Compilers of OpenCL would merge the two branches below, and so lose the wide loads. */
#ifndef yoke_pin_loads
#define yoke_pin_loads() ((void)0)
#endif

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
        if (YOKE_PATCH_X > 1)                                             \
            yoke_pin_loads();                                             \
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
                    yoke_is_within(place, lane, i, grid -> pass.depth) &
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
