/* Factoring a group: the scalar algorithm on vectors, left-looking by blocks in registers.
 *
 * A pivot that fails, as all of the padding's do, spoils only later rows of its own lane. So
 * nothing is tested until the end. */
#pragma once

#include "group.h"

enum { BLOCK = YOKE_GROUP_GRAIN, BLOCK_ROWS = REGISTERS / 8 };

/* Finishes the block at (top, left). The diagonal's gives `inverses`, and those below use them. */
INLINE void factor_block(vector *l, int top, int left, int rows, bool on_diagonal,
                         vector inverses[BLOCK])
{
    vector *own = entry_of(l, top, 0), *const end = own + left * LANES, block[BLOCK][BLOCK];
    const vector *across = entry_of(l, left, 0);
    UNROLLED(j, 0, BLOCK)
        UNROLLED(i, on_diagonal ? j : 0, rows)
            block[j][i] = end[j * LANES + i];
    ROLLED
    for (; own < end; own += LANES, across += LANES) {
        UNROLLED(j, 0, BLOCK)
            UNROLLED(i, on_diagonal ? j : 0, rows)
                block[j][i] -= own[i] * across[j];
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
                    block[j][i] * (on_diagonal ? block[j][later] : across[j * LANES + later]);
    }
    UNROLLED(j, 0, BLOCK)
        UNROLLED(i, on_diagonal ? j : 0, rows)
            end[j * LANES + i] = block[j][i];
}

INLINE void report(const struct yoke_member_group *group, vector *l)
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

static void factor_group(const struct yoke_member_group *group,
                         const struct yoke_member_group *next, bool upper, int columns)
{
    (void)columns;
    vector l[GROUP_ENTRIES];
    const int order = roundup(group->largest, BLOCK);
    struct lookahead ahead = begin_lookahead(next, upper);
    move_triangles(group, upper, l, order, &ahead, true);
    ROLLED
    for (int left = 0; left < order; left += BLOCK) {
        vector inverses[BLOCK];
        factor_block(l, left, left, BLOCK, true, inverses);
        look_ahead(&ahead);
        ROLLED
        for (int top = left + BLOCK; top < order; top += BLOCK_ROWS) {
            look_ahead(&ahead);
            factor_block(l, top, left, BLOCK_ROWS, false, inverses);
            look_ahead(&ahead);
        }
    }
    report(group, l);
    move_triangles(group, upper, l, group->largest, &ahead, false);
}
