/* How the threads of a GPU launch cover its range. kernels/geometry.c sizes the launch to match.
 *
 * A small launch is bound by latency, and gives a thread one point. A large one is bound by
 * memory, and gives it YOKE_BURST points, so that their loads are in flight together.
 *
 * A small launch may start before its predecessor ends. It finds its place meanwhile, and calls
 * yoke_await() before it touches a buffer or ends. */

#include "launch.h"

#define YOKE_BURST 4

/* Visits the points at x, x + step, ... of one row. All three count from the range's start. */
YOKE_INLINE void yoke_visit_burst(const struct yoke_context *context,
                                  const struct yoke_frame *frame, struct yoke_accumulators *own,
                                  unsigned x, unsigned y, unsigned z, int step)
{
    const int *begin = frame->range.begin;
    const unsigned nx = yoke_extent(frame, 0);
    if (x + (YOKE_BURST - 1) * step < nx) {
        const int first = begin[0] + x;
        YOKE_UNROLL
        for (int i = 0; i < YOKE_BURST; i++)
            yoke_visit(context, frame, own, 0, first + i * step, begin[1] + y, begin[2] + z, false);
    } else {
#pragma unroll 1
        for (; x < nx; x += step)
            yoke_visit(context, frame, own, 0, begin[0] + x, begin[1] + y, begin[2] + z, false);
    }
}

#if YOKE_REDUCTION_COUNT

/* A flat kernel's team takes a tile: 2^shift lanes along x and the rest along y. */
struct yoke_tiling {
    int shift;
    bool bursts;
    unsigned across, down;
    uint64_t tiles;
    int pieces;
};

YOKE_INLINE struct yoke_tiling yoke_tile(const struct yoke_frame *frame)
{
    struct yoke_tiling tiling = {0, false, 0, 0, yoke_volume(frame), 0};
    if (!YOKE_IS_TEAM) {
        const unsigned nx = yoke_extent(frame, 0);
        tiling.shift = 32 - yoke_leading_zeros(min(nx - 1, YOKE_LANE_COUNT - 1U));
        tiling.bursts = nx >= YOKE_BURST * YOKE_LANE_COUNT &&
                        tiling.tiles > YOKE_MAX_PARTIALS * YOKE_LANE_COUNT;
        const unsigned width = (tiling.bursts ? YOKE_BURST : 1) << tiling.shift;
        const unsigned height = YOKE_LANE_COUNT >> tiling.shift;
        tiling.across = (nx + width - 1) >> (31 - yoke_leading_zeros(width));
        tiling.down = (yoke_extent(frame, 1) + height - 1) >> (31 - yoke_leading_zeros(height));
        tiling.tiles = (uint64_t)tiling.across * tiling.down * yoke_extent(frame, 2);
    }
    tiling.pieces = tiling.tiles < YOKE_MAX_PARTIALS ? (int)tiling.tiles : YOKE_MAX_PARTIALS;
    return tiling;
}

YOKE_INLINE void yoke_visit_tile(const struct yoke_context *context, const struct yoke_frame *frame,
                                 struct yoke_accumulators *own, struct yoke_tiling tiling,
                                 uint64_t tile, bool large)
{
    const int *begin = frame->range.begin;
    const uint64_t band = large ? tile / tiling.across : (unsigned)tile / tiling.across;
    const unsigned z = large ? band / tiling.down : (unsigned)band / tiling.down;
    const bool bursts = large && tiling.bursts;
    const unsigned x =
        ((unsigned)(tile - band * tiling.across) << tiling.shift) * (bursts ? YOKE_BURST : 1) +
        (YOKE_LANE_ID & ((1 << tiling.shift) - 1));
    const unsigned y =
        (unsigned)(band - (uint64_t)z * tiling.down) * (YOKE_LANE_COUNT >> tiling.shift) +
        (YOKE_LANE_ID >> tiling.shift);
    if (bursts)
        yoke_visit_burst(context, frame, own, x, y, z, YOKE_LANE_COUNT);
    else if ((x < yoke_extent(frame, 0)) & (y < yoke_extent(frame, 1))) {
        yoke_await(!large);
        yoke_visit(context, frame, own, 0, begin[0] + x, begin[1] + y, begin[2] + z, false);
    }
}

