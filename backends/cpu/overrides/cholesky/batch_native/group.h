/* A group of small members as one matrix whose entries are vectors, with a lane for each member.
 * The triangle is packed, column after column as the members have it, and padded with zeros. */
#pragma once

#include "interface.h"
#include "vectors.h"

/* Columns are moved in whole blocks, so the last may spill over. */
enum { GROUP_ENTRIES = YOKE_GROUP_ORDER * (YOKE_GROUP_ORDER + 1) / 2 + LANES };

struct interleaved {
    vector *entries;
    int order;
    bool upper;
};

/* L(row, column), in either triangle. */
INLINE vector *entry_of(struct interleaved l, long row, long column)
{
    return l.entries + (l.upper ? (row * (row + 1) >> 1) + column
                                : (column * (2 * l.order - column - 1) >> 1) + row);
}

/* The same column of each member, and the rows of it that may be touched, as bits. */
struct columns {
    REAL *of[LANES];
    uint64_t rows[LANES];
};

/* Moves rows `first` up to `end` between the columns and `entries`, which starts with the first. */
INLINE void move_columns(const struct columns *columns, int first, int end, vector *entries,
                         bool gathers)
{
    ROLLED
    for (int row = first; row < end; row += LANES, entries += LANES) {
        vector block[LANES];
        UNROLLED(i, 0, LANES)
            block[i] =
                gathers ? load_lanes(columns->of[i] + row, columns->rows[i] >> row) : entries[i];
        transpose(block);
        UNROLLED(i, 0, LANES)
            if (gathers)
                entries[i] = block[i];
            else
                store_lanes(columns->of[i] + row, columns->rows[i] >> row, block[i]);
    }
}

INLINE void move_triangles(const struct yoke_member_group *group, struct interleaved l,
                           bool gathers)
{
    struct columns columns;
    UNROLLED(i, 0, LANES) {
        columns.of[i] = group->members[i].matrix;
        columns.rows[i] = first_lanes(group->members[i].order);
    }
    ROLLED
    for (int j = 0; j < l.order; j++) {
        if (l.upper) {
            UNROLLED(i, 0, LANES)
                columns.rows[i] = j < group->members[i].order ? first_lanes(j + 1) : 0;
            move_columns(&columns, 0, j + 1, entry_of(l, j, 0), gathers);
        } else {
            move_columns(&columns, j, l.order, entry_of(l, j, j), gathers);
        }
        UNROLLED(i, 0, LANES)
            columns.of[i] += group->members[i].stride;
    }
}

/* Has the cache fetch a share of a group's triangles: part `part` of `parts`. */
static void prefetch_triangles(const struct yoke_member_group *group, bool upper, int part,
                               int parts)
{
    const int columns = group->count * group->largest;
    int first = columns * part / parts, left = columns * (part + 1) / parts - first;
    if (!left)
        return;
    const struct yoke_member *member = &group->members[first / group->largest];
    ROLLED
    for (int j = first % group->largest; left--; j++) {
        if (j == group->largest) {
            j = 0;
            member++;
        }
        if (j >= member->order)
            continue;
        const REAL *column = (const REAL *)member->matrix + (long)j * member->stride;
        const char *last = (const char *)(column + (upper ? j : member->order - 1));
        ROLLED
        for (const char *line = (const char *)((uintptr_t)(column + (upper ? 0 : j)) & -64);
             line <= last; line += 64)
            __builtin_prefetch(line, 0, 2);
    }
}
