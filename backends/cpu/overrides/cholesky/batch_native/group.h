/* A group of small members as one matrix L whose entries are vectors, with a lane for each member.
 * It is padded with zeros, and lies in strips of LANES rows, each column after column. */
#pragma once

#include "interface.h"
#include "vectors.h"

enum {
    GROUP_STRIPS = howmany(YOKE_GROUP_ORDER, LANES),
    GROUP_ENTRIES = GROUP_STRIPS * (GROUP_STRIPS + 1) / 2 * LANES * LANES,
};

/* The next in its row is LANES further on. */
INLINE vector *entry_of(vector *l, unsigned long row, unsigned long column)
{
    const unsigned long strip = row / LANES;
    return l + (strip * (strip + 1) * (LANES / 2) + column) * LANES + row % LANES;
}

/* A walk through the next group's triangles, which asks the cache for a line of each at a step. Its
 * steps are spread over the present group's work, as a burst would only wait for memory. */
struct lookahead {
    const struct yoke_member *members;
    bool upper;
    int columns, rows, stride;
    int column;
    long offset, last; /* In each member: of the next entry, and of this column's last. */
};

/* A masked load waits for the lines of all its lanes, so columns are rounded out to whole vectors.
 */
INLINE void enter_column(struct lookahead *ahead, int column)
{
    const long start = (long)column * ahead->stride;
    ahead->column = column;
    ahead->offset = start + (ahead->upper ? 0 : column & -LANES);
    ahead->last = start + ((ahead->upper ? column : ahead->rows - 1) | (LANES - 1));
}

/* Members of different strides are each taken for one long column, as if they had no padding. */
INLINE struct lookahead begin_lookahead(const struct yoke_member_group *group, bool upper)
{
    const int order = group->largest, stride = group->members[0].stride;
    bool are_alike = true;
    UNROLLED(i, 1, LANES)
        are_alike &= group->members[i].stride == stride;
    struct lookahead ahead = {group->members, upper, order, order, stride};
    if (!are_alike)
        ahead = (struct lookahead){group->members, false, 1, order * order};
    enter_column(&ahead, 0);
    return ahead;
}

INLINE void look_ahead(struct lookahead *ahead)
{
    if (ahead->column >= ahead->columns)
        return;
    UNROLLED(i, 0, LANES)
        __builtin_prefetch((REAL *)ahead->members[i].matrix + ahead->offset);
    if (ahead->offset < ahead->last)
        ahead->offset = MIN(ahead->offset + 64 / REAL_BYTES, ahead->last);
    else
        enter_column(ahead, ahead->column + 1);
}

/* The same column of each member, and the rows of it that may be touched, as bits. */
struct columns {
    REAL *of[LANES];
    uint64_t rows[LANES];
};

/* Moves LANES rows of the columns to or from entries that lie `step` apart. */
INLINE void move_rows(const struct columns *columns, long row, vector *entries, int step,
                      bool gathers)
{
    vector block[LANES];
    UNROLLED(i, 0, LANES)
        block[i] =
            gathers ? load_lanes(columns->of[i] + row, columns->rows[i] >> row) : entries[i * step];
    transpose(block);
    UNROLLED(i, 0, LANES)
        if (gathers)
            entries[i * step] = block[i];
        else
            store_lanes(columns->of[i] + row, columns->rows[i] >> row, block[i]);
}

INLINE void move_stored(const struct yoke_member_group *group, bool upper, vector *l, int order,
                        struct lookahead *ahead, bool gathers)
{
    struct columns columns;
    UNROLLED(i, 0, LANES) {
        columns.of[i] = group->members[i].matrix;
        columns.rows[i] = first_lanes(group->members[i].order);
    }
    ROLLED
    for (int j = 0; j < order; j++) {
        if (upper) {
            UNROLLED(i, 0, LANES)
                columns.rows[i] = j < group->members[i].order ? first_lanes(j + 1) : 0;
        }
        const int end = upper ? j + 1 : order;
        ROLLED
        for (int row = upper ? 0 : j & -LANES; row < end; row += LANES)
            if (upper)
                move_rows(&columns, row, entry_of(l, j, row), LANES, gathers);
            else
                move_rows(&columns, row, entry_of(l, row, j), 1, gathers);
        UNROLLED(i, 0, LANES) {
            columns.of[i] += group->members[i].stride;
            columns.rows[i] &= columns.rows[i] - 1;
        }
        look_ahead(ahead);
    }
}

/* Between the members' triangles and the first `order` rows of L. */
INLINE void move_triangles(const struct yoke_member_group *group, bool upper, vector *l, int order,
                           struct lookahead *ahead, bool gathers)
{
    if (upper)
        move_stored(group, true, l, order, ahead, gathers);
    else
        move_stored(group, false, l, order, ahead, gathers);
}
