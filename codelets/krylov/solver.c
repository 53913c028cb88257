/* Setting a solver up, and giving it values. */

#include "solver.h"

#include "batching/recording.h"

extern struct yoke_kernel yoke_copy, yoke_invert_diagonal, yoke_weigh;

enum { DEFAULT_SHADOWS = 4 };

yoke_status yoke_check_vector(const char *name, starpu_data_handle_t vector, size_t count,
                              size_t element_size, bool exactly)
{
    if (!vector || starpu_data_get_interface_id(vector) != STARPU_VECTOR_INTERFACE_ID ||
        starpu_vector_get_elemsize(vector) != element_size)
        return yoke_fail(YOKE_INVALID, "%s must be a StarPU vector of %s", name,
                         element_size == sizeof(int) ? "ints" : "doubles");
    const size_t found = starpu_vector_get_nx(vector);
    if (found < count || (exactly && found > count))
        return yoke_fail(YOKE_INVALID, "%s has %zu elements, and the matrix needs %zu", name, found,
                         count);
    return YOKE_OK;
}

yoke_status yoke_solver_check_call(const void *subject)
{
    YOKE_TRY(yoke_require_running());
    if (!yoke_may_wait() || yoke_current_recording)
        return yoke_fail(YOKE_INVALID,
                         "a solver waits, so it has no place in a task, a callback or a recording");
    return subject ? YOKE_OK : yoke_fail(YOKE_INVALID, "the solver or the matrix is NULL");
}

static yoke_status check_matrix(const struct yoke_matrix *matrix)
{
    if (matrix->rows < 1 || matrix->rows > YOKE_MAX_ENTRIES)
        return yoke_fail(YOKE_INVALID, "a matrix has from 1 to %d rows, not %d", YOKE_MAX_ENTRIES,
                         matrix->rows);
    if (matrix->product.submit)
        return matrix->row_starts || matrix->columns || matrix->values
                   ? yoke_fail(YOKE_INVALID, "a matrix has either arrays or an operator")
                   : YOKE_OK;
    if (matrix->base != 0 && matrix->base != 1)
        return yoke_fail(YOKE_INVALID, "a matrix's base is 0 or 1, not %d", matrix->base);
    YOKE_TRY(yoke_check_vector("row_starts", matrix->row_starts, matrix->rows + 1UL, sizeof(int),
                               false));
    return yoke_check_vector("columns", matrix->columns, 1, sizeof(int), false);
}

static yoke_status complete_options(const struct yoke_matrix *matrix,
                                    struct yoke_solver_options *options)
{
    if ((unsigned)options->method > YOKE_METHOD_CG ||
        (unsigned)options->preconditioner > YOKE_PRECONDITIONER_OPERATOR ||
        (unsigned)options->layout > YOKE_LAYOUT_TILES ||
        (unsigned)options->schedule > YOKE_SCHEDULE_INSERTED)
        return yoke_fail(YOKE_INVALID, "the method, preconditioner, layout or schedule is unknown");
    if (options->shadows < 0 || options->shadows > YOKE_MAX_SHADOWS)
        return yoke_fail(YOKE_INVALID, "IDR's s is from 1 to %d, not %d", YOKE_MAX_SHADOWS,
                         options->shadows);
    if (options->block_count < 0 || options->block_count > YOKE_MAX_BLOCKS)
        return yoke_fail(YOKE_INVALID, "a solver has %d blocks at most", YOKE_MAX_BLOCKS);
    if (options->inverse.submit && !options->preconditioner)
        options->preconditioner = YOKE_PRECONDITIONER_OPERATOR;
    if (!options->inverse.submit == (options->preconditioner == YOKE_PRECONDITIONER_OPERATOR))
        return yoke_fail(YOKE_INVALID, "`inverse` and YOKE_PRECONDITIONER_OPERATOR go together");
    if (matrix->product.submit && options->preconditioner == YOKE_PRECONDITIONER_JACOBI)
        return yoke_fail(YOKE_INVALID, "Jacobi needs a diagonal, which an operator does not show");
    const bool has_operator = matrix->product.submit || options->inverse.submit;
    if (has_operator && options->block_count > 1)
        return yoke_fail(YOKE_INVALID, "an operator takes whole vectors, and so a single block");

    options->block_count = MIN(options->block_count, matrix->rows);
    if (has_operator || options->block_count > 1)
        options->schedule = YOKE_SCHEDULE_INSERTED;
    options->shadows = options->method == YOKE_METHOD_CG ? 0
                       : options->shadows                ? options->shadows
                                                         : DEFAULT_SHADOWS;
    return YOKE_OK;
}

