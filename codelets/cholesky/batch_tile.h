/* For the portable batch kernels: finding a member, and moving its tiles through local arrays. The
 * kernels see L alone, and here an upper triangle is turned into it. */
#pragma once

#include "batch_teams.h"

#ifndef REAL
#define REAL double
#endif

enum { MOST_A_LANE = 32 };

struct triangle {
    YOKE_GLOBAL REAL *entries;
    int order, stride, upper;
};

/* Where a tile lies in L, and its shape in a local array, which holds it by columns. */
struct window {
    int top, left, rows, columns, pitch;
};

YOKE_INLINE int member_at(struct yoke_batch_call call, YOKE_GLOBAL const int *bins, int place)
{
    return call.is_binned ? bins[YOKE_BIN_COUNT + place] : place;
}

YOKE_INLINE YOKE_GLOBAL REAL *matrix_at(YOKE_GLOBAL const REAL *values, int64_t room, int64_t start)
{
    return room < 0 ? (YOKE_GLOBAL REAL *)start : (YOKE_GLOBAL REAL *)values + start;
}

/* Neighbouring lanes take entries that are neighbours in memory. */
YOKE_INLINE int row_of(struct window window, bool upper, unsigned index)
{
    return upper ? index / window.columns : index % window.rows;
}

YOKE_INLINE int column_of(struct window window, bool upper, unsigned index)
{
    return upper ? index % window.columns : index / window.rows;
}

YOKE_INLINE YOKE_GLOBAL REAL *entry_of(struct triangle l, bool upper, int row, int column)
{
    return l.entries +
           (upper ? (int64_t)row * l.stride + column : (int64_t)column * l.stride + row);
}

/* With no branch and no store between them, a lane's loads are all in flight together. */
YOKE_INLINE void fetch_from(struct triangle l, bool upper, struct window window,
                            YOKE_SHARED REAL *tile, int lane, int lanes)
{
    const int turns = window.rows * window.columns / lanes;
    REAL fetched[MOST_A_LANE];
    YOKE_UNROLL
    for (int turn = 0; turn < turns; turn++) {
        const int index = turn * lanes + lane;
        const int row = min(window.top + row_of(window, upper, index), l.order - 1);
        const int column = min(window.left + column_of(window, upper, index), row);
        fetched[turn] = *entry_of(l, upper, row, column);
    }
    YOKE_UNROLL
    for (int turn = 0; turn < turns; turn++) {
        const int index = turn * lanes + lane;
        tile[column_of(window, upper, index) * window.pitch + row_of(window, upper, index)] =
            fetched[turn];
    }
}

/* One lane's part in filling `tile`. A place outside the triangle gets some entry from inside. */
YOKE_INLINE void fetch_tile(struct triangle l, struct window window, YOKE_SHARED REAL *tile,
                            int lane, int lanes)
{
    if (l.upper)
        fetch_from(l, true, window, tile, lane, lanes);
    else
        fetch_from(l, false, window, tile, lane, lanes);
}

YOKE_INLINE void store_tile(struct triangle l, struct window window, YOKE_SHARED const REAL *tile,
                            int lane, int lanes)
{
    for (int index = lane; index < window.rows * window.columns; index += lanes) {
        const int row = row_of(window, l.upper, index), column = column_of(window, l.upper, index);
        if (window.top + row < l.order && window.left + column <= window.top + row)
            *entry_of(l, l.upper, window.top + row, window.left + column) =
                tile[column * window.pitch + row];
    }
}
