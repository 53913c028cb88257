/* A program's matrix, held where it lies, and its tiles as handles of their own.
 *
 * StarPU's partitions would give the other triangle handles too, gather the pieces on one node at
 * the end, and allocate each copy of a tile with the whole matrix's leading dimension. */
#pragma once

#include "machine.h"
#include "yoke/cholesky.h"

struct yoke_tile_grid {
    starpu_data_handle_t whole;
    unsigned node;                     /* Where it is held, which is its tiles' home. */
    struct starpu_matrix_interface at; /* The copy there. */
    int side, rows, columns;           /* The last two count tiles. */
    starpu_data_handle_t *tiles;
};

/* Waits for the matrix's tasks, and keeps later ones out. Close it also if it is never cut. */
struct yoke_tile_grid yoke_tile_grid_hold(starpu_data_handle_t matrix,
                                          enum starpu_data_access_mode mode);

yoke_status yoke_tile_grid_cut(struct yoke_tile_grid *grid, int side);

/* A tile gets its handle when it is first asked for. */
starpu_data_handle_t yoke_tile_at(struct yoke_tile_grid *grid, int row, int column);

/* Waits for the tiles' tasks, brings the tiles home, and lets the matrix go. */
void yoke_tile_grid_close(struct yoke_tile_grid *grid);