static yoke_status place_blocks(struct yoke_solver *solver)
{
    const bool is_pinned = solver->options.block_count;
    FOR_BLOCKS(block, solver) {
        block->solver = solver;
        const int *wanted = &solver->options.devices[block - solver->blocks];
        YOKE_TRY(yoke_machine_find_device(is_pinned ? wanted : nullptr, &block->device));
        const bool is_cpu = block->device->memory_node == STARPU_MAIN_RAM;
        block->worker = is_pinned && !is_cpu ? block->device->first_worker : -1;
    }
    return YOKE_OK;
}

static yoke_status share_numbers(struct yoke_solver *solver)
{
    struct yoke_block *block = solver->blocks;
    YOKE_TRY(yoke_block_register(block, &solver->home.progress, 1, sizeof solver->home.progress,
                                 &solver->progress));
    YOKE_TRY(yoke_block_register(block, solver->home.history, YOKE_HISTORY_LENGTH, sizeof(double),
                                 &solver->history));
    return yoke_block_register(block, &solver->home.facts, YOKE_FACT_COUNT, sizeof(int64_t),
                               &solver->facts);
}

/* The first block holds the whole matrix until it is split. */
static yoke_status take_pattern(struct yoke_solver *solver, const struct yoke_matrix *matrix)
{
    struct yoke_block *first = solver->blocks;
    first->span.rows = first->span.width = matrix->rows;
    if (matrix->product.submit)
        return YOKE_OK;
    first->starts = matrix->row_starts;
    first->columns = matrix->columns;
    YOKE_TRY(yoke_block_survey(first, matrix->base));
    solver->entries = first->pattern.entries;
    if (solver->block_count == 1)
        return YOKE_OK;
    YOKE_TRY(yoke_split_pattern(solver, matrix));
    FOR_BLOCKS(block, solver)
        YOKE_TRY(yoke_block_survey(block, 0));
    return YOKE_OK;
}

static yoke_status equip(struct yoke_block *block)
{
    const struct yoke_solver *solver = block->solver;
    const size_t rows = (size_t)block->span.rows;
    yoke_block_lay_teams(block);
    YOKE_TRY(yoke_block_register(block, nullptr, rows, sizeof(double), &block->jacobi));
    if (solver->product.submit) {
        LOAD(block, &yoke_weigh);
        YOKE_TRY(yoke_block_fill(block, block->jacobi, 1));
    } else {
        YOKE_TRY(yoke_block_lay_out(block));
    }
    starpu_data_handle_t *const vectors[] = {&block->t, &block->r, &block->xs, &block->base};
    for (int i = 0; i < COUNT_OF(vectors); i++)
        YOKE_TRY(yoke_block_add_doubles(block, rows, vectors[i]));
    YOKE_TRY(yoke_block_add_doubles(block, (size_t)block->span.width, &block->trial));
    LOAD(block, &yoke_copy);
    YOKE_TRY(yoke_load_checks(block));
    return solver->iteration->equip(block);
}

static yoke_status equip_all(struct yoke_solver *solver)
{
    YOKE_TRY(yoke_block_add_doubles(
        solver->blocks, YOKE_STATE_SIZE((size_t)solver->options.shadows), &solver->state));
    FOR_BLOCKS(block, solver)
        YOKE_TRY(equip(block));
    return yoke_add_sums(solver);
}

static yoke_status submit_round(void *context)
{
    struct yoke_solver *solver = context;
    for (int step = 0; step < solver->iteration->round(solver->options.shadows); step++)
        YOKE_TRY(solver->iteration->step(solver, step));
    return YOKE_OK;
}

struct update {
    struct yoke_solver *solver;
    starpu_data_handle_t values;
};

/* The first one also equips the blocks, so that all of set-up after the survey is one task. */
static yoke_status submit_update(void *context)
{
    const struct update *update = context;
    struct yoke_solver *solver = update->solver;
    if (!solver->state)
        YOKE_TRY(equip_all(solver));
    if (!solver->product.submit)
        FOR_BLOCKS(block, solver) {
            YOKE_TRY(yoke_block_take_values(block, block->given_values ? block->given_values
                                                                       : update->values));
            LAUNCH(block, yoke_invert_diagonal, YOKE_RANGE(block->span.rows),
                   BUFFERS(block->jacobi, solver->facts),
                   VALUE(int, YOKE_FACT_DIAGONAL + (int)(block - solver->blocks)));
        }
    return solver->options.method == YOKE_METHOD_CG ? yoke_probe_symmetry(solver) : YOKE_OK;
}

