/* out = inᵀ, for a matrix of floats stored row by row. */
#pragma once

enum { TRANSPOSE_TILE = 32, TRANSPOSE_LANE_ROWS = 8 };

#ifndef YOKE_DEVICE
#include <yoke/yoke.h>

extern struct yoke_kernel transpose;

static inline yoke_status submit_transpose(starpu_data_handle_t in, starpu_data_handle_t out,
                                           int rows, int columns)
{
    const int across = (columns + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
    const int down = (rows + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
    return yoke_task_insert(&transpose, YOKE_RANGE(across, down), STARPU_R, in, STARPU_W, out,
                            YOKE_ARG(rows), YOKE_ARG(columns), 0);
}
#endif
