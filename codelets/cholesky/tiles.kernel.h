/* The portable tile kernels of tile_call.kernel.h. Each sees its tiles through views, so that one
 * text serves both triangles, both sides and every transpose. */
#include "tile_call.kernel.h"
#include "tile_sizes.h"

#ifndef REAL
#define REAL double
#endif

#define PATCH 4 /* The side of the square that one lane updates. */

struct tile_view {
    YOKE_GLOBAL REAL *first;
    long down, across; /* From an element to the next in its column, and in its row. */
    int rows, columns;
};

#define TILE_AT(view, i, j) (view).first[(i) * (view).down + (j) * (view).across]

static inline struct tile_view view_of(YOKE_GLOBAL const REAL *tile, struct yoke_shape shape,
                                       int transposed)
{
    const struct tile_view view = {(YOKE_GLOBAL REAL *)tile, transposed ? shape.ldy : 1,
                                   transposed ? 1 : shape.ldy, transposed ? shape.ny : shape.nx,
                                   transposed ? shape.nx : shape.ny};
    return view;
}

#define VIEW(tile, transposed) view_of(tile, YOKE_SHAPE_OF(tile), transposed)

/* A cost whose flops are counted in cubes of this side, and whose elements in squares. */
#define COST_IN(side, cubes, squares) \
    YOKE_COST((cubes) * (side) * (side) * (side), (squares) * (side) * (side) * sizeof(REAL))

/* c -= a·bᵀ over the columns of a and b from `first` up to `end`, in the patch of c that begins at
 * (row, column). */
static inline void subtract_patch(struct tile_view c, struct tile_view a, struct tile_view b,
                                  int row, int column, int first, int end, bool lower_only)
{
    if (row >= c.rows || column >= c.columns || (lower_only && row < column))
        return;
    REAL sums[PATCH][PATCH] = {{0}};
    for (int k = first; k < end; k++) {
        YOKE_UNROLL
        for (int j = 0; j < PATCH; j++) {
            YOKE_UNROLL
            for (int i = 0; i < PATCH; i++)
                sums[j][i] += TILE_AT(a, min(row + i, c.rows - 1), k) *
                              TILE_AT(b, min(column + j, c.columns - 1), k);
        }
    }
    YOKE_UNROLL
    for (int j = 0; j < PATCH; j++) {
        YOKE_UNROLL
        for (int i = 0; i < PATCH; i++)
            if (row + i < c.rows && column + j < c.columns && !(lower_only && row + i < column + j))
                TILE_AT(c, row + i, column + j) -= sums[j][i];
    }
}

/* b(row, column) less the products of the columns from `first` up to it. */
static inline REAL remainder_at(struct tile_view b, struct tile_view l, int row, int column,
                                int first)
{
    REAL sum = 0;
    for (int k = first; k < column; k++)
        sum += TILE_AT(b, row, k) * TILE_AT(l, column, k);
    return TILE_AT(b, row, column) - sum;
}

/* One row of b = b·l⁻ᵀ, in the columns from `first` up to `end`. */
static inline void substitute(struct tile_view b, struct tile_view l, int row, int first, int end)
{
    for (int column = first; column < end; column++)
        TILE_AT(b, row, column) =
            remainder_at(b, l, row, column, first) / TILE_AT(l, column, column);
}

static inline int patches_over(int count)
{
    return (count + PATCH - 1) / PATCH;
}

/* The range counts panels. Each needs the one before, so the first team takes them all. */
YOKE_KERNEL(yoke_potrf, YOKE_INOUT(REAL, a), YOKE_SHAPE(a), YOKE_INOUT(int, info),
            YOKE_VALUE(struct yoke_tile_call, call), YOKE_TEAM(256),
            COST_IN(YOKE_PANEL, (nx * nx * nx) / 3, (nx * nx)))
{
    const struct tile_view l = VIEW(a, call.upper);
    YOKE_TEAMS(team) {
        for (int first = 0; first < (team ? 0 : l.rows); first += YOKE_PANEL) {
            const int end = min(first + YOKE_PANEL, l.rows);
            YOKE_LANES(lane) {
                for (int row = first; lane == 0 && row < end; row++) {
                    substitute(l, l, row, first, row);
                    const REAL pivot = remainder_at(l, l, row, row, first);
                    if (!(pivot > 0 && pivot < INFINITY) && !*info)
                        *info = call.first + row + 1;
                    TILE_AT(l, row, row) = sqrt(pivot);
                }
            }
            YOKE_SPREAD(i, l.rows - end)
                substitute(l, l, end + i, first, end);
            YOKE_SPREAD_2D(i, j, patches_over(l.rows - end), patches_over(l.rows - end))
                subtract_patch(l, l, l, end + i * PATCH, end + j * PATCH, first, end, true);
        }
    }
}

