/* Checking a block's matrix, choosing its layout, and multiplying by it. */

#include "solver.h"

extern struct yoke_kernel yoke_survey_rows, yoke_survey_columns, yoke_read_offsets,
    yoke_count_strays, yoke_pad_columns, yoke_pad_values, yoke_find_first_rows, yoke_keep_diagonal,
    yoke_multiply, yoke_multiply_tiles, yoke_add_carries, yoke_weigh;

/* Padding that costs less than a launch, or than the pass that tiles add, is worth having. */
enum { FREE_PADDING = 20000 };
#define MOST_PADDING 1.3

static int count_tiles(const struct yoke_block *block)
{
    return MAX(howmany(block->pattern.entries, YOKE_TILE_ENTRIES), 1);
}

static yoke_status submit_survey(void *context)
{
    struct yoke_block *block = context;
    starpu_data_handle_t facts = block->solver->facts;
    YOKE_TRY(yoke_block_fill(block, facts, 0)); /* It is sooner done than sending them there. */
    LAUNCH(block, yoke_survey_rows, YOKE_RANGE(block->span.rows), BUFFERS(block->starts, facts),
           YOKE_ARG(block->pattern), VALUE(int, YOKE_FACT_WIDEST));
    LAUNCH(block, yoke_survey_columns, YOKE_RANGE(block->pattern.entries),
           BUFFERS(block->starts, block->columns, facts), YOKE_ARG(block->pattern),
           VALUE(int, YOKE_FACT_BAD_ENTRY), YOKE_ARG(block->span.width));
    LAUNCH(block, yoke_read_offsets, YOKE_RANGE(starpu_vector_get_nx(block->indices)),
           BUFFERS(block->starts, block->columns, facts, block->indices), YOKE_ARG(block->pattern));
    LAUNCH(block, yoke_count_strays, YOKE_RANGE(block->span.rows),
           BUFFERS(block->starts, block->columns, block->indices, facts), YOKE_ARG(block->pattern),
           VALUE(int, YOKE_FACT_STRAYS));
    return YOKE_OK;
}

yoke_status yoke_block_survey(struct yoke_block *block, int base)
{
    struct yoke_solver *solver = block->solver;
    const int room = (int)MIN(starpu_vector_get_nx(block->columns), YOKE_MAX_ENTRIES);
    block->pattern = (struct yoke_pattern){.rows = block->span.rows, .base = base, .entries = room};
    YOKE_TRY(yoke_block_register(block, nullptr, YOKE_WIDEST_PADDED_ROW + 1, sizeof(int),
                                 &block->indices));
    YOKE_TRY(yoke_submit_once(solver, submit_survey, block));
    YOKE_TRY(yoke_fetch(solver->facts));

    int64_t *facts = solver->home.facts.integers;
    if (YOKE_SIMULATED)
        yoke_simulate_survey(block, facts);
    if (YOKE_RANK_OF(facts[YOKE_FACT_WIDEST]) == YOKE_BAD_ROW)
        return yoke_fail(YOKE_INVALID,
                         "row_starts is wrong at row %d: it must rise from the base, %d, by no "
                         "more than the %d entries that `columns` has",
                         YOKE_BAD_ROW - YOKE_ROW_OF(facts[YOKE_FACT_WIDEST]) + base, base, room);
    if (facts[YOKE_FACT_BAD_ENTRY] != INT64_MAX)
        return yoke_fail(YOKE_INVALID, "the column of entry %ld is not from %d to %d",
                         facts[YOKE_FACT_BAD_ENTRY] + base, base, block->span.width - 1 + base);
    block->pattern.width = YOKE_RANK_OF(facts[YOKE_FACT_WIDEST]);
    block->pattern.entries = (int)facts[YOKE_FACT_ENTRIES];
    block->has_strays = facts[YOKE_FACT_STRAYS];
    return YOKE_OK;
}

static yoke_status choose_layout(struct yoke_block *block)
{
    const struct yoke_pattern pattern = block->pattern;
    const enum yoke_sparse_layout wanted = block->solver->options.layout;
    const bool can_pad = pattern.width && pattern.width <= YOKE_WIDEST_PADDED_ROW;
    const bool pads_well = (double)pattern.width * block->span.pitch <=
                           MIN(MOST_PADDING * pattern.entries + FREE_PADDING, YOKE_MAX_EXTENT);
    block->layout = wanted                 ? wanted
                    : can_pad && pads_well ? YOKE_LAYOUT_DIAGONALS
                                           : YOKE_LAYOUT_TILES;
    if (block->layout != YOKE_LAYOUT_TILES && !can_pad)
        return yoke_fail(YOKE_INVALID,
                         "that layout needs a longest row of 1 to %d entries, and this has %d",
                         YOKE_WIDEST_PADDED_ROW, pattern.width);
    if (block->layout == YOKE_LAYOUT_DIAGONALS && block->has_strays) {
        if (wanted)
            return yoke_fail(YOKE_INVALID, "some entries are off the diagonals of the longest row");
        block->layout = YOKE_LAYOUT_ROWS;
    }
    return YOKE_OK;
}

