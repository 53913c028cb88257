/* The task graph of a solve: L·y = b from the top down, and then Lᵀ·x = y from the bottom up. */

#include "tile_graphs.h"

#include "support/util.h"

struct graph {
    struct yoke_tile_feed *feed;
    struct yoke_tile_grid *factor, *sides;
    bool upper;
    int left, right; /* The columns of tiles of the sides that are being solved for. */
};

/* Takes row k's share from a row of the sides, or solves for the row if it is k. */
static void apply(const struct graph *graph, int row, int k, bool is_backward)
{
    const bool transposed = graph->upper != is_backward;
    const int distance = abs(row - k);
    for (int column = graph->left; column < graph->right; column++)
        yoke_tile_feed_add(
            graph->feed, (struct yoke_tile_operation){
                             .kernel = distance ? YOKE_GEMM : YOKE_TRSM,
                             .target = yoke_tile_at(graph->sides, row, column),
                             .others = {transposed ? yoke_tile_at(graph->factor, k, row)
                                                   : yoke_tile_at(graph->factor, row, k),
                                        distance ? yoke_tile_at(graph->sides, k, column) : nullptr},
                             .call = {graph->upper, .transposed = {transposed}},
                             .priority = 2 - MAX(distance, 1),
                             .is_last = is_backward && !distance});
}

void yoke_tile_feed_solve(struct yoke_tile_feed *feed, const struct yoke_tile_plan *plan,
                          struct yoke_tile_grid *factor, bool upper, struct yoke_tile_grid *sides)
{
    const int count = factor->rows;
    /* These stay on the device while the factor streams past them. */
    const int width = plan->room ? MAX(plan->room / count - 1, 1) : sides->columns;
    for (int left = 0; left < sides->columns; left += width) {
        const struct graph graph = {feed,  factor, sides,
                                    upper, left,   MIN(left + width, sides->columns)};
        for (int k = 0; k < count; k++)
            for (int row = k; row < count; row++)
                apply(&graph, row, k, false);
        for (int k = count - 1; k >= 0; k--)
            for (int row = k; row >= 0; row--)
                apply(&graph, row, k, true);
    }
}
