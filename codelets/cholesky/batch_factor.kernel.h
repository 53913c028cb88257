/* The portable factorisation of a batch: a team to a member, left-looking by panels.
 *
 * The team goes down a panel in strips. A lane keeps its ROWS rows of the strip in registers, takes
 * from them the products of the panels before, and solves them against the panel's corner.
 * With NARROW, the teams suit small members. */

#include "batch_tile.h"

#ifdef NARROW
#define LANES 32
#define ROWS 1
#else
#define LANES 128
#define ROWS 2
#endif
#define PANEL 16
#define STRIP (LANES * ROWS)
/* Even, so that a pair of neighbours is one load. */
#define STRIP_PITCH (STRIP + 2)
#define PANEL_PITCH (PANEL + 2)

/* Unrolled, since only constant indices leave an array in registers. */
#define FOR_OWN_ENTRIES(i, j)       \
    YOKE_UNROLL                     \
    for (int j = 0; j < PANEL; j++) \
        YOKE_UNROLL                 \
    for (int i = 0; i < ROWS; i++)

YOKE_INLINE void clear_rows(REAL rows[ROWS][PANEL])
{
    FOR_OWN_ENTRIES(i, j)
        rows[i][j] = 0;
}

YOKE_INLINE void add_products(REAL rows[ROWS][PANEL], YOKE_SHARED const REAL *own_rows,
                              YOKE_SHARED const REAL *panel_rows)
{
    for (int k = 0; k < PANEL; k++) {
        FOR_OWN_ENTRIES(i, j)
            rows[i][j] += own_rows[k * STRIP_PITCH + i] * panel_rows[k * PANEL_PITCH + j];
    }
}

YOKE_INLINE void take_from(REAL rows[ROWS][PANEL], YOKE_SHARED const REAL *own_rows)
{
    FOR_OWN_ENTRIES(i, j)
        rows[i][j] = own_rows[j * STRIP_PITCH + i] - rows[i][j];
}

YOKE_INLINE void put_rows(REAL rows[ROWS][PANEL], YOKE_SHARED REAL *tile, int pitch)
{
    FOR_OWN_ENTRIES(i, j)
        tile[j * pitch + i] = rows[i][j];
}

/* One entry of the corner's factor. Each lane works the pivot out anew, which saves a barrier, so
 * the diagonal stays as it was, and the roots go elsewhere. */
YOKE_INLINE void factor_entry(YOKE_SHARED REAL *corner, YOKE_SHARED REAL *roots,
                              YOKE_SHARED REAL *inverses, int row, int column)
{
    REAL entry = corner[column * PANEL_PITCH + row], pivot = corner[column * PANEL_PITCH + column];
    for (int k = 0; k < column; k++) {
        const REAL multiplier = corner[k * PANEL_PITCH + column];
        entry -= corner[k * PANEL_PITCH + row] * multiplier;
        pivot -= multiplier * multiplier;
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
            YOKE_LOCAL(REAL, strip, [PANEL * STRIP_PITCH]),
            YOKE_LOCAL(REAL, panel_rows, [PANEL * PANEL_PITCH]),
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
                /* The last turn brings the panel's own entries. */
                for (int k = 0; k <= left; k += PANEL) {
                    const struct window own = {top, k, STRIP, PANEL, STRIP_PITCH};
                    const struct window across = {left, k, PANEL, PANEL, PANEL_PITCH};
                    YOKE_LANES(lane) {
                        fetch_tile(l, own, strip, lane, LANES);
                        if (k < left)
                            fetch_tile(l, across, panel_rows, lane, LANES);
                    }
                    YOKE_LANES(lane) {
                        if (k == 0)
                            clear_rows(YOKE_OWN(rows));
                        if (top + lane * ROWS >= order)
                            continue;
                        if (k < left)
                            add_products(YOKE_OWN(rows), strip + lane * ROWS, panel_rows);
                        else
                            take_from(YOKE_OWN(rows), strip + lane * ROWS);
                        if (k == left && top == left && lane * ROWS < PANEL)
                            put_rows(YOKE_OWN(rows), corner + lane * ROWS, PANEL_PITCH);
                    }
                }

                for (int j = 0; top == left && j < width; j++)
                    YOKE_LANES(lane)
                        if (lane >= j && lane < width)
                            factor_entry(corner, roots, inverses, lane, j);

                YOKE_LANES(lane) {
                    const int row = top + lane * ROWS;
                    if (row >= left + PANEL && row < order) {
                        solve_rows(YOKE_OWN(rows), corner, inverses);
                        put_rows(YOKE_OWN(rows), strip + lane * ROWS, STRIP_PITCH);
                    }
                    if (top == left && lane < width)
                        for (int j = 0; j <= lane; j++)
                            strip[j * STRIP_PITCH + lane] =
                                j < lane ? corner[j * PANEL_PITCH + lane] : roots[j];
                }
                const struct window done = {top, left, STRIP, PANEL, STRIP_PITCH};
                YOKE_LANES(lane)
                    store_tile(l, done, strip, lane, LANES);
            }
            const int sound = count_sound(roots, width);
            outcome = sound < width ? left + sound + 1 : 0;
        }
        YOKE_LANES(lane)
            if (lane == 0)
                info[member] = outcome;
    }
}