static yoke_status lay_tiles(struct yoke_block *block)
{
    const int tiles = count_tiles(block);
    YOKE_TRY(yoke_block_register(block, nullptr, (size_t)block->pattern.entries, sizeof(double),
                                 &block->values));
    YOKE_TRY(yoke_block_fill(block, block->jacobi, 0));
    YOKE_TRY(yoke_block_add_doubles(block, (size_t)tiles, &block->carries));
    YOKE_TRY(yoke_block_register(block, nullptr, (size_t)tiles + 1, sizeof(int), &block->indices));
    LAUNCH(block, yoke_find_first_rows, YOKE_RANGE(tiles + 1),
           BUFFERS(block->starts, block->indices), YOKE_ARG(block->pattern), YOKE_ARG(tiles));
    return YOKE_OK;
}

yoke_status yoke_block_lay_out(struct yoke_block *block)
{
    YOKE_TRY(choose_layout(block));
    if (block->layout == YOKE_LAYOUT_TILES) {
        LOAD(block, &yoke_multiply_tiles, &yoke_add_carries, &yoke_weigh);
        return lay_tiles(block);
    }
    LOAD(block, &yoke_multiply);
    const size_t padded = (size_t)block->pattern.width * (size_t)block->span.pitch;
    YOKE_TRY(yoke_block_register(block, nullptr, padded, sizeof(double), &block->values));
    if (block->layout == YOKE_LAYOUT_ROWS) {
        YOKE_TRY(yoke_block_register(block, nullptr, padded, sizeof(int), &block->indices));
        LAUNCH(block, yoke_pad_columns, YOKE_RANGE(block->span.pitch),
               BUFFERS(block->starts, block->columns, block->indices), YOKE_ARG(block->pattern),
               YOKE_ARG(block->span.pitch));
    }
    return YOKE_OK;
}

static yoke_status multiply_tiles(struct yoke_block *block, starpu_data_handle_t source,
                                  struct yoke_product product, starpu_data_handle_t result)
{
    starpu_data_handle_t progress = block->solver->progress;
    LAUNCH(block, yoke_multiply_tiles, YOKE_RANGE(count_tiles(block)),
           BUFFERS(progress, block->values, block->starts, block->columns, block->indices, source,
                   result, block->carries),
           YOKE_ARG(block->span), YOKE_ARG(block->pattern), YOKE_ARG(product));
    if (count_tiles(block) > 1)
        LAUNCH(block, yoke_add_carries, YOKE_BOUNDS(1, count_tiles(block)),
               BUFFERS(progress, block->starts, block->indices, block->carries, result),
               YOKE_ARG(block->pattern), YOKE_ARG(product));
    return YOKE_OK;
}

yoke_status yoke_block_take_values(struct yoke_block *block, starpu_data_handle_t values)
{
    if (block->layout == YOKE_LAYOUT_TILES) {
        /* The diagonal's own product with ones adds up any repeats in a fixed order. */
        LAUNCH(block, yoke_keep_diagonal, YOKE_RANGE(starpu_vector_get_nx(block->values)),
               BUFFERS(block->starts, block->columns, values, block->values),
               YOKE_ARG(block->pattern));
        YOKE_TRY(yoke_block_fill(block, block->trial, 1));
        YOKE_TRY(multiply_tiles(block, block->trial, (struct yoke_product){.always = true},
                                block->jacobi));
        return yoke_block_copy(block, values, 0, block->values, 0, block->pattern.entries);
    }
    LAUNCH(block, yoke_pad_values, YOKE_RANGE(block->span.pitch),
           BUFFERS(block->starts, block->columns, values, block->indices, block->values,
                   block->jacobi),
           YOKE_ARG(block->pattern), YOKE_ARG(block->span.pitch),
           VALUE(int, block->layout == YOKE_LAYOUT_DIAGONALS));
    return YOKE_OK;
}

yoke_status yoke_block_weigh(struct yoke_block *block, starpu_data_handle_t source,
                             struct yoke_product product)
{
    LAUNCH(block, yoke_weigh, SWEEP(block),
           BUFFERS(block->solver->progress, block->t, source, block->r,
                   product.is_applied ? block->g : block->jacobi, block->sums),
           YOKE_ARG(product));
    return YOKE_OK;
}

yoke_status yoke_block_multiply(struct yoke_block *block, starpu_data_handle_t source,
                                struct yoke_product product)
{
    if (block->layout == YOKE_LAYOUT_TILES) {
        YOKE_TRY(multiply_tiles(block, source, product, block->t));
        return yoke_block_weigh(block, source, product);
    }
    LAUNCH(block, yoke_multiply, SWEEP(block),
           BUFFERS(block->solver->progress, block->values, block->indices, source, block->r,
                   block->jacobi, block->t, block->sums),
           YOKE_ARG(product));
    return YOKE_OK;
}

/* For tiles, that includes the two vectors of the pass that weighs. */
double yoke_block_matrix_bytes(const struct yoke_block *block)
{
    const double rows = block->span.rows, padded = rows * block->pattern.width;
    return block->layout == YOKE_LAYOUT_TILES  ? 12.0 * block->pattern.entries + 20 * rows
           : block->layout == YOKE_LAYOUT_ROWS ? 12 * padded
                                               : 8 * padded;
}
