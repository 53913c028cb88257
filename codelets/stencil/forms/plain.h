/* The plain form: one stage of one step, a cell at a time. It is the reference for the others. */

#include "cell.h"

struct yoke_view {
    const struct yoke_grid *grid;
    struct yoke_point point;
};

/* A CPU vectorises the runtime's own clamp, which is YOKE_PREVIOUS and YOKE_NEXT. */
YOKE_INLINE int yoke_nearest(const struct yoke_view *view, int axis, int d)
{
    const struct yoke_point *point = &view->point;
    if (d == 0)
        return point->index[axis];
    if (axis == 0 && !yoke_is_periodic(0) && d * d == 1)
        return d < 0 ? point->previous[0] : point->next[0];
    return yoke_confine(axis, point->index[axis] + d, view->grid->pass.axes[axis].size);
}

YOKE_INLINE int yoke_outside(const struct yoke_view *view, int axis, int d)
{
    return view->point.index[axis] + d - yoke_nearest(view, axis, d);
}

YOKE_INLINE struct yoke_cell yoke_look(const struct yoke_view *view, const int d[3])
{
    int at[3];
    YOKE_FOR_AXES(axis)
    at[axis] = yoke_nearest(view, axis, d[axis]);
    const int row = yoke_is_periodic(YOKE_SPLIT_AXIS)
                        ? view->point.index[YOKE_SPLIT_AXIS] + d[YOKE_SPLIT_AXIS]
                        : at[YOKE_SPLIT_AXIS];
    return yoke_load_cell(view->grid, yoke_address_of(view->grid, at, row));
}

#include "update.h"

#define YOKE_PARTIAL_PARAMETER(type, name, how, stage) \
    , YOKE_REDUCTION(how, type, partial_##name, 0)
#define YOKE_RUN_STAGE(stage, rest...) \
    cell = yoke_update(&grid, &view, stage, 0, yoke_at.index, &terms);
#define YOKE_RECORD_TERM(type, name, rest...) YOKE_REDUCE(partial_##name, terms.user_##name);

YOKE_KERNEL(yoke_stencil, YOKE_COST(YOKE_FLOPS * nx * ny * nz, YOKE_BYTES * nx * ny * nz),
            YOKE_GRID_PARAMETERS YOKE_RECORDED(YOKE_PARTIAL_PARAMETER))
{
    YOKE_DECLARE_GRID(grid);
    const struct yoke_view view = {&grid, yoke_at};
    const struct yoke_address address =
        yoke_address_of(&grid, yoke_at.index, yoke_at.index[YOKE_SPLIT_AXIS]);
    struct yoke_terms terms = yoke_no_terms();
    struct yoke_cell cell = yoke_load_cell(&grid, address);
    YOKE_STAGES(YOKE_RUN_STAGE)
    yoke_store_cell(&grid, address.element, cell);
    YOKE_RECORDED(YOKE_RECORD_TERM)
}
