#include "alignment.h"

/* Each lane walks along one row of a tile, a step behind the lane above, which passes its scores
 * down. `letters` holds the tile's part of b backwards, so that adjacent lanes read adjacent
 * ones, with room on each side for the lanes that have not begun or have ended. */
YOKE_KERNEL(align_tiles, YOKE_TEAM(ALIGNMENT_TILE), YOKE_IN(char, a), YOKE_IN(char, b),
            YOKE_INOUT(int, bottom_edge), YOKE_INOUT(int, right_edge), YOKE_INOUT(int, corners),
            YOKE_VALUE(int, rows), YOKE_VALUE(int, columns), YOKE_VALUE(int, diagonal),
            YOKE_LOCAL(int, letters, [3 * ALIGNMENT_TILE]),
            YOKE_LOCAL(int, passed, [2 * ALIGNMENT_TILE][ALIGNMENT_TILE + 1]))
{
    YOKE_TEAMS(down) {
        const int top = down * ALIGNMENT_TILE, left = (diagonal - down) * ALIGNMENT_TILE;
        const int height = min(rows - top, ALIGNMENT_TILE),
                  width = min(columns - left, ALIGNMENT_TILE);
        YOKE_PRIVATE(int, letter);
        YOKE_PRIVATE(int, score);
        YOKE_PRIVATE(int, corner);

        YOKE_LANES(lane) {
            const int i = top + min(lane, height - 1), j = left + min(lane, width - 1);
            YOKE_OWN(letter) = a[i];
            YOKE_OWN(score) = left ? right_edge[i] : GAP * (i + 1);
            YOKE_OWN(corner) = !left ? GAP * i : i > top ? right_edge[i - 1] : corners[down];
            letters[lane] = letters[2 * ALIGNMENT_TILE + lane] = 0;
            letters[2 * ALIGNMENT_TILE - 1 - lane] = b[j];
            passed[lane][0] = top ? bottom_edge[j] : GAP * (j + 1);
            passed[ALIGNMENT_TILE + lane][0] = passed[0][lane + 1] = 0;
        }
        for (int step = 0; step < width + height - 1; step++)
            YOKE_LANES(lane) {
                const int column = step - lane, above = passed[step][lane];
                const bool same = YOKE_OWN(letter) == letters[2 * ALIGNMENT_TILE - 1 - column];
                const int best = max(YOKE_OWN(corner) + (same ? MATCH : MISMATCH),
                                     max(above, YOKE_OWN(score)) + GAP);
                const bool inside = column >= 0 && column < width;
                YOKE_OWN(corner) = inside ? above : YOKE_OWN(corner);
                YOKE_OWN(score) = inside ? best : YOKE_OWN(score);
                passed[step + 1][lane + 1] = best;
            }
        YOKE_LANES(lane) {
            if (lane < height)
                right_edge[top + lane] = YOKE_OWN(score);
            if (lane < width)
                bottom_edge[left + lane] = passed[lane + height][height];
            if (lane == 0)
                corners[down] = YOKE_OWN(corner);
        }
    }
}
