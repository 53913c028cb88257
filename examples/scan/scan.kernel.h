#include "scan.h"

/* Turns sums[0] into its running sums, and returns the row that holds them. Each round doubles
 * how far back a sum reaches. A helper may hold loops over lanes, as a kernel's body does. */
static inline int scan_lanes(YOKE_SHARED int sums[2][SCAN_LANES])
{
    int row = 0;
    YOKE_UNROLL
    for (int reach = 1; reach < SCAN_LANES; reach *= 2, row = !row)
        YOKE_LANES(lane)
            sums[!row][lane] = sums[row][lane] + (lane >= reach ? sums[row][lane - reach] : 0);
    return row;
}

/* Loads up to a tile of `count` items, and stores `before` plus the running sum of each. Each lane
 * takes one run; the extra column keeps them on different memory banks of a GPU. */
static inline void scan_tile(YOKE_GLOBAL const int *in, YOKE_GLOBAL int *out, int count, int before,
                             YOKE_SHARED int runs[SCAN_LANES][SCAN_RUN + 1],
                             YOKE_SHARED int sums[2][SCAN_LANES])
{
    /* On a CPU, copies under a condition are several times slower, so only the last tile has them.
     */
    if (count >= SCAN_TILE)
        YOKE_SPREAD_2D(k, run, SCAN_RUN, SCAN_LANES)
            runs[run][k] = in[run * SCAN_RUN + k];
    else
        YOKE_SPREAD(i, SCAN_TILE)
            runs[i / SCAN_RUN][i % SCAN_RUN] = i < count ? in[i] : 0;
    YOKE_LANES(lane) {
        for (int k = 0; k < SCAN_RUN; k += 16) {
            YOKE_PREFETCH(in + SCAN_TILE + lane * SCAN_RUN + k);
            YOKE_PREFETCH(out + lane * SCAN_RUN + k);
        }
        int sum = 0;
        YOKE_UNROLL
        for (int k = 0; k < SCAN_RUN; k++)
            runs[lane][k] = sum += runs[lane][k];
        sums[0][lane] = sum;
    }
    const int row = scan_lanes(sums);
    YOKE_LANES(lane)
        sums[!row][lane] = before + (lane ? sums[row][lane - 1] : 0);
    if (count >= SCAN_TILE)
        YOKE_SPREAD_2D(k, run, SCAN_RUN, SCAN_LANES)
            out[run * SCAN_RUN + k] = sums[!row][run] + runs[run][k];
    else
        YOKE_SPREAD(i, count)
            out[i] = sums[!row][i / SCAN_RUN] + runs[i / SCAN_RUN][i % SCAN_RUN];
}

YOKE_KERNEL(total_tiles, YOKE_TEAM(SCAN_LANES), YOKE_IN(int, in), YOKE_OUT(int, totals),
            YOKE_VALUE(int, count), YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    YOKE_TEAMS(tile) {
        const int first = tile * SCAN_TILE;
        YOKE_SPREAD(line, SCAN_TILE / 16)
            YOKE_PREFETCH(in + first + SCAN_TILE + 16 * line);
        if (count - first >= SCAN_TILE)
            YOKE_LANES(lane) {
                int sum = 0;
                YOKE_UNROLL
                for (int k = 0; k < SCAN_RUN; k++)
                    sum += in[first + k * SCAN_LANES + lane];
                sums[0][lane] = sum;
            }
        else
            YOKE_LANES(lane)
                sums[0][lane] = 0; /* Nothing follows the last tile. */
        const int row = scan_lanes(sums);
        YOKE_LANES(lane) {
            if (lane == SCAN_LANES - 1)
                totals[tile] = sums[row][lane];
        }
    }
}

/* One team walks through the totals. */
YOKE_KERNEL(scan_totals, YOKE_TEAM(SCAN_LANES), YOKE_INOUT(int, totals), YOKE_VALUE(int, count),
            YOKE_LOCAL(int, runs, [SCAN_LANES][SCAN_RUN + 1]),
            YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    for (int first = 0; first < count; first += SCAN_TILE)
        scan_tile(totals + first, totals + first, count - first, first ? totals[first - 1] : 0,
                  runs, sums);
}

YOKE_KERNEL(scan_tiles, YOKE_TEAM(SCAN_LANES), YOKE_IN(int, in), YOKE_IN(int, totals),
            YOKE_OUT(int, out), YOKE_VALUE(int, count),
            YOKE_LOCAL(int, runs, [SCAN_LANES][SCAN_RUN + 1]),
            YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    YOKE_TEAMS(tile) {
        const int first = tile * SCAN_TILE;
        scan_tile(in + first, out + first, count - first, tile ? totals[tile - 1] : 0, runs, sums);
    }
}
