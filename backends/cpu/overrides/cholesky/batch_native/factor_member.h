/* Factoring one member, in a copy of L that suits the registers: strips of LANES rows, each a run
 * of vectors up to the diagonal's block. A band of a few strips is finished at a time, panel by
 * panel, and so stays in the nearest cache while the rows above stream past. */
#pragma once

#include "interface.h"
#include "vectors.h"

/* So many strips of a panel take three quarters of the registers. */
enum { PANEL = REGISTERS / 4, STRIPS = 3 };

INLINE vector *strip_of(vector *l, long strip)
{
    return l + strip * (strip + 1) * (LANES / 2);
}

/* The factor of a panel's top square, by columns. */
struct corner {
    REAL entries[PANEL][PANEL], inverses[PANEL];
};

/* The strips, and then each panel's corner. */
static size_t strips_bytes(int order)
{
    const size_t strips = howmany(order, LANES);
    return strips * (strips + 1) * (LANES / 2) * sizeof(vector) +
           howmany(order, PANEL) * sizeof(struct corner);
}

/* Moves a square block of the stored triangle, which in an upper one is a block of L transposed. */
INLINE void move_block(const struct yoke_member *a, bool upper, int top, int left, vector *l,
                       bool packs)
{
    vector block[LANES];
    vector *packed = upper ? strip_of(l, left / LANES) + top : strip_of(l, top / LANES) + left;
    if (!packs) {
        UNROLLED(j, 0, LANES)
            block[j] = packed[j];
        if (upper)
            transpose(block);
    }
    const uint64_t rows = first_lanes(MIN(a->order - top, LANES));
    const bool is_plain = top != left && left + LANES <= a->order;
    REAL *column = (REAL *)a->matrix + (long)left * a->stride + top;
    UNROLLED(j, 0, LANES) {
        const uint64_t lanes = is_plain               ? rows
                               : left + j >= a->order ? 0
                               : top != left          ? rows
                               : upper                ? first_lanes(j + 1)
                                                      : rows & ~first_lanes(j);
        if (packs)
            block[j] = load_lanes(column, lanes);
        else
            store_lanes(column, lanes, block[j]);
        column += a->stride;
    }
    if (packs) {
        if (upper)
            transpose(block);
        UNROLLED(j, 0, LANES)
            packed[j] = block[j];
    }
}

INLINE void move_triangle(struct yoke_member a, bool upper, vector *l, bool packs)
{
    ROLLED
    for (int left = 0; left < a.order; left += LANES) {
        const int end = upper ? left + 1 : a.order;
        ROLLED
        for (int top = upper ? 0 : left; top < end; top += LANES)
            move_block(&a, upper, top, left, l, packs);
    }
}

INLINE void solve_strip(vector panel[PANEL], const struct corner *corner)
{
    UNROLLED(j, 0, PANEL) {
        UNROLLED(k, 0, j)
            panel[j] -= panel[k] * corner->entries[k][j];
        panel[j] *= corner->inverses[j];
    }
}

/* Takes the products of all earlier columns from some strips of the panel at `left`, and solves
 * them if its corner is known. */
INLINE void update_strips(vector *l, int first, int count, int left, const struct corner *corner)
{
    const REAL *multipliers = (const REAL *)strip_of(l, left / LANES) + left % LANES;
    vector *strips[STRIPS], sums[STRIPS][PANEL];
    UNROLLED(i, 0, count) {
        strips[i] = strip_of(l, first + i);
        UNROLLED(j, 0, PANEL)
            sums[i][j] = strips[i][left + j];
    }
#pragma GCC unroll 4
    for (long k = 0; k < (left & -PANEL); k++) {
        UNROLLED(j, 0, PANEL)
            UNROLLED(i, 0, count)
                sums[i][j] -= strips[i][k] * multipliers[k * LANES + j];
    }
    UNROLLED(i, 0, count) {
        if (corner)
            solve_strip(sums[i], corner);
        UNROLLED(j, 0, PANEL)
            strips[i][left + j] = sums[i][j];
    }
}

INLINE void factor_corner(const REAL *square, struct corner *corner)
{
    UNROLLED(j, 0, PANEL) {
        UNROLLED(i, j, PANEL) {
            REAL entry = square[j * LANES + i];
            UNROLLED(k, 0, j)
                entry -= corner->entries[k][i] * corner->entries[k][j];
            corner->entries[j][i] = i == j ? sqrt(entry) : entry * corner->inverses[j];
            if (i == j)
                corner->inverses[j] = 1 / corner->entries[j][j];
        }
    }
}

/* Asks for as much of the next member's triangle as one strip of a panel holds. */
INLINE void prefetch_part(struct yoke_member next, bool upper, long top, long left)
{
    if (top >= next.order)
        return;
    const REAL *first =
        (const REAL *)next.matrix +
        (upper ? (top + left % LANES) * next.stride + (left & -LANES) : left * next.stride + top);
    UNROLLED(j, 0, PANEL)
        __builtin_prefetch(first + (long)j * next.stride + LANES - 1);
}

/* Finishes a panel from its corner down to the strip `end`. Returns LAPACK's info. */
INLINE int factor_panel(vector *l, int order, int left, int end, struct corner *corner)
{
    const int first = left / LANES;
    if (end - first == STRIPS)
        update_strips(l, first, STRIPS, left, NULL);
    else if (end - first == 2)
        update_strips(l, first, 2, left, NULL);
    else
        update_strips(l, first, 1, left, NULL);
    REAL *square = (REAL *)(strip_of(l, first) + left) + left % LANES;
    struct corner own;
    factor_corner(square, &own);
    *corner = own;
    ROLLED
    for (int strip = first; strip < end; strip++)
        solve_strip(strip_of(l, strip) + left, &own);
    ROLLED
    for (int j = 0; j < MIN(order - left, PANEL); j++) {
        const REAL root = square[j * LANES + j] = corner->entries[j][j];
        if (!(root > 0 && root < INFINITY))
            return left + j + 1;
    }
    return 0;
}

/* Returns LAPACK's info. What lies above the diagonal, or past the order, spoils nothing else. */
static int factor_strips(vector *l, int order, struct yoke_member next, bool upper)
{
    const int count = howmany(order, LANES);
    struct corner *corners = (struct corner *)strip_of(l, count);
    /* The short band comes first, where it has no panels to its left. */
    ROLLED
    for (int first = 0, end = (count - 1) % STRIPS + 1; first < count; first = end, end += STRIPS) {
        ROLLED
        for (int left = 0; left < MIN(end * LANES, order); left += PANEL) {
            ROLLED
            for (int strip = MAX(first, left / LANES); strip < end; strip++)
                prefetch_part(next, upper, strip * LANES, left);
            int info = 0;
            if (left < first * LANES)
                update_strips(l, first, STRIPS, left, &corners[left / PANEL]);
            else if ((info = factor_panel(l, order, left, end, &corners[left / PANEL])))
                return info;
        }
    }
    return 0;
}

static void factor_member(const struct yoke_member *member, const struct yoke_member *next,
                          bool upper, int columns, void *scratch)
{
    (void)columns;
    if (upper)
        move_triangle(*member, true, scratch, true);
    else
        move_triangle(*member, false, scratch, true);
    *member->info = factor_strips(scratch, member->order, *next, upper);
    if (upper)
        move_triangle(*member, true, scratch, false);
    else
        move_triangle(*member, false, scratch, false);
}
