/* The launches of conjugate gradients, and the test of symmetry. cg.kernel.h has the method. */

#include "solver.h"

#include <math.h>

extern struct yoke_kernel yoke_cg_start, yoke_cg_decide, yoke_cg_pass, yoke_cg_recall,
    yoke_draw_probes, yoke_read_probe;

/* It lets through a matrix that was put together in floats. */
#define MOST_ASYMMETRY 1e-7

/* The direction is v, and x keeps the saved solution. An operator needs B⁻¹t in g, and B⁻¹r in u.
 */
static yoke_status equip(struct yoke_block *block)
{
    const size_t rows = (size_t)block->span.rows;
    const bool has_operator = block->solver->options.inverse.submit;
    YOKE_TRY(yoke_block_add_doubles(block, (size_t)block->span.width, &block->v));
    YOKE_TRY(yoke_block_add_doubles(block, rows, &block->x));
    YOKE_TRY(yoke_block_add_doubles(block, has_operator ? rows : 0, &block->u));
    if (has_operator)
        YOKE_TRY(yoke_block_add_doubles(block, rows, &block->g));
    LOAD(block, &yoke_cg_start, &yoke_cg_decide, &yoke_cg_pass, &yoke_cg_recall);
    return YOKE_OK;
}

static yoke_status pass(struct yoke_solver *solver)
{
    const int has_operator = solver->options.inverse.submit != nullptr;
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_cg_pass, SWEEP(block),
               BUFFERS(solver->progress, solver->state, block->t,
                       has_operator ? block->g : block->jacobi, block->r, block->u, block->v,
                       block->xs, block->x, block->sums),
               YOKE_ARG(has_operator));
    return YOKE_OK;
}

static yoke_status start(struct yoke_solver *solver, starpu_data_handle_t b)
{
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_cg_start, YOKE_RANGE(block->span.rows),
               BUFFERS(solver->progress, b, block->t, block->r, block->v, block->xs, solver->state),
               YOKE_ARG(block->span.first_row));
    if (solver->options.inverse.submit) {
        struct yoke_block *block = solver->blocks;
        YOKE_TRY(yoke_apply(solver, solver->options.inverse, block->r, 0, block->u));
        YOKE_TRY(yoke_block_fill(block, block->g, 0));
    }
    return pass(solver);
}

static yoke_status step(struct yoke_solver *solver, int step_of_round)
{
    (void)step_of_round;
    struct yoke_block *first = solver->blocks;
    YOKE_TRY(yoke_multiply_all(solver, YOKE_FROM_V, (struct yoke_product){0}));
    if (solver->options.inverse.submit) {
        YOKE_TRY(yoke_apply(solver, solver->options.inverse, first->t, 0, first->g));
        YOKE_TRY(yoke_block_weigh(first, first->v, (struct yoke_product){.is_applied = true}));
    }
    YOKE_TRY(yoke_collect_sums(solver));
    LAUNCH(first, yoke_cg_decide, DECIDE(first->sums),
           BUFFERS(solver->progress, solver->state, solver->history));
    return pass(solver);
}

static yoke_status finish(struct yoke_solver *solver)
{
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_cg_recall, YOKE_RANGE(block->span.rows),
               BUFFERS(solver->state, block->x, block->xs));
    return YOKE_OK;
}

static int round_length(int shadows)
{
    (void)shadows;
    return 1;
}

static double vectors_moved(int shadows)
{
    (void)shadows;
    return 4 + 8;
}

const struct yoke_iteration yoke_cg_iteration = {equip,  start,        step,
                                                 finish, round_length, vectors_moved};

/* Compares zᵀA·y with yᵀA·z, for random y and z. That takes two products, whatever the layout, and
 * serves an operator too. */
yoke_status yoke_probe_symmetry(struct yoke_solver *solver)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        FOR_BLOCKS(block, solver)
            LAUNCH(block, yoke_draw_probes, YOKE_RANGE(block->span.rows),
                   BUFFERS(block->jacobi, block->v, block->r), YOKE_ARG(block->span.first_row),
                   YOKE_ARG(swapped));
        YOKE_TRY(yoke_multiply_all(solver, YOKE_FROM_V,
                                   (struct yoke_product){.with_r = true, .always = true}));
        YOKE_TRY(yoke_collect_sums(solver));
        LAUNCH(solver->blocks, yoke_read_probe, DECIDE(solver->blocks->sums),
               BUFFERS(solver->facts), YOKE_ARG(swapped));
    }
    return YOKE_OK;
}

bool yoke_probe_shows_symmetry(const struct yoke_solver *solver)
{
    const double *squares = solver->home.facts.reals + YOKE_FACT_SQUARES;
    const double *crossed = solver->home.facts.reals + YOKE_FACT_CROSSED;
    const double size = sqrt(squares[0] + squares[1]) + fabs(crossed[0]) + fabs(crossed[1]);
    return !(fabs(crossed[0] - crossed[1]) > MOST_ASYMMETRY * size);
}
