/* Folds a pass's partial results into a reduction's series: a team for each step. The text before
 * this defines YOKE_TYPE and YOKE_HOW. */

#include "pass.h"

#define YOKE_COLLECTORS 64

YOKE_KERNEL(yoke_stencil_collect, YOKE_TEAM(YOKE_COLLECTORS),
            YOKE_LOCAL(YOKE_TYPE, tree, [YOKE_COLLECTORS]), YOKE_IN(YOKE_TYPE, partials),
            YOKE_INOUT(YOKE_TYPE, series), YOKE_VALUE(struct yoke_partials_shape, shape),
            YOKE_VALUE(struct yoke_series_place, place))
{
    YOKE_TEAMS(step) {
        YOKE_LANES(lane) {
            YOKE_TYPE total = YOKE_IDENTITY(YOKE_HOW, YOKE_TYPE);
            for (int team = lane; team < shape.teams; team += YOKE_COLLECTORS)
                YOKE_COMBINE(YOKE_HOW, total, partials[step * shape.teams + team]);
            tree[lane] = total;
        }
        YOKE_SPREAD(i, 1) {
            const unsigned element = (place.first + (uint64_t)step) % place.length;
            YOKE_TYPE total =
                shape.continues ? series[element] : YOKE_IDENTITY(YOKE_HOW, YOKE_TYPE);
            for (int lane = 0; lane < YOKE_COLLECTORS; lane++)
                YOKE_COMBINE(YOKE_HOW, total, tree[lane]);
            series[element] = total;
        }
    }
}