/* Each team solves for YOKE_PANEL vectors of b. The range is their length in panels, by the teams,
 * and only its first column works. */
YOKE_KERNEL(yoke_trsm, YOKE_IN(REAL, t), YOKE_SHAPE(t), YOKE_INOUT(REAL, b), YOKE_SHAPE(b),
            YOKE_VALUE(struct yoke_tile_call, call), YOKE_TEAM(256),
            COST_IN(YOKE_PANEL, (nx * nx * ny), (nx / 2 + 2 * ny) * nx))
{
    const int is_flipped = call.on_right ? !call.transposed[0] : call.transposed[0] != 0;
    struct tile_view x = VIEW(b, !call.on_right), l = VIEW(t, is_flipped);
    if (is_flipped == !call.upper) {
        /* An upper triangle is a lower one when it is read from its far corner. */
        l.first = &TILE_AT(l, l.rows - 1, l.rows - 1);
        x.first = &TILE_AT(x, 0, l.rows - 1);
        l.down = -l.down;
        l.across = -l.across;
        x.across = -x.across;
    }
    YOKE_TEAMS_2D(idle, team) {
        const int top = team * YOKE_PANEL, rows = min(x.rows - top, YOKE_PANEL);
        for (int first = 0; first < (idle ? 0 : l.rows); first += YOKE_PANEL) {
            const int end = min(first + YOKE_PANEL, l.rows);
            YOKE_SPREAD(i, rows)
                substitute(x, l, top + i, first, end);
            YOKE_SPREAD_2D(i, j, patches_over(rows), patches_over(l.rows - end))
                subtract_patch(x, x, l, top + i * PATCH, end + j * PATCH, first, end, false);
        }
    }
}

/* The range counts the blocks of c. The costs take c's longer side for the inner extent. */
YOKE_KERNEL(yoke_syrk, YOKE_IN(REAL, a), YOKE_SHAPE(a), YOKE_INOUT(REAL, c), YOKE_SHAPE(c),
            YOKE_VALUE(struct yoke_tile_call, call),
            YOKE_TEAM(YOKE_BLOCK / PATCH, YOKE_BLOCK / PATCH),
            COST_IN(YOKE_BLOCK, (nx * nx * nx), 2 * nx * nx))
{
    const struct tile_view left = VIEW(a, call.transposed[0]);
    YOKE_TEAMS_2D(x, y) {
        YOKE_LANES_2D(i, j)
            subtract_patch(VIEW(c, call.upper), left, left, x * YOKE_BLOCK + i * PATCH,
                           y * YOKE_BLOCK + j * PATCH, 0, left.columns, true);
    }
}

YOKE_KERNEL(yoke_gemm, YOKE_IN(REAL, a), YOKE_SHAPE(a), YOKE_IN(REAL, b), YOKE_SHAPE(b),
            YOKE_INOUT(REAL, c), YOKE_SHAPE(c), YOKE_VALUE(struct yoke_tile_call, call),
            YOKE_TEAM(YOKE_BLOCK / PATCH, YOKE_BLOCK / PATCH),
            COST_IN(YOKE_BLOCK, 2 * nx * ny * max(nx, ny), (nx + ny) * max(nx, ny) + 2 * nx * ny))
{
    const struct tile_view left = VIEW(a, call.transposed[0]);
    YOKE_TEAMS_2D(x, y) {
        YOKE_LANES_2D(i, j)
            subtract_patch(VIEW(c, false), left, VIEW(b, !call.transposed[1]),
                           x * YOKE_BLOCK + i * PATCH, y * YOKE_BLOCK + j * PATCH, 0, left.columns,
                           false);
    }
}
