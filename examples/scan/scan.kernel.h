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

/* Loads up to a tile of `count` items, and replaces each with `before` plus its running sum. */
static inline void scan_tile(YOKE_GLOBAL const int *in, YOKE_GLOBAL int *out, int count, int before,
                             YOKE_SHARED int *items, YOKE_SHARED int sums[2][SCAN_LANES])
{
    YOKE_LANES(lane) {
        YOKE_UNROLL
        for (int k = 0; k < SCAN_RUN; k++) {
            const int i = k * SCAN_LANES + lane;
            items[i] = i < count ? in[i] : 0;
        }
    }
    YOKE_LANES(lane) {
        int sum = 0;
        for (int k = 0; k < SCAN_RUN; k++)
            sum += items[lane * SCAN_RUN + k];
        sums[0][lane] = sum;
    }
    const int row = scan_lanes(sums);
    YOKE_LANES(lane) {
        int sum = before + (lane ? sums[row][lane - 1] : 0);
        YOKE_UNROLL
        for (int k = 0; k < SCAN_RUN; k++)
            items[lane * SCAN_RUN + k] = sum += items[lane * SCAN_RUN + k];
    }
    YOKE_LANES(lane) {
        YOKE_UNROLL
        for (int k = 0; k < SCAN_RUN; k++) {
            const int i = k * SCAN_LANES + lane;
            if (i < count)
                out[i] = items[i];
        }
    }
}

YOKE_KERNEL(total_tiles, YOKE_TEAM(SCAN_LANES), YOKE_IN(int, in), YOKE_OUT(int, totals),
            YOKE_VALUE(int, count), YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    YOKE_TEAMS(tile) {
        const int first = tile * SCAN_TILE;
        YOKE_LANES(lane) {
            int sum = 0;
            YOKE_UNROLL
            for (int k = 0; k < SCAN_RUN; k++) {
                const int i = first + k * SCAN_LANES + lane;
                sum += i < count ? in[i] : 0;
            }
            sums[0][lane] = sum;
        }
        const int row = scan_lanes(sums);
        YOKE_LANES(lane) {
            if (lane == SCAN_LANES - 1)
                totals[tile] = sums[row][lane];
        }
    }
}

/* One team walks through the totals. */
YOKE_KERNEL(scan_totals, YOKE_TEAM(SCAN_LANES), YOKE_INOUT(int, totals), YOKE_VALUE(int, count),
            YOKE_LOCAL(int, items, [SCAN_TILE]), YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    for (int first = 0; first < count; first += SCAN_TILE)
        scan_tile(totals + first, totals + first, count - first, first ? totals[first - 1] : 0,
                  items, sums);
}

YOKE_KERNEL(scan_tiles, YOKE_TEAM(SCAN_LANES), YOKE_IN(int, in), YOKE_IN(int, totals),
            YOKE_OUT(int, out), YOKE_VALUE(int, count), YOKE_LOCAL(int, items, [SCAN_TILE]),
            YOKE_LOCAL(int, sums, [2][SCAN_LANES]))
{
    YOKE_TEAMS(tile) {
        const int first = tile * SCAN_TILE;
        scan_tile(in + first, out + first, count - first, tile ? totals[tile - 1] : 0, items, sums);
    }
}
