/* The task graphs of the tile Cholesky. Each gives its operations to a feed, in a good order. */
#pragma once

#include "tile_feed.h"

void yoke_tile_feed_factor(struct yoke_tile_feed *feed, const struct yoke_tile_plan *plan,
                           struct yoke_tile_grid *matrix, bool upper, starpu_data_handle_t info);

void yoke_tile_feed_solve(struct yoke_tile_feed *feed, const struct yoke_tile_plan *plan,
                          struct yoke_tile_grid *factor, bool upper, struct yoke_tile_grid *sides);
