/* What the host passes to the tuned Cholesky kernels. */
#pragma once

#include "cholesky/batch_call.kernel.h"

enum {
    TEAM_WARPS = 4,
    TEAMS_A_UNIT = 3, /* More, or more stages, only crowd the caches. */
    STAGES = 2,
    SIDE = 32,      /* Of a block: a warp's lanes. */
    DEPTH = 8,      /* The columns in a panel. */
    PITCH = 36,     /* Between a panel's columns in shared memory, so that no banks clash. */
    TINY_PACK = 4,  /* The matrices of one panel that fit a warp. */
    FLAG_PITCH = 8, /* Flags that many warps poll have a sector each. */
    TEAM_ELEMENTS = TEAM_WARPS * STAGES * 2 * DEPTH * PITCH,
};

struct batch_arguments {
    struct yoke_batch_call call;
    void *values;
    const int64_t *starts;
    const int *orders, *strides;
    int *info, *work;
    int pack;  /* The small members that a warp takes: 1 or TINY_PACK. */
    int warps; /* That serve the queue of large members, or 0 if there are none. */
};

/* A diagonal tile to factor, or a factor and the `rows` rows of a tile to solve with it. */
struct tile_arguments {
    void *factor, *tile;
    int order, factor_stride, rows, tile_stride;
    int first, *info;
    int *flags; /* Zeros: a ticket, and then a flag for each row of blocks. */
};