/* A small launch has no more points than a lane of each piece. */
YOKE_INLINE void yoke_cover(const struct yoke_context *context, const struct yoke_frame *frame,
                            YOKE_SHARED struct yoke_totals *tree,
                            YOKE_GLOBAL struct yoke_totals *partials, bool large)
{
    const struct yoke_tiling tiling = yoke_tile(frame);
    yoke_await(!large && YOKE_IS_TEAM);
    for (int piece = yoke_group_id(0); piece < tiling.pieces; piece += yoke_group_count(0)) {
        struct yoke_accumulators own;
        yoke_reduction_reset(&own);
        for (uint64_t tile = piece; tile < tiling.tiles; tile += tiling.pieces) {
            if (YOKE_IS_TEAM)
                yoke_visit_nth(context, frame, &own, tile);
            else
                yoke_visit_tile(context, frame, &own, tiling, tile, large);
        }
        yoke_await(!large);
        yoke_reduction_end_piece(&own, tree, partials + piece);
    }
    yoke_await(!large);
}

#define YOKE_DECLARE_TREE YOKE_LOCAL_STORAGE struct yoke_totals tree[YOKE_LANE_COUNT]
#define YOKE_COVER(large) \
    YOKE_DECLARE_TREE;    \
    yoke_cover(&context, &frame, tree, (YOKE_GLOBAL struct yoke_totals *)partials, large)
#define YOKE_FINISH()                                                                         \
    YOKE_DECLARE_TREE;                                                                        \
    const int pieces = yoke_tile(&frame).pieces;                                              \
    yoke_await(true);                                                                         \
    yoke_reduction_finish(&context, &frame, tree, (YOKE_GLOBAL struct yoke_totals *)partials, \
                          pieces)

#else

#define YOKE_COVER(large) yoke_cover(&context, &frame, large, YOKE_FIRST_GROUPS(large))

/* A grid that is too tall for one launch is cut, and each part is told where it starts. */
YOKE_INLINE void yoke_cover(const struct yoke_context *context, const struct yoke_frame *frame,
                            bool large, unsigned first_group_y, unsigned first_group_z)
{
    const int *begin = frame->range.begin;
    const unsigned lane = yoke_local_id(0), group_y = first_group_y + yoke_group_id(1);
    const unsigned x =
        YOKE_IS_TEAM ? yoke_group_id(0) : yoke_group_id(0) * yoke_local_size(0) + lane;
    const unsigned y = YOKE_IS_TEAM ? group_y : group_y * yoke_local_size(1) + yoke_local_id(1);
    const unsigned z = first_group_z + yoke_group_id(2);
    const bool row_is_inside = (y < yoke_extent(frame, 1)) & (z < yoke_extent(frame, 2));

    /* Runs of 32 lanes take adjacent points. That is for coalescing alone. */
    if (large && !YOKE_IS_TEAM) {
        if (row_is_inside)
            yoke_visit_burst(context, frame, 0, (x - lane % 32) * YOKE_BURST + lane % 32, y, z, 32);
        return;
    }
    const struct yoke_point point =
        yoke_locate(frame, begin[0] + x, begin[1] + y, begin[2] + z, false);
    const bool is_inside = row_is_inside & (x < yoke_extent(frame, 0));
    yoke_await_at(!large, is_inside, point);
#if YOKE_ON_CORES && !YOKE_IS_TEAM
    /* There a group is a vector loop, which is twice as fast without masks. */
    if (((yoke_group_id(0) + 1) * yoke_local_size(0) <= yoke_extent(frame, 0)) &
        ((group_y + 1) * yoke_local_size(1) <= yoke_extent(frame, 1))) {
        if (z < yoke_extent(frame, 2))
            yoke_visit_point(context, frame, 0, 0, point);
        return;
    }
#endif
    if (is_inside)
        yoke_visit_point(context, frame, 0, 0, point);
}

#endif
