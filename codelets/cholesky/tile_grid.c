#include "tile_grid.h"

#include "support/error.h"
#include "support/util.h"
#include "tasks/ordered.h"

/* StarPU's matrix, with the backends' own copies. */
static struct starpu_data_interface_ops tile_interface;

static void make_tile_interface(void)
{
    static struct starpu_data_copy_methods copies;
    tile_interface = starpu_interface_matrix_ops;
    copies = *tile_interface.copy_methods;
    tile_interface.copy_methods = &copies;
    for (const struct yoke_registration *entry = yoke_registry; entry->name; entry++)
        if (entry->backend && entry->backend->mend_matrix_copies)
            entry->backend->mend_matrix_copies(&copies);
}

/* A device that has the matrix and may run kernels, or else the host. */
static unsigned best_node(starpu_data_handle_t matrix)
{
    for (int i = 0; i < yoke_machine.device_count; i++) {
        const struct yoke_device *device = &yoke_machine.devices[i];
        if (device->backend == yoke_machine.ranking[0]->backend &&
            starpu_data_is_on_node(matrix, device->memory_node))
            return device->memory_node;
    }
    const int home = starpu_data_get_home_node(matrix);
    return home >= 0 && starpu_node_get_kind((unsigned)home) == STARPU_CPU_RAM ? (unsigned)home
                                                                               : STARPU_MAIN_RAM;
}

struct yoke_tile_grid yoke_tile_grid_hold(starpu_data_handle_t matrix,
                                          enum starpu_data_access_mode mode)
{
    /* Its tasks may yet move it. */
    starpu_data_acquire_on_node(matrix, STARPU_ACQUIRE_NO_NODE, STARPU_R);
    struct yoke_tile_grid grid = {.whole = matrix, .node = best_node(matrix)};
    starpu_data_release_on_node(matrix, STARPU_ACQUIRE_NO_NODE);

    starpu_data_acquire_on_node(matrix, (int)grid.node, mode);
    memcpy(&grid.at, starpu_data_get_interface_on_node(matrix, grid.node), sizeof grid.at);
    return grid;
}

yoke_status yoke_tile_grid_cut(struct yoke_tile_grid *grid, int side)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tile_interface);
    grid->side = side;
    grid->rows = (int)howmany(grid->at.nx, (uint32_t)side);
    grid->columns = (int)howmany(grid->at.ny, (uint32_t)side);
    grid->tiles = calloc((size_t)grid->rows * (size_t)grid->columns, sizeof(starpu_data_handle_t));
    return grid->tiles ? YOKE_OK : yoke_fail_no_memory();
}

starpu_data_handle_t yoke_tile_at(struct yoke_tile_grid *grid, int row, int column)
{
    starpu_data_handle_t *handle = &grid->tiles[(size_t)column * (size_t)grid->rows + (size_t)row];
    if (*handle)
        return *handle;
    struct starpu_matrix_interface tile = grid->at;
    const size_t side = (size_t)grid->side, x = (size_t)row * side, y = (size_t)column * side;
    const size_t offset = (y * tile.ld + x) * tile.elemsize;
    /* With one size for all, a device gives an evicted tile's memory straight to the next. */
    tile.allocsize = MIN(side, tile.nx) * MIN(side, tile.ny) * tile.elemsize;
    tile.nx = (uint32_t)MIN(side, tile.nx - x);
    tile.ny = (uint32_t)MIN(side, tile.ny - y);
    tile.offset += offset;
    tile.ptr += tile.ptr ? offset : 0;
    starpu_data_register(handle, (int)grid->node, &tile, &tile_interface);
    return yoke_ordered(*handle);
}

void yoke_tile_grid_close(struct yoke_tile_grid *grid)
{
    for (size_t i = 0; grid->tiles && i < (size_t)grid->rows * (size_t)grid->columns; i++)
        if (grid->tiles[i])
            starpu_data_unregister(grid->tiles[i]);
    free(grid->tiles);
    starpu_data_release_on_node(grid->whole, (int)grid->node);
}
