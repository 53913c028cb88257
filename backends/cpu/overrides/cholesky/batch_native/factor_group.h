/* Factoring a group: the scalar algorithm on vectors, left-looking by blocks in registers.
 *
 * A pivot that fails, as all of the padding's do, spoils only later rows of its own lane. So
 * nothing is tested until the end. */
#pragma once

#include "group.h"

enum { BLOCK = YOKE_GROUP_GRAIN, BLOCK_ROWS = REGISTERS / 8 };

/* Finishes the block at (top, left). The diagonal's gives `inverses`, and those below use them. */
INLINE void factor_block(struct interleaved l, int top, int left, int rows, bool on_diagonal,
                         vector inverses[BLOCK])
{
    vector block[BLOCK][BLOCK];
    UNROLLED(j, 0, BLOCK)
        UNROLLED(i, on_diagonal ? j : 0, rows)
            block[j][i] = *entry_of(l, top + i, left + j);
    ROLLED
    for (int k = 0; k < left; k++) {
        UNROLLED(j, 0, BLOCK)
            UNROLLED(i, on_diagonal ? j : 0, rows)
                block[j][i] -= *entry_of(l, top + i, k) * *entry_of(l, left + j, k);
    }
    UNROLLED(j, 0, BLOCK) {
        if (on_diagonal) {
            block[j][j] = roots_of(block[j][j]);
            inverses[j] = 1 / block[j][j];
        }
        UNROLLED(i, on_diagonal ? j + 1 : 0, rows)
            block[j][i] *= inverses[j];
        UNROLLED(later, j + 1, BLOCK)
            UNROLLED(i, on_diagonal ? later : 0, rows)
                block[later][i] -=
                    block[j][i] *
                    (on_diagonal ? block[j][later] : *entry_of(l, left + later, left + j));
    }
    UNROLLED(j, 0, BLOCK)
        UNROLLED(i, on_diagonal ? j : 0, rows)
            *entry_of(l, top + i, left + j) = block[j][i];
}

INLINE void report(const struct yoke_member_group *group, struct interleaved l)
{
    flags is_sound = ~(flags){0}, sound_pivots = {0};
    ROLLED
    for (int j = 0; j < group->largest; j++) {
        const vector root = *entry_of(l, j, j);
        is_sound &= (root > 0) & (root < (REAL)INFINITY);
        sound_pivots -= is_sound;
    }
    ROLLED
    for (int i = 0; i < group->count; i++)
        *group->members[i].info =
            sound_pivots[i] < group->members[i].order ? sound_pivots[i] + 1 : 0;
}

INLINE void factor_interleaved(const struct yoke_member_group *group,
                               const struct yoke_member_group *next, struct interleaved l)
{
    move_triangles(group, l, true);
    ROLLED
    for (int left = 0; left < l.order; left += BLOCK) {
        vector inverses[BLOCK];
        factor_block(l, left, left, BLOCK, true, inverses);
        prefetch_triangles(next, l.upper, left / BLOCK, l.order / BLOCK);
        ROLLED
        for (int top = left + BLOCK; top < l.order; top += BLOCK_ROWS)
            factor_block(l, top, left, BLOCK_ROWS, false, inverses);
    }
    report(group, l);
    move_triangles(group, l, false);
}

static void factor_group(const struct yoke_member_group *group,
                         const struct yoke_member_group *next, bool upper, int columns)
{
    (void)columns;
    vector entries[GROUP_ENTRIES];
    const int order = roundup(group->largest, BLOCK);
    if (upper)
        factor_interleaved(group, next, (struct interleaved){entries, order, true});
    else
        factor_interleaved(group, next, (struct interleaved){entries, order, false});
}
