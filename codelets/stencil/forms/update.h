/* One stage on one cell. The form that includes this has defined:
 *
 *   struct yoke_view       a cell, as the form holds it
 *   yoke_look(view, d)     the fields at offset d, or at the cell that yoke_confine() puts there
 *   yoke_outside(view, axis, d)   yoke_excess() of that offset
 */

#define YOKE_NEAR_COUNT (2 * YOKE_NEAR_MIDDLE + 1)
#define YOKE_NEAR_MEMBER(type, name, rest...) type user_##name[YOKE_NEAR_COUNT];

struct yoke_neighbours {
    YOKE_AROUND(YOKE_NEAR_MEMBER)
    char never_empty;
};

#define YOKE_CALL_BODY(index, call) \
    if ((index) == body)            \
        call;

/* The calls name these parameters and `next`. */
YOKE_INLINE struct yoke_cell yoke_call_body(const struct yoke_grid *grid, int body, int64_t step,
                                            const int at[3], const struct yoke_cell cell,
                                            const struct yoke_neighbours *near,
                                            struct yoke_terms *terms)
{
    struct yoke_point point;
    YOKE_FOR_AXES(axis)
    {
        point.index[axis] = at[axis];
        point.previous[axis] = max(at[axis] - 1, 0);
        point.next[axis] = min(at[axis] + 1, grid->pass.axes[axis].size - 1);
    }
    struct yoke_cell next = cell;
    YOKE_BODIES(YOKE_CALL_BODY)
    return next;
}

#define YOKE_FIX_FIELD(type, name, rest...) \
    cell.user_##name = (type)grid->settings.fixed[axis][high];

/* Turns the nearest cell inside into the one beyond a face. */
YOKE_INLINE struct yoke_cell yoke_cross_face(const struct yoke_grid *grid,
                                             const struct yoke_view *view, int64_t step,
                                             const int at[3], const int d[3], int axis,
                                             struct yoke_cell cell)
{
    const bool high = d[axis] > 0;
    const int face = yoke_face_at(axis, high);
    if (face == YOKE_IS_FIXED) {
        YOKE_FIXED(YOKE_FIX_FIELD)
        return cell;
    }
    int ghost[3];
    YOKE_FOR_AXES(other)
    {
        const int size = grid->pass.axes[other].size;
        ghost[other] = other == axis ? yoke_outside(view, axis, d[axis]) + (high ? size - 1 : 0)
                                     : yoke_confine(other, at[other] + d[other], size);
    }
    return yoke_call_body(grid, face, step, ghost, cell, 0, 0);
}

YOKE_INLINE struct yoke_cell yoke_neighbour(const struct yoke_grid *grid,
                                            const struct yoke_view *view, int64_t step,
                                            const int at[3], int dx, int dy, int dz)
{
    const int d[3] = {dx, dy, dz};
    struct yoke_cell cell = yoke_look(view, d);
    YOKE_FOR_AXES(axis)
    if (d[axis] && yoke_face_at(axis, d[axis] > 0) >= YOKE_IS_FIXED &&
        yoke_outside(view, axis, d[axis]))
        cell = yoke_cross_face(grid, view, step, at, d, axis, cell);
    return cell;
}

#define YOKE_KEEP_NEIGHBOUR(type, name, rest...) near.user_##name[index] = neighbour.user_##name;
#define YOKE_GATHER_OFFSET(stages, dx, dy, dz)                                               \
    if (YOKE_HAS(stages, stage)) {                                                           \
        const struct yoke_cell neighbour = yoke_neighbour(grid, view, step, at, dx, dy, dz); \
        const int index = YOKE_NEAR_MIDDLE + YOKE_NEAR_INDEX(dx, dy, dz);                    \
        YOKE_AROUND(YOKE_KEEP_NEIGHBOUR)                                                     \
    }

/* Adds the cell's share of reductions to `terms`. */
YOKE_INLINE struct yoke_cell yoke_update(const struct yoke_grid *grid, const struct yoke_view *view,
                                         int stage, int step_in_pass, const int at[3],
                                         struct yoke_terms *terms)
{
    const int64_t step = grid->pass.first_step + step_in_pass;
    const int here[3] = {0, 0, 0};
    struct yoke_neighbours near;
    YOKE_OFFSETS(YOKE_GATHER_OFFSET)
    return yoke_call_body(grid, stage, step, at, yoke_look(view, here), &near, terms);
}
