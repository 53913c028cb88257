/* Feeding a graph of tile operations to the devices, in pieces.
 *
 * A piece is as many operations in a row as one recording holds, and on a single device it is one
 * task. Its tiles are sent ahead when it is submitted, and those that it finishes go home at once.
 * Where memory is short, only a few small pieces are submitted at a time: StarPU evicts the tile
 * that was asked for longest ago, so the order of the operations then decides what stays. */
#pragma once

#include "tile_call.kernel.h"
#include "tile_plan.h"

enum yoke_tile_kernel { YOKE_POTRF, YOKE_TRSM, YOKE_SYRK, YOKE_GEMM };

struct yoke_tile_operation {
    enum yoke_tile_kernel kernel;
    starpu_data_handle_t target;
    starpu_data_handle_t others[2]; /* The tiles that it reads, or potrf's `info`. */
    struct yoke_tile_call call;
    int row, column; /* Of the target, which choose the device. */
    int priority;
    bool is_last; /* To write the target. */
};

struct yoke_tile_feed;

yoke_status yoke_tile_feed_open(const struct yoke_tile_plan *plan, size_t element_size,
                                struct yoke_tile_feed **feed);

/* After a failure these do nothing, and closing reports it. */
void yoke_tile_feed_add(struct yoke_tile_feed *feed, struct yoke_tile_operation operation);
void yoke_tile_feed_end_piece(struct yoke_tile_feed *feed);

/* Submits the rest. */
yoke_status yoke_tile_feed_close(struct yoke_tile_feed *feed);
