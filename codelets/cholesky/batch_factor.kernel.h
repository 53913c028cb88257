/* The portable factorisation of a batch: a team to a member, left-looking by panels.
 *
 * The team goes down a panel in strips. A lane keeps its ROWS rows of the strip in registers, takes
 * from them the products of the panels before, and solves them against the panel's corner. It reads
 * its own rows straight from memory, and only the corner's rows pass through a local array.
 * With NARROW, the teams suit small members. */

#include "../unrolled.h"
#include "batch_tile.h"

#ifdef NARROW
#define LANES 32
#define ROWS 1
#define DEPTH 32
#else
#define LANES 128
#define ROWS 2
#define DEPTH 64 /* The columns of the corner's rows that are at hand together. */
#endif
#define PANEL 16
#define STRIP (LANES * ROWS)
/* A lane's loads in flight, for each row. GCC 13 reads past a run shorter than its widest vector.
 */
#define BURST (64 / (int)sizeof(REAL))
/* Even, so that a pair of neighbours is one load. */
#define PANEL_PITCH (PANEL + 2)

#define FOR_OWN_ENTRIES(i, j) \
    FOR_COUNT(j, PANEL)       \
        FOR_COUNT(i, ROWS)

YOKE_INLINE void clear_rows(REAL rows[ROWS][PANEL])
{
    FOR_OWN_ENTRIES(i, j)
        rows[i][j] = 0;
}

/* Like fetch_tile(), it gives some entry from inside for a place outside the triangle. */
YOKE_INLINE REAL read_entry(struct triangle l, int row, int column)
{
    const int last = min(row, l.order - 1);
    return *entry_of(l, l.upper, last, min(column, last));
}

/* Over the columns from `first` up to `end`, for the rows from `top` on. */
YOKE_INLINE void add_products(REAL rows[ROWS][PANEL], struct triangle l, int top, int first,
                              int end, YOKE_SHARED const REAL *panel_rows)
{
    const int64_t step = l.upper ? 1 : l.stride;
    for (int k = first; k < end; k += BURST, panel_rows += BURST * PANEL_PITCH) {
        REAL own[ROWS][BURST];
        FOR_COUNT(i, ROWS)
            FOR_COUNT(b, BURST)
                own[i][b] = entry_of(l, l.upper, min(top + i, l.order - 1), k)[b * step];
        FOR_COUNT(b, BURST)
            FOR_OWN_ENTRIES(i, j)
                rows[i][j] += own[i][b] * panel_rows[b * PANEL_PITCH + j];
    }
}

YOKE_INLINE void take_from(REAL rows[ROWS][PANEL], struct triangle l, int top, int left)
{
    FOR_OWN_ENTRIES(i, j)
        rows[i][j] = read_entry(l, top + i, left + j) - rows[i][j];
}

YOKE_INLINE void put_in_corner(REAL rows[ROWS][PANEL], YOKE_SHARED REAL *corner)
{
    FOR_OWN_ENTRIES(i, j)
        corner[j * PANEL_PITCH + i] = rows[i][j];
}

/* Solving these rows anew could round otherwise than their pivots assume. */
YOKE_INLINE void get_from_corner(REAL rows[ROWS][PANEL], int first, YOKE_SHARED const REAL *corner,
                                 YOKE_SHARED const REAL *roots)
{
    FOR_OWN_ENTRIES(i, j)
        rows[i][j] = first + i == j ? roots[j] : corner[j * PANEL_PITCH + first + i];
}

YOKE_INLINE void store_rows(REAL rows[ROWS][PANEL], struct triangle l, int top, int left)
{
    FOR_OWN_ENTRIES(i, j)
        if (top + i < l.order && left + j <= top + i)
            *entry_of(l, l.upper, top + i, left + j) = rows[i][j];
}

/* One entry of the corner's factor. Each lane works the pivot out anew, which saves a barrier, so
 * the diagonal stays as it was, and the roots go elsewhere. */
YOKE_INLINE void factor_entry(YOKE_SHARED REAL *corner, YOKE_SHARED REAL *roots,
                              YOKE_SHARED REAL *inverses, int row, int column)
{
    REAL entry = corner[column * PANEL_PITCH + row], pivot = corner[column * PANEL_PITCH + column];
    FOR_COUNT(k, PANEL - 1) {
        const REAL multiplier = corner[k * PANEL_PITCH + column],
                   own = corner[k * PANEL_PITCH + row];
        entry = k < column ? entry - own * multiplier : entry;
        pivot = k < column ? pivot - multiplier * multiplier : pivot;
    }
    const REAL root = sqrt(pivot), inverse = 1 / root;
    if (row == column) {
        roots[column] = root;
        inverses[column] = inverse;
    } else {
        corner[column * PANEL_PITCH + row] = entry * inverse;
    }
}

