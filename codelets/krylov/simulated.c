/* On a simulated machine kernels find nothing out, so the host stands in for those whose findings
 * shape the task graph. */

#include "solver.h"

static bool has_offset(const struct yoke_csr *matrix, int row, int offset)
{
    for (int e = matrix->row_starts[row]; e < matrix->row_starts[row + 1]; e++)
        if (matrix->columns[e - matrix->base] - row == offset)
            return true;
    return false;
}

static bool leaves_diagonals_of(const struct yoke_csr *matrix, int widest)
{
    for (int row = 0; row < matrix->rows; row++)
        for (int e = matrix->row_starts[row]; e < matrix->row_starts[row + 1]; e++)
            if (!has_offset(matrix, widest, matrix->columns[e - matrix->base] - row))
                return true;
    return false;
}

void yoke_simulate_survey(const struct yoke_block *block, int64_t *facts)
{
    int *starts = starpu_data_handle_to_pointer(block->starts, STARPU_MAIN_RAM);
    const struct yoke_csr matrix = {block->span.rows, block->pattern.base, starts,
                                    starpu_data_handle_to_pointer(block->columns, STARPU_MAIN_RAM),
                                    nullptr};
    int64_t widest = 0;
    for (int row = 0; row < matrix.rows; row++)
        widest = MAX(widest, YOKE_RANKED(starts[row + 1] - starts[row], row));
    facts[YOKE_FACT_WIDEST] = widest;
    facts[YOKE_FACT_BAD_ENTRY] = INT64_MAX;
    facts[YOKE_FACT_ENTRIES] = starts[matrix.rows] - matrix.base;
    facts[YOKE_FACT_STRAYS] = YOKE_RANK_OF(widest) <= YOKE_WIDEST_PADDED_ROW &&
                              leaves_diagonals_of(&matrix, YOKE_ROW_OF(widest));
}
