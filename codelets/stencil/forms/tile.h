/* What the blocked forms share. A team takes a tile, and steps it as if it were a small grid with
 * the real one's faces. No tile crosses a face, so where its rim is a real face that is right.
 * Elsewhere the error creeps in by the stages' reach at each step, and stays within the halo. */

#include "cell.h"

struct yoke_place {
    int origin[3];
    int first[3], end[3]; /* The cells that the team owns, from the origin. */
    int team, teams;
};

YOKE_INLINE struct yoke_place yoke_place_of(const struct yoke_grid *grid, const int team[3])
{
    const struct yoke_pass_axis *axes = grid->pass.axes;
    struct yoke_place place;
    YOKE_FOR_AXES(axis)
    {
        const struct yoke_pass_axis *along = &axes[axis];
        const int start = along->start + team[axis] * along->stride;
        const int origin = place.origin[axis] =
            yoke_on(axis, YOKE_SPANS) ? 0 : min(start, along->high - along->extent);
        const bool is_last = team[axis] + 1 == along->tiles;
        place.first[axis] = (team[axis] ? start + along->back : along->begin) - origin;
        place.end[axis] = (is_last ? along->end : start + along->back + along->stride) - origin;
    }
    place.team = (team[2] * axes[1].tiles + team[1]) * axes[0].tiles + team[0];
    place.teams = axes[0].tiles * axes[1].tiles * axes[2].tiles;
    return place;
}

YOKE_INLINE bool yoke_owns(const struct yoke_place *place, int axis, int index)
{
    return (index >= place->first[axis]) & (index < place->end[axis]);
}

/* A reduction has a partial result for each step and team. */
#define YOKE_PARTIAL_PARAMETER(type, name, rest...) , YOKE_OUT(type, partial_##name)
#define YOKE_RECORD_TERM(type, name, rest...) \
    partial_##name[step * place.teams + place.team] = terms.user_##name;

#define YOKE_TILE_COST YOKE_COST(YOKE_FLOPS * nx * ny * nz, YOKE_BYTES * nx * ny * nz)
