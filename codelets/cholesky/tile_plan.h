/* Where a factorisation or a solve runs, and on tiles of what size. */
#pragma once

#include "tile_grid.h"

struct yoke_tile_plan {
    int tile;
    /* Of one backend. The tiles of a column are dealt to them in turn. */
    const struct yoke_device *devices[YOKE_MAX_DEVICES];
    int device_count;
    int skew; /* Each column's deal starts so many devices further on. */
    bool unpinned;
    bool moves; /* Tiles must travel from their home. */
    int room;   /* The tiles that fit on a device, or 0 if all that it needs do. */
};

/* `sides` is NULL for a factorisation. */
yoke_status yoke_tile_plan_make(const struct yoke_tile_grid *matrix,
                                const struct yoke_tile_grid *sides,
                                const struct yoke_cholesky_options *options,
                                struct yoke_tile_plan *plan);
