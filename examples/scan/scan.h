/* Running sums of ints, in three launches: total each tile, scan the totals, scan each tile. */
#pragma once

enum { SCAN_LANES = 128, SCAN_RUN = 32, SCAN_TILE = SCAN_LANES * SCAN_RUN };

#ifndef YOKE_DEVICE
#include <yoke/yoke.h>

extern struct yoke_kernel total_tiles, scan_totals, scan_tiles;

static inline int scan_tile_count(int count)
{
    return (count + SCAN_TILE - 1) / SCAN_TILE;
}

/* out[i] = in[0] + ... + in[i]. `totals` is a vector of scan_tile_count() ints to work in. */
static inline yoke_status submit_scan(starpu_data_handle_t in, starpu_data_handle_t out,
                                      starpu_data_handle_t totals, int count)
{
    const int tiles = scan_tile_count(count);
    yoke_status status = yoke_task_insert(&total_tiles, YOKE_RANGE(tiles), STARPU_R, in, STARPU_W,
                                          totals, YOKE_ARG(count), 0);
    if (!status)
        status =
            yoke_task_insert(&scan_totals, YOKE_RANGE(1), STARPU_RW, totals, YOKE_ARG(tiles), 0);
    if (!status)
        status = yoke_task_insert(&scan_tiles, YOKE_RANGE(tiles), STARPU_R, in, STARPU_R, totals,
                                  STARPU_W, out, YOKE_ARG(count), 0);
    return status;
}
#endif
