/* A panel is SIDE rows by DEPTH columns, in a warp's share of shared memory. All the arithmetic is
 * here: a panel is factored or solved with a row in each lane, and panels are multiplied. */
#pragma once

#include "hardware.h"

#include "arguments.h"

typedef REAL Panel[DEPTH][PITCH];

/* A lower triangle. An upper one is read as its transpose. */
struct Matrix {
    REAL *origin;
    int stride;

    INLINE REAL *at(int row, int column) const
    {
        return UPPER ? origin + (int64_t)row * stride + column
                     : origin + (int64_t)column * stride + row;
    }
    INLINE Matrix from(int row, int column) const
    {
        return {at(row, column), stride};
    }
};

/* The place in a panel that a lane moves on each turn, so that neighbours touch neighbours. */
INLINE int2 moved_on(int turn)
{
    return UPPER ? int2{LANE / DEPTH + SIDE / DEPTH * turn, LANE % DEPTH} : int2{LANE, turn};
}

/* The part of a panel that exists: `rows` rows, from `first_column` on, and not right of the
 * diagonal that starts in the first row at `diagonal`. */
struct Outline {
    int rows, first_column, diagonal;

    INLINE bool has(int2 place) const
    {
        return place.x < rows && place.y >= first_column && place.y - diagonal <= place.x;
    }
};

template <typename Visit> INLINE void for_each_move(Matrix matrix, Visit visit)
{
    REAL *element = kept(matrix.at(moved_on(0).x, moved_on(0).y));
    UNROLLED(turn, 0, DEPTH) {
        visit(turn, moved_on(turn), element);
        element = kept(element + matrix.stride * (UPPER ? SIDE / DEPTH : 1L));
    }
}

INLINE void fetch_panel(Panel panel, Matrix matrix, Outline outline)
{
    const auto fetch = [&](bool is_whole) {
        for_each_move(matrix, [&](int, int2 place, REAL *element) {
            copy_async(&panel[place.y][place.x], element, is_whole || outline.has(place));
        });
    };
    if (outline.rows == SIDE && outline.first_column <= 0 && outline.diagonal >= DEPTH)
        fetch(true);
    else
        fetch(false);
}

/* One step of third order takes the guess to full precision. */
INLINE REAL inverse_root(REAL pivot)
{
    const REAL guess = guess_inverse_root(pivot);
    const REAL error = 1 - pivot * guess * guess;
    return guess + guess * error * (REAL(0.5) + REAL(0.375) * error);
}

INLINE void eliminate_column(REAL (&row)[DEPTH], int column, const Panel factor, int top)
{
    UNROLLED(later, column + 1, DEPTH)
        row[later] -= row[column] * factor[column][top + later];
}

/* The diagonal starts in lane `top`. The result is left in both `row` and `panel`. */
INLINE void factor_panel(REAL (&row)[DEPTH], Panel panel, int top)
{
    REAL pivot = __shfl_sync(WARP, row[0], top);
    UNROLLED(column, 0, DEPTH) {
        row[column] *= inverse_root(pivot);
        /* The next pivot's lane has all that it needs, and so does not wait for shared memory. */
        if (column + 1 < DEPTH)
            pivot =
                __shfl_sync(WARP, row[column + 1] - row[column] * row[column], top + column + 1);
        panel[column][LANE] = row[column];
        __syncwarp();
        eliminate_column(row, column, panel, top);
    }
}

/* The same for rows below the diagonal, which starts in row `top` of `factor`. */
INLINE void solve_panel(REAL (&row)[DEPTH], Panel panel, const Panel factor, int top)
{
    const REAL inverse = 1 / factor[LANE % DEPTH][top + LANE % DEPTH];
    UNROLLED(column, 0, DEPTH) {
        panel[column][LANE] = row[column] *= __shfl_sync(WARP, inverse, column);
        eliminate_column(row, column, factor, top);
    }
    __syncwarp();
}

/* A bit for each lane that holds a failed pivot of a panel that was just factored. */
INLINE unsigned failed_lanes(const Panel panel)
{
    const REAL root = panel[LANE % DEPTH][LANE];
    return __ballot_sync(WARP, !(root > 0) || isinf(root));
}

/* A SIDE by SIDE block in registers, as 8x8 cells in the tensor cores' arrangement. */
struct Block {
    static constexpr int CELLS = SIDE / DEPTH;
    Sum cells[CELLS][CELLS][2];

    static INLINE int row_of(int cell)
    {
        return DEPTH * cell + LANE / 4;
    }
    static INLINE int column_of(int cell, int half)
    {
        return DEPTH * cell + LANE % 4 * 2 + half;
    }

    INLINE void load(Matrix matrix, int rows, int columns, bool is_diagonal)
    {
        /* The lane's elements lie on a few lines along which memory runs. */
        const Matrix own = {kept(matrix.at(row_of(0), column_of(0, 0))), matrix.stride};
        UNROLLED(j, 0, CELLS)
            UNROLLED(half, 0, 2)
                UNROLLED(i, 0, CELLS) {
                    const int row = row_of(i), column = column_of(j, half);
                    const REAL *element = UPPER ? kept(own.at(DEPTH * i, 0)) + DEPTH * j + half
                                                : kept(own.at(0, DEPTH * j + half)) + DEPTH * i;
                    const bool exists =
                        row < rows &&
                        (is_diagonal ? i > j || (i == j && column <= row) : column < columns);
                    cells[i][j][half] = exists ? __ldcg(element) : 0;
                }
    }

    /* Gives each lane its row of the j-th panel, by way of `panel`. */
    INLINE void take_rows(int j, Panel panel, REAL (&row)[DEPTH]) const
    {
        UNROLLED(i, 0, CELLS)
            UNROLLED(half, 0, 2)
                panel[column_of(0, half)][row_of(i)] = cells[i][j][half];
        __syncwarp();
        UNROLLED(column, 0, DEPTH)
            row[column] = panel[column][LANE];
    }

    /* Subtracts a·bᵀ from the panels from the `first` on. */
    INLINE void subtract(const Panel a, const Panel b, int first, bool is_diagonal)
    {
        UNROLLED_BY(step, 0, DEPTH, HAS_TENSOR_CORES ? 4 : 1) {
            const int k = HAS_TENSOR_CORES ? step + LANE % 4 : step;
            UNROLLED(j, first, CELLS)
                UNROLLED_BY(i, is_diagonal ? j & ~1 : 0, CELLS, 2)
                    subtract_pair(cells[i][j], cells[i + 1][j], &a[k][row_of(i)], b[k], j);
        }
    }

    template <typename Total>
    static INLINE void subtract_pair(Total (&top)[2], Total (&bottom)[2], const REAL *a,
                                     const REAL *b, int j)
    {
        if constexpr (HAS_TENSOR_CORES) {
            add_tensor_product(top, bottom, a[0], a[DEPTH], -b[row_of(j)]);
        } else {
            UNROLLED(half, 0, 2) {
                top[half] -= a[0] * b[column_of(j, half)];
                bottom[half] -= a[DEPTH] * b[column_of(j, half)];
            }
        }
    }
};
