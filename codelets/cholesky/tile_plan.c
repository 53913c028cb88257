#include "tile_plan.h"

#include "support/error.h"
#include "support/util.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_TILES_A_SIDE = 256, /* A handle takes some 20 kB. */
    LEAST_ROOM = 4,          /* For the three tiles of a product, and one on its way. */
    AMPLE_ROOM = 60, /* With fewer tiles, too few stay on the device to hide the transfers. */
    GRAIN = 32,
    GPU_GRAIN = 128, /* The side of a block of a GPU's products, which pay for whole ones. */
    DEVICES_A_SKEW = 4,
    /* With fewer sides, the cores solve in less time than the factor takes to reach a device. */
    SIDES_WORTH_A_TRANSFER = 64,
};

struct operands {
    const struct yoke_tile_grid *matrix, *sides;
};

struct tuning {
    int tiles_a_side, smallest_tile, largest_tile;
    int rows_a_device; /* Fewer do not repay the transfers to one more. */
    int largest_whole; /* A matrix up to this order is one tile. */
};

static struct tuning tuning_for(const struct yoke_device *device, bool moves)
{
    if (!device->backend->starpu_name)
        return (struct tuning){(int)(5 * sqrt(device->workers)), 128, 1024, INT_MAX, 0};
    if (!device->accelerator)
        return (struct tuning){4, 128, 512, 64, 0};
    /* The portable potrf runs on one team, so its tiles must stay small. */
    if (!yoke_override_find(device, "yoke_potrf"))
        return (struct tuning){16, 256, 1024, 8192, 0};
    /* One launch factors a tile of up to 4096 faster than smaller tiles would. */
    return moves ? (struct tuning){8, 512, 2048, 8192, 0}
                 : (struct tuning){8, 1024, 2048, 8192, 4096};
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

static bool must_move(const struct yoke_tile_grid *grid, const struct yoke_tile_plan *plan)
{
    const struct yoke_device *first = plan->devices[0];
    return grid &&
           (plan->device_count > 1 ||
            (first->backend->starpu_name ? grid->node != first->memory_node : !is_on_host(grid)));
}

static size_t bytes_on(const struct yoke_device *device, const struct yoke_tile_grid *grid)
{
    return grid && grid->node == device->memory_node
               ? (size_t)grid->at.nx * grid->at.ny * grid->at.elemsize
               : 0;
}

/* The least that any device has for tiles that come to it. A matrix that is held there cannot be
 * evicted, and counts unless it is in the program's own memory. */
static size_t free_bytes(const struct yoke_tile_plan *plan, struct operands operands)
{
    size_t least = SIZE_MAX;
    for (int i = 0; i < plan->device_count; i++) {
        const struct yoke_device *device = plan->devices[i];
        const size_t held = bytes_on(device, operands.matrix) + bytes_on(device, operands.sides);
        if (device->backend->starpu_name)
            least =
                MIN(least, device->memory - MIN(held, starpu_memory_get_used(device->memory_node)));
    }
    return least;
}

static int longest_side(struct operands operands)
{
    return (int)MAX(operands.matrix->at.nx, operands.sides ? operands.sides->at.ny : 0);
}

static size_t elements_in(int tile, struct operands operands)
{
    return (size_t)MIN(tile, (int)operands.matrix->at.nx) * (size_t)tile;
}

static int room_for(int tile, const struct yoke_tile_plan *plan, struct operands operands)
{
    const size_t side = (size_t)tile, count = howmany(operands.matrix->at.nx, side);
    size_t needed = must_move(operands.matrix, plan) ? count * (count + 1) / 2 : 0;
    if (must_move(operands.sides, plan))
        needed += count * howmany(operands.sides->at.ny, side);
    const size_t room =
        free_bytes(plan, operands) / (elements_in(tile, operands) * operands.matrix->at.elemsize);
    /* One more for `info`, and for StarPU's rounding. */
    return !needed || room > needed ? 0 : (int)MAX(room, 1);
}

static int grain_near(int tile, const struct yoke_tile_plan *plan)
{
    return plan->devices[0]->accelerator && tile > 2 * GPU_GRAIN ? GPU_GRAIN : GRAIN;
}

static int choose_tile(const struct yoke_tile_plan *plan, struct operands operands)
{
    const struct tuning tuning = tuning_for(plan->devices[0], plan->moves);
    const int side = longest_side(operands), least = MAX(howmany(side, MOST_TILES_A_SIDE), GRAIN);
    if (side <= tuning.largest_whole)
        return side;
    int tile = howmany(side, tuning.tiles_a_side * plan->device_count);
    tile = MAX(MIN(MAX(tile, tuning.smallest_tile), tuning.largest_tile), least);
    tile = roundup(tile, grain_near(tile, plan));
    for (; tile - grain_near(tile, plan) >= least; tile -= grain_near(tile, plan)) {
        const int room = room_for(tile, plan, operands);
        if (!room || room >= AMPLE_ROOM)
            break;
    }
    return tile;
}

/* Completes a plan whose devices are chosen. `tile` is 0 to choose one. */
static yoke_status cut(struct yoke_tile_plan *plan, struct operands operands, int tile)
{
    const struct yoke_device *first = plan->devices[0];
    const int side = longest_side(operands);
    if (operands.matrix->at.nx < 1 || side < 1)
        unreachable(); /* An empty matrix needs no plan. */
    plan->moves = must_move(operands.matrix, plan) || must_move(operands.sides, plan);
    tile = tile ? MAX(tile, howmany(side, MOST_TILES_A_SIDE)) : choose_tile(plan, operands);
    plan->tile = MIN(tile, side);
    plan->room = room_for(plan->tile, plan, operands);
    /* A skew evens out the work, as low rows have the most. With none, fewer tiles must stream past
     * each device. */
    plan->skew = plan->room ? 0 : howmany(plan->device_count, DEVICES_A_SKEW);

    const size_t elements = elements_in(plan->tile, operands);
    const size_t bytes = elements * operands.matrix->at.elemsize;
    if (elements > INT_MAX)
        return yoke_fail(YOKE_INVALID, "tiles of side %d have over %d elements", tile, INT_MAX);
    if (plan->room && plan->room < LEAST_ROOM)
        return yoke_fail(
            YOKE_NO_MEMORY,
            "%d tiles of side %d need %.4g MiB of memory, and %s has %.4g MiB for them", LEAST_ROOM,
            plan->tile, (double)(LEAST_ROOM * bytes) / 0x1p20, first->name,
            (double)free_bytes(plan, operands) / 0x1p20);
    /* Tiles are sent ahead, before any launch could refuse them. */
    uint32_t where = yoke_device_where(first);
    return plan->moves ? yoke_machine_fit(bytes, bytes, &where) : YOKE_OK;
}

yoke_status yoke_tile_plan_make(const struct yoke_tile_grid *matrix,
                                const struct yoke_tile_grid *sides,
                                const struct yoke_cholesky_options *options,
                                struct yoke_tile_plan *plan)
{
    const struct operands operands = {matrix, sides};
    const int order = (int)matrix->at.nx, least = howmany(order, MOST_TILES_A_SIDE);
    if (options->tile && options->tile < least)
        return yoke_fail(YOKE_INVALID, "a matrix of order %d takes tiles from %d up, not %d", order,
                         least, options->tile);
    const struct yoke_device *first = first_device(matrix, sides);
    *plan = (struct yoke_tile_plan){
        .devices = {first}, .device_count = 1, .unpinned = options->unpinned};
    /* A solve reads each tile twice, which is too little to share out. */
    add_devices(plan, sides ? 1 : order / tuning_for(first, false).rows_a_device);
    if (plan->device_count > 1 && cut(plan, operands, options->tile) == YOKE_OK)
        return YOKE_OK;
    /* A device that the matrix fills has no room for others' tiles, but can work alone. */
    plan->device_count = 1;
    return cut(plan, operands, options->tile);
}
