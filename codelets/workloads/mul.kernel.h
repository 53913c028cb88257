/* A block of a dense matrix's rows, times a vector. */

#include "../unrolled.h"
#include "constants.h"

#define LANES 256
#define FOLDERS 16
#define BURST 4 /* A lane's loads in flight, for each row. */
#define ADD_COLUMN(column)             \
    FOR_COUNT(r, YOKE_MULTIPLIED_ROWS) \
    YOKE_OWN(totals[r]) += (matrix + min(top + r, rows - 1) * columns)[column] * x[column]

YOKE_KERNEL(yoke_multiply_rows, YOKE_TEAM(LANES), YOKE_IN(float, matrix), YOKE_IN(float, x),
            YOKE_OUT(float, y), YOKE_VALUE(struct yoke_row_block, block),
            YOKE_LOCAL(float, board, [YOKE_MULTIPLIED_ROWS][LANES]),
            YOKE_COST(2.0 * given->block.rows * given->block.columns,
                      4.0 * (given->block.rows + 1) * (given->block.columns + 1)))
{
    YOKE_TEAMS(team) {
        const int top = team * YOKE_MULTIPLIED_ROWS, rows = block.rows, columns = block.columns;
        const int in_bursts = columns - columns % (BURST * LANES);
        YOKE_PRIVATE(float, totals[YOKE_MULTIPLIED_ROWS]);
        YOKE_LANES(lane)
            FOR_COUNT(r, YOKE_MULTIPLIED_ROWS)
                YOKE_OWN(totals[r]) = 0;
        YOKE_SWEEP(first, 0, in_bursts, BURST * LANES)
            FOR_COUNT(i, BURST)
                ADD_COLUMN(first + i * LANES);
        YOKE_SWEEP(column, in_bursts, columns, LANES)
            ADD_COLUMN(column);

        YOKE_LANES(lane)
            FOR_COUNT(r, YOKE_MULTIPLIED_ROWS)
                board[r][lane] = YOKE_OWN(totals[r]);
        YOKE_SPREAD_2D(folder, r, FOLDERS, YOKE_MULTIPLIED_ROWS) {
            float sum = 0;
            FOR_COUNT(i, LANES / FOLDERS)
                sum += board[r][i * FOLDERS + folder];
            board[r][folder] = sum;
        }
        YOKE_SPREAD(r, YOKE_MULTIPLIED_ROWS) {
            float sum = 0;
            FOR_COUNT(folder, FOLDERS)
                sum += board[r][folder];
            if (top + r < rows)
                y[top + r] = sum;
        }
    }
}
