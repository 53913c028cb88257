#include "tile_plan.h"

#include "support/error.h"
#include "support/util.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_TILES_A_SIDE = 256, /* A handle takes some 20 kB. */
    LARGEST_TILE = 32768,    /* StarPU counts a tile's elements in 32 bits. */
    LEAST_ROOM = 4,          /* For the three tiles of a product, and one on its way. */
    AMPLE_ROOM = 60,
    GRAIN = 32,
    /* With fewer sides, the cores solve in less time than the factor takes to reach a device. */
    SIDES_WORTH_A_TRANSFER = 64,
};

struct tuning {
    int tiles_a_side, smallest_tile, largest_tile;
    int rows_a_device; /* Fewer do not repay the transfers to one more. */
};

static struct tuning tuning_for(const struct yoke_device *device, bool moves)
{
    if (!device->backend->starpu_name)
        return (struct tuning){(int)(5 * sqrt(device->workers)), 128, 1024, INT_MAX};
    if (!device->accelerator)
        return (struct tuning){4, 128, 512, 64};
    /* The portable potrf runs on one team, so its tiles must stay small. */
    if (!yoke_override_find(device, "yoke_potrf"))
        return (struct tuning){8, 256, 1024, 8192};
    return (struct tuning){8, 512, moves ? 2048 : 4096, 8192};
}

static bool is_on_host(const struct yoke_tile_grid *grid)
{
    return starpu_node_get_kind(grid->node) == STARPU_CPU_RAM;
}

static const struct yoke_device *first_device(const struct yoke_tile_grid *matrix,
                                              const struct yoke_tile_grid *sides)
{
    const bool stays_on_host =
        sides && is_on_host(matrix) && is_on_host(sides) && sides->at.ny < SIDES_WORTH_A_TRANSFER;
    for (int i = 0; i < yoke_machine.device_count; i++) {
        const struct yoke_device *device = &yoke_machine.devices[i];
        if (yoke_device_where(device) & yoke_machine.allowed &&
            (device->backend->starpu_name ? device->memory_node == matrix->node : stays_on_host))
            return device;
    }
    return yoke_machine.ranking[0];
}

static void add_devices(struct yoke_tile_plan *plan, int wanted)
{
    for (int i = 0; i < yoke_machine.device_count && plan->device_count < wanted; i++) {
        const struct yoke_device *device = &yoke_machine.devices[i];
        if (device != plan->devices[0] && device->backend == plan->devices[0]->backend)
            plan->devices[plan->device_count++] = device;
    }
}

static bool must_move(const struct yoke_tile_grid *grid, const struct yoke_device *device)
{
    return grid &&
           (device->backend->starpu_name ? grid->node != device->memory_node : !is_on_host(grid));
}

/* A matrix that is held on a device cannot be evicted from it. */
static size_t bytes_held(const struct yoke_tile_grid *grid, const struct yoke_device *device)
{
    return grid && grid->node == device->memory_node
               ? (size_t)grid->at.nx * grid->at.ny * grid->at.elemsize
               : 0;
}

/* The least that any device has for tiles that come to it. */
static size_t free_bytes(const struct yoke_tile_plan *plan, const struct yoke_tile_grid *matrix,
                         const struct yoke_tile_grid *sides)
{
    size_t least = SIZE_MAX;
    for (int i = 0; plan->moves && i < plan->device_count; i++) {
        const struct yoke_device *device = plan->devices[i];
        const size_t held = bytes_held(matrix, device) + bytes_held(sides, device);
        if (device->backend->starpu_name)
            least = MIN(least, device->memory - MIN(held, device->memory));
    }
    return least;
}

static int room_for(int tile, size_t bytes, const struct yoke_tile_grid *matrix,
                    const struct yoke_tile_grid *sides)
{
    const size_t side = (size_t)tile, count = howmany(matrix->at.nx, side);
    const size_t needed =
        count * (count + 1) / 2 + (sides ? count * howmany(sides->at.ny, side) : 0);
    const size_t room = bytes / (side * side * matrix->at.elemsize);
    return room > needed ? 0 : (int)MAX(room, 1);
}

yoke_status yoke_tile_plan_make(const struct yoke_tile_grid *matrix,
                                const struct yoke_tile_grid *sides, const struct yoke_cholesky_options *options,
                                struct yoke_tile_plan *plan)
{
    const int order = (int)matrix->at.nx, least_tile = howmany(order, MOST_TILES_A_SIDE);
    const struct yoke_device *first = first_device(matrix, sides);
    *plan = (struct yoke_tile_plan){.devices = {first}, .device_count = 1, .unpinned = options->unpinned};
    /* A solve reads each tile twice, which is too little to share out. */
    add_devices(plan, sides ? 1 : order / tuning_for(first, false).rows_a_device);
    plan->moves = plan->device_count > 1 || must_move(matrix, first) || must_move(sides, first);
    const size_t bytes = free_bytes(plan, matrix, sides);

    int tile = options->tile;
    if (!tile) {
        const struct tuning tuning = tuning_for(first, plan->moves);
        tile = roundup(howmany(order, tuning.tiles_a_side * plan->device_count), GRAIN);
        tile = MAX(MIN(MAX(tile, tuning.smallest_tile), tuning.largest_tile), least_tile);
        for (int room; (room = room_for(tile, bytes, matrix, sides)) && room < AMPLE_ROOM &&
                       tile - GRAIN >= MAX(least_tile, GRAIN);)
            tile -= GRAIN;
    }
    plan->tile = MIN(tile, order);
    if (plan->tile < least_tile || plan->tile > LARGEST_TILE)
        return yoke_fail(YOKE_INVALID, "a matrix of order %d takes tiles from %d to %d, not %d",
                         order, least_tile, LARGEST_TILE, tile);
    plan->room = room_for(plan->tile, bytes, matrix, sides);
    if (plan->room && plan->room < LEAST_ROOM)
        return yoke_fail(
            YOKE_NO_MEMORY,
            "%d tiles of side %d need %.1f MiB of memory, and %s has %.1f MiB for them", LEAST_ROOM,
            plan->tile, LEAST_ROOM * pow(plan->tile, 2) * (double)matrix->at.elemsize / 0x1p20,
            first->name, (double)bytes / 0x1p20);
    return YOKE_OK;
}