/* The first row of the whole matrix whose diagonal entry has the worst flaw, ranked by that. */
static int64_t worst_diagonal_entry(const struct yoke_solver *solver)
{
    int64_t worst = YOKE_RANKED(YOKE_FLAW_NONE, 0);
    for (int i = 0; i < solver->block_count && !solver->product.submit && !YOKE_SIMULATED; i++)
        worst = MIN(worst, solver->home.facts.integers[YOKE_FACT_DIAGONAL + i] +
                               solver->blocks[i].span.first_row);
    return worst;
}

yoke_status yoke_solver_update(struct yoke_solver *solver, starpu_data_handle_t values)
{
    YOKE_TRY(yoke_solver_check_call(solver));
    solver->is_ready = false;
    if (!solver->product.submit)
        YOKE_TRY(
            yoke_check_vector("values", values, (size_t)solver->entries, sizeof(double), false));
    if (solver->block_count > 1)
        yoke_split_values(solver, values);
    YOKE_TRY(yoke_submit_once(solver, submit_update, &(struct update){solver, values}));
    YOKE_TRY(yoke_fetch(solver->facts));

    const int64_t worst = worst_diagonal_entry(solver);
    const enum yoke_flaw flaw = (enum yoke_flaw)YOKE_RANK_OF(worst);
    const bool can_divide = flaw >= YOKE_FLAW_NEGATIVE;
    solver->has_positive_diagonal = flaw == YOKE_FLAW_NONE || flaw == YOKE_FLAW_TINY;
    solver->is_symmetric = solver->options.method != YOKE_METHOD_CG ||
                           !solver->has_positive_diagonal || yoke_probe_shows_symmetry(solver);
    solver->preconditioner = solver->options.preconditioner;
    if (solver->preconditioner == YOKE_PRECONDITIONER_JACOBI && !can_divide)
        return yoke_fail(YOKE_INVALID,
                         "Jacobi divides by the diagonal, which has a 0 in row %d, counting from 1",
                         YOKE_ROW_OF(worst) + 1);
    if (solver->preconditioner == YOKE_PRECONDITIONER_AUTO)
        solver->preconditioner = solver->product.submit || !can_divide ? YOKE_PRECONDITIONER_NONE
                                                                       : YOKE_PRECONDITIONER_JACOBI;
    if (solver->preconditioner != YOKE_PRECONDITIONER_JACOBI)
        FOR_BLOCKS(block, solver)
            YOKE_TRY(yoke_block_fill(block, block->jacobi, 1));
    solver->is_ready = true;
    return YOKE_OK;
}

static yoke_status set_up(struct yoke_solver *solver, const struct yoke_matrix *matrix)
{
    YOKE_TRY(place_blocks(solver));
    YOKE_TRY(share_numbers(solver));
    YOKE_TRY(take_pattern(solver, matrix));
    YOKE_TRY(yoke_solver_update(solver, matrix->values));
    const enum yoke_schedule schedule = solver->options.schedule;
    if (schedule == YOKE_SCHEDULE_INSERTED)
        return YOKE_OK;
    return yoke_record(submit_round, solver,
                       schedule == YOKE_SCHEDULE_OVERLAPPED ? YOKE_BRANCHED : YOKE_SINGLE_FILE,
                       &solver->round);
}

yoke_status yoke_solver_create(const struct yoke_matrix *matrix,
                               const struct yoke_solver_options *given, struct yoke_solver **made)
{
    YOKE_TRY(yoke_solver_check_call(made ? matrix : nullptr));
    struct yoke_solver_options options = given ? *given : (struct yoke_solver_options){0};
    YOKE_TRY(check_matrix(matrix));
    YOKE_TRY(complete_options(matrix, &options));
    const int block_count = MAX(options.block_count, 1);
    struct yoke_solver *solver =
        calloc(1, sizeof *solver + (size_t)block_count * sizeof *solver->blocks);
    if (!solver)
        return yoke_fail_no_memory();
    solver->options = options;
    solver->iteration = options.shadows ? &yoke_idr_iteration : &yoke_cg_iteration;
    solver->product = matrix->product;
    solver->rows = matrix->rows;
    solver->block_count = block_count;
    const yoke_status status = set_up(solver, matrix);
    if (status == YOKE_OK)
        *made = solver;
    else
        yoke_solver_destroy(solver);
    return status;
}

double yoke_solver_bytes(const struct yoke_solver *solver)
{
    double bytes = 8.0 * solver->rows * solver->iteration->vectors_moved(solver->options.shadows);
    for (int i = 0; i < solver->block_count; i++)
        bytes += yoke_block_matrix_bytes(&solver->blocks[i]);
    return bytes;
}

void yoke_solver_destroy(struct yoke_solver *solver)
{
    if (!solver)
        return;
    yoke_recording_destroy(solver->round);
    while (solver->owned_count)
        starpu_data_unregister_no_coherency(solver->owned[--solver->owned_count]);
    free(solver->owned);
    free(solver);
}
