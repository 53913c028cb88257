/* Dealing a matrix out to several blocks, on the host. A block numbers its own rows from 0, and
 * then the rows of its halo, in order. */

#include "solver.h"

#include <string.h>

/* The vectors of a row cost about as much as so many entries. */
enum { ROW_WEIGHT = 12 };

/* Holds a handle in main memory until the end of the scope. */
#define HOLD(type, name, handle, mode)                                  \
    [[gnu::cleanup(let_go)]] starpu_data_handle_t held_##name = handle; \
    type *name = hold(held_##name, mode)

static void *hold(starpu_data_handle_t handle, enum starpu_data_access_mode mode)
{
    starpu_data_acquire_on_node(handle, STARPU_MAIN_RAM, mode);
    return starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM);
}

static void let_go(starpu_data_handle_t *handle)
{
    starpu_data_release_on_node(*handle, STARPU_MAIN_RAM);
}

static void deal_rows(struct yoke_solver *solver, const struct yoke_csr *whole)
{
    const double total = solver->entries + (double)ROW_WEIGHT * solver->rows;
    int row = 0;
    FOR_BLOCKS(block, solver) {
        const int dealt = (int)(block - solver->blocks) + 1;
        block->span.first_row = row;
        block->first_entry = whole->row_starts[row] - whole->base;
        do
            row++;
        while (row < solver->rows - (solver->block_count - dealt) &&
               whole->row_starts[row] - whole->base + (double)ROW_WEIGHT * row <
                   total * dealt / solver->block_count);
        block->span.rows = block->span.width = row - block->span.first_row;
        block->pattern.rows = block->span.rows;
        block->pattern.entries = whole->row_starts[row] - whole->base - block->first_entry;
    }
}

/* Turns the marks on an owner's rows into their places in the block's vectors. */
static yoke_status add_halo(struct yoke_block *block, struct yoke_block *owner, int *places)
{
    struct yoke_halo *halo = &block->halos[owner - block->solver->blocks];
    halo->place = block->span.width;
    for (int row = 0; row < owner->span.rows; row++)
        halo->count += places[row];
    if (!halo->count)
        return YOKE_OK;
    YOKE_TRY(yoke_block_register(owner, nullptr, (size_t)halo->count, sizeof(int), &halo->rows));
    YOKE_TRY(
        yoke_block_register(owner, nullptr, (size_t)halo->count, sizeof(double), &halo->parcel));
    HOLD(int, rows, halo->rows, STARPU_W);
    for (int row = 0; row < owner->span.rows; row++)
        if (places[row]) {
            *rows++ = row;
            places[row] = block->span.width++;
        }
    return YOKE_OK;
}

static yoke_status cut_out(struct yoke_block *block, const struct yoke_csr *whole)
{
    struct yoke_pattern *pattern = &block->pattern;
    const int *given = whole->columns + block->first_entry, first_row = block->span.first_row;
    AUTO_FREE int *places = calloc((size_t)whole->rows, sizeof *places);
    if (!places)
        return yoke_fail_no_memory();
    for (int e = 0; e < pattern->entries; e++)
        places[given[e] - whole->base] = 1;
    FOR_BLOCKS(owner, block->solver)
        if (owner != block)
            YOKE_TRY(add_halo(block, owner, places + owner->span.first_row));
    for (int row = 0; row < pattern->rows; row++)
        places[first_row + row] = row;

    const size_t entries = (size_t)pattern->entries;
    YOKE_TRY(yoke_block_register(block, nullptr, pattern->rows + 1UL, sizeof(int), &block->starts));
    YOKE_TRY(yoke_block_register(block, nullptr, entries, sizeof(int), &block->columns));
    YOKE_TRY(yoke_block_register(block, nullptr, entries, sizeof(double), &block->given_values));
    HOLD(int, starts, block->starts, STARPU_W);
    HOLD(int, columns, block->columns, STARPU_W);
    for (int e = 0; e < pattern->entries; e++)
        columns[e] = places[given[e] - whole->base];
    for (int row = 0; row <= pattern->rows; row++)
        starts[row] = whole->row_starts[first_row + row] - whole->base - block->first_entry;
    return YOKE_OK;
}

yoke_status yoke_split_pattern(struct yoke_solver *solver, const struct yoke_matrix *matrix)
{
    HOLD(int, starts, matrix->row_starts, STARPU_R);
    HOLD(int, columns, matrix->columns, STARPU_R);
    const struct yoke_csr whole = {matrix->rows, matrix->base, starts, columns, nullptr};
    deal_rows(solver, &whole);
    FOR_BLOCKS(block, solver)
        YOKE_TRY(cut_out(block, &whole));
    return YOKE_OK;
}

void yoke_split_values(struct yoke_solver *solver, starpu_data_handle_t values)
{
    HOLD(const double, all, values, STARPU_R);
    FOR_BLOCKS(block, solver) {
        HOLD(double, own, block->given_values, STARPU_W);
        memcpy(own, all + block->first_entry, (size_t)block->pattern.entries * sizeof *own);
    }
}
