/* The task graph of the factorisation. It is written for L, and an upper tile is the transpose of
 * its mirror image. */

#include "tile_graphs.h"

#include "support/util.h"

#include <math.h>

/* Blocks leave this share of the room to the tiles that are sent ahead. */
enum { SPARE_PERCENT = 15 };

struct graph {
    struct yoke_tile_feed *feed;
    struct yoke_tile_grid *matrix;
    starpu_data_handle_t info;
    bool upper;
};

/* The tiles from `top` up to `bottom` and from `left` up to `right` that lie in the triangle. */
struct block {
    int top, bottom, left, right;
};

static starpu_data_handle_t tile(const struct graph *graph, int row, int column)
{
    return graph->upper ? yoke_tile_at(graph->matrix, column, row)
                        : yoke_tile_at(graph->matrix, row, column);
}

/* Of what column k does to a tile. The chain down the diagonal is above 0, and the rest of the next
 * panel at 0. Below that, the longer the path that remains, the higher. */
static int priority_of(int row, int column, int k)
{
    if (column > k + 1)
        return -(2 * k + column);
    return row <= k + 1;
}

/* Takes column k's share from a tile, or finishes the tile if that is its own column. */
static void apply(const struct graph *graph, int row, int column, int k)
{
    const bool upper = graph->upper;
    struct yoke_tile_operation operation = {.target = tile(graph, row, column),
                                            .call = {upper, .transposed = {upper, !upper}},
                                            .row = row,
                                            .column = column,
                                            .priority = priority_of(row, column, k),
                                            .is_last = k == column};
    if (k == row) {
        operation.kernel = YOKE_POTRF;
        operation.others[0] = graph->info;
        operation.call.first = k * graph->matrix->side;
    } else if (k == column) {
        operation.kernel = YOKE_TRSM;
        operation.others[0] = tile(graph, k, k);
        operation.call = (struct yoke_tile_call){upper, .transposed = {true}, .on_right = !upper};
    } else if (row == column) {
        operation.kernel = YOKE_SYRK;
        operation.others[0] = tile(graph, row, k);
    } else {
        operation.kernel = YOKE_GEMM;
        operation.others[upper] = tile(graph, row, k);
        operation.others[!upper] = tile(graph, column, k);
    }
    yoke_tile_feed_add(graph->feed, operation);
}

static void update_block(const struct graph *graph, struct block block, int k)
{
    for (int row = block.top; row < block.bottom; row++)
        for (int column = block.left; column < MIN(block.right, row + 1); column++)
            apply(graph, row, column, k);
}

/* Finishes the block's part of a column, which has had the shares of those before `first`. */
static void finish_column(const struct graph *graph, struct block block, int column, int first)
{
    for (int row = MAX(block.top, column); row < block.bottom; row++)
        for (int k = first; k <= column; k++)
            apply(graph, row, column, k);
}

/* For tiles that are all at hand: each panel comes before the bulk of the update that precedes it,
 * and so runs beside that. */
static void look_right(const struct graph *graph)
{
    const int count = graph->matrix->rows;
    const struct block all = {0, count, 0, count};
    finish_column(graph, all, 0, 0);
    for (int k = 0; k + 1 < count; k++) {
        finish_column(graph, all, k + 1, k);
        for (int column = k + 2; column < count; column++)
            update_block(graph, (struct block){column, count, column, column + 1}, k);
    }
}

/* The block stays on the device while the columns to its left stream past it. Its own columns then
 * go home one by one. */
static void finish_block(const struct graph *graph, struct block block)
{
    for (int k = 0; k < block.left; k++)
        update_block(graph, block, k);
    for (int column = block.left; column < block.right; column++) {
        finish_column(graph, block, column, block.left);
        yoke_tile_feed_end_piece(graph->feed);
    }
}

/* Whether a block and one streaming column fit, if the block reaches the matrix's last row. */
static bool fits(int height, int width, int room)
{
    return height * width - width * (width - 1) / 2 + height <= room;
}

/* For tiles that must travel: a column is first needed when it is about to be finished. Blocks are
 * whole columns if several fit, and otherwise square, which loads the fewest tiles. */
static void look_left(const struct graph *graph, int room)
{
    const int count = graph->matrix->rows;
    const int square = MAX((int)sqrt(room + 1) - 1, 1);
    for (int left = 0, width; left < count; left += width) {
        int height = count - left;
        for (width = height; room && width && !fits(height, width, room);)
            width--;
        if (2 * width < MIN(square, height)) {
            width = MIN(square, height);
            height = square;
        }
        for (int top = left; top < count; top += height)
            finish_block(graph, (struct block){top, MIN(top + height, count), left, left + width});
    }
}

void yoke_tile_feed_factor(struct yoke_tile_feed *feed, const struct yoke_tile_plan *plan,
                           struct yoke_tile_grid *matrix, bool upper, starpu_data_handle_t info)
{
    const struct graph graph = {feed, matrix, info, upper};
    if (plan->room || (plan->moves && plan->device_count == 1))
        look_left(&graph, plan->room - plan->room * SPARE_PERCENT / 100);
    else
        look_right(&graph);
}