YOKE_INLINE void solve_rows(REAL rows[ROWS][PANEL], YOKE_SHARED const REAL *corner,
                            YOKE_SHARED const REAL *inverses)
{
    FOR_OWN_ENTRIES(i, j) {
        rows[i][j] *= inverses[j];
        YOKE_UNROLL
        for (int later = 0; later < PANEL; later++)
            if (later > j)
                rows[i][later] -= rows[i][j] * corner[j * PANEL_PITCH + later];
    }
}

YOKE_INLINE int count_sound(YOKE_SHARED const REAL *roots, int count)
{
    int sound = 0;
    while (sound < count && roots[sound] > 0 && roots[sound] < INFINITY)
        sound++;
    return sound;
}

/* Where two launches go through the same members, the one for wide orders counts them. */
#define MEMBERS_COUNTED (given->yoke_range.begin[1] == YOKE_NARROW_ORDERS ? 0 : nx)

YOKE_KERNEL(yoke_factor_batch, YOKE_INOUT(REAL, values), YOKE_IN(int64_t, starts),
            YOKE_IN(int, orders), YOKE_IN(int, strides), YOKE_IN(int, bins), YOKE_OUT(int, info),
            YOKE_OUT(int, work), YOKE_VALUE(struct yoke_batch_call, call), YOKE_TEAM(LANES),
            YOKE_LOCAL(REAL, panel_rows, [DEPTH * PANEL_PITCH]),
            YOKE_LOCAL(REAL, corner, [PANEL * PANEL_PITCH]), YOKE_LOCAL(REAL, roots, [PANEL]),
            YOKE_LOCAL(REAL, inverses, [PANEL]),
            YOKE_COST(MEMBERS_COUNTED *pow(MEAN_ELEMENTS(given->call), 1.5) / 3,
                      MEMBERS_COUNTED *MEAN_ELEMENTS(given->call) * sizeof(REAL)))
{
    YOKE_PRIVATE(REAL, rows)[ROWS][PANEL];
    YOKE_TEAMS_2D(place, taken) {
        const int member = member_at(call, bins, place), order = orders[member];
        if (taken == (order > YOKE_NARROW_ORDER ? YOKE_NARROW_ORDERS : YOKE_WIDE_ORDERS))
            continue;
        int outcome = yoke_member_fault(call, order, starts[member], strides[member]);
        const struct triangle l = {matrix_at(values, call.room, outcome ? 0 : starts[member]),
                                   order, strides[member], call.upper};

        for (int left = 0; left < order && !outcome; left += PANEL) {
            const int width = min(order - left, PANEL);
            for (int top = left; top < order; top += STRIP) {
                YOKE_LANES(lane)
                    clear_rows(YOKE_OWN(rows));
                for (int k = 0; k < left; k += DEPTH) {
                    const struct window across = {left, k, PANEL, DEPTH, PANEL_PITCH};
                    YOKE_LANES(lane)
                        fetch_tile(l, across, panel_rows, lane, LANES);
                    YOKE_LANES(lane)
                        if (top + lane * ROWS < order)
                            add_products(YOKE_OWN(rows), l, top + lane * ROWS, k,
                                         min(k + DEPTH, left), panel_rows);
                }
                YOKE_LANES(lane) {
                    if (top + lane * ROWS < order)
                        take_from(YOKE_OWN(rows), l, top + lane * ROWS, left);
                    if (top == left && lane * ROWS < PANEL)
                        put_in_corner(YOKE_OWN(rows), corner + lane * ROWS);
                }

                for (int j = 0; top == left && j < width; j++)
                    YOKE_LANES(lane)
                        if (lane >= j && lane < width)
                            factor_entry(corner, roots, inverses, lane, j);

                YOKE_LANES(lane)
                    if (top + lane * ROWS < order) {
                        if (top == left && lane * ROWS < PANEL)
                            get_from_corner(YOKE_OWN(rows), lane * ROWS, corner, roots);
                        else
                            solve_rows(YOKE_OWN(rows), corner, inverses);
                        store_rows(YOKE_OWN(rows), l, top + lane * ROWS, left);
                    }
            }
            const int sound = count_sound(roots, width);
            outcome = sound < width ? left + sound + 1 : 0;
        }
        YOKE_LANES(lane)
            if (lane == 0)
                info[member] = outcome;
    }
}
