#include "transpose.h"

/* A team turns one tile in a local array, so that both its reads and its writes run along rows.
 * The array's extra column spreads each of its columns over all of a GPU's memory banks. */
YOKE_KERNEL(transpose, YOKE_TEAM(TRANSPOSE_TILE, TRANSPOSE_LANE_ROWS), YOKE_IN(float, in),
            YOKE_OUT(float, out), YOKE_VALUE(int, rows), YOKE_VALUE(int, columns),
            YOKE_LOCAL(float, tile, [TRANSPOSE_TILE][TRANSPOSE_TILE + 1]))
{
    YOKE_TEAMS_2D(across, down) {
        const int left = across * TRANSPOSE_TILE, top = down * TRANSPOSE_TILE;
        YOKE_SPREAD_2D(x, y, TRANSPOSE_TILE, TRANSPOSE_TILE)
            if (left + x < columns && top + y < rows)
                tile[y][x] = in[(long)(top + y) * columns + left + x];
        YOKE_SPREAD_2D(x, y, TRANSPOSE_TILE, TRANSPOSE_TILE)
            if (top + x < rows && left + y < columns)
                out[(long)(left + y) * rows + top + x] = tile[x][y];
    }
}
