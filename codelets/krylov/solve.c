/* One solve. It takes runs of the iteration, each from the best x so far and its true residual,
 * for as long as they help. A run goes in legs, and the host looks only between two. */

#include "solver.h"

#include "yoke/record.h"

#include <math.h>

extern struct yoke_kernel yoke_propose, yoke_sum_norms, yoke_open_run, yoke_assess, yoke_keep;

/* In products. A leg ends with a true residual, so its length must not depend on the clock. */
enum { SHORTEST_LEG = 40, FIRST_LEG = 256, LONGEST_LEG = YOKE_HISTORY_LENGTH / 2 };
#define LEG_BYTES_ON_ACCELERATOR 5e11
#define LEG_BYTES_ON_CORES 1e10

/* Where steps are inserted, the host looks for a halt after so many. */
enum { STEPS_BETWEEN_LOOKS = 4 };

/* IDR has stalled if its residual keeps this share while its products double, from so many on. */
#define STALLED 0.999
enum { PATIENCE = 1024 };

/* A run has helped if it leaves less of the residual than this. */
#define HELPED 0.9
enum { TRIES = 3 };

struct solve {
    struct yoke_solver *solver;
    starpu_data_handle_t b, x;
    struct yoke_goal goal;
    struct yoke_run run;
    int reported; /* Entries of the history. */
};

static yoke_status measure_trial(const struct solve *solve)
{
    struct yoke_solver *solver = solve->solver;
    YOKE_TRY(yoke_multiply_all(solver, YOKE_FROM_TRIAL, (struct yoke_product){.always = true}));
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_sum_norms, SWEEP(block), BUFFERS(solve->b, block->t, block->norms));
    return yoke_collect_norms(solver);
}

static yoke_status open_run(void *context)
{
    const struct solve *solve = context;
    struct yoke_solver *solver = solve->solver;
    if (!solve->goal.from_x)
        YOKE_TRY(yoke_block_fill(solver->blocks, solve->x, 0));
    FOR_BLOCKS(block, solver) {
        const struct yoke_span span = block->span;
        if (isinf(solve->run.best))
            YOKE_TRY(yoke_block_copy(block, solve->x, span.first_row, block->trial, 0, span.rows));
        YOKE_TRY(yoke_block_copy(block, block->trial, 0, block->base, 0, span.rows));
    }
    YOKE_TRY(measure_trial(solve));
    LAUNCH(solver->blocks, yoke_open_run, DECIDE(solver->blocks->norms),
           BUFFERS(solver->progress, solver->history), YOKE_ARG(solve->run));
    return solver->iteration->start(solver, solve->b);
}

static yoke_status iterate(struct yoke_solver *solver, int products)
{
    const int round = solver->iteration->round(solver->options.shadows);
    const int rounds = howmany(products, round);
    if (solver->round)
        return yoke_replay(solver->round, rounds, solver->progress);
    for (int step = 0; step < rounds * round; step++) {
        if (step % STEPS_BETWEEN_LOOKS == 0) {
            YOKE_TRY(yoke_fetch(solver->progress));
            if (solver->home.progress.halt)
                break;
        }
        YOKE_TRY(solver->iteration->step(solver, step % round));
    }
    return YOKE_OK;
}

static yoke_status keep_if_best(void *context)
{
    const struct solve *solve = context;
    struct yoke_solver *solver = solve->solver;
    YOKE_TRY(solver->iteration->finish(solver));
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_propose, YOKE_RANGE(block->span.rows),
               BUFFERS(solver->progress, block->base,
                       block->preconditioned ? block->preconditioned : block->xs, block->trial));
    YOKE_TRY(measure_trial(solve));
    LAUNCH(solver->blocks, yoke_assess, DECIDE(solver->blocks->norms), BUFFERS(solver->progress));
    FOR_BLOCKS(block, solver)
        LAUNCH(block, yoke_keep, YOKE_RANGE(block->span.rows),
               BUFFERS(solver->progress, block->trial, solve->x), YOKE_ARG(block->span.first_row));
    return YOKE_OK;
}

/* A step's estimate is known only at the next, or when the run halts. */
static yoke_status report_history(struct solve *solve, bool is_over)
{
    struct yoke_solver *solver = solve->solver;
    const struct yoke_progress *now = &solver->home.progress;
    YOKE_TRY(yoke_fetch(solver->history));
    if (is_over && !now->halt)
        solver->home.history[now->products % YOKE_HISTORY_LENGTH] = now->best;
    for (const int end = now->products + is_over; solve->reported < end;) {
        const int place = solve->reported % YOKE_HISTORY_LENGTH;
        const int count = MIN(end - solve->reported, YOKE_HISTORY_LENGTH - place);
        solve->goal.on_progress(solve->goal.context, solve->reported, solver->home.history + place,
                                count);
        solve->reported += count;
    }
    return YOKE_OK;
}

static int longest_leg(const struct yoke_solver *solver)
{
    const double bytes =
        solver->blocks->device->accelerator ? LEG_BYTES_ON_ACCELERATOR : LEG_BYTES_ON_CORES;
    return (int)MAX(MIN(bytes / yoke_solver_bytes(solver), LONGEST_LEG), SHORTEST_LEG);
}

static yoke_status take_run(struct solve *solve)
{
    struct yoke_solver *solver = solve->solver;
    const struct yoke_progress *now = &solver->home.progress;
    struct yoke_progress mark = {.steps = PATIENCE / 2, .best = INFINITY};
    YOKE_TRY(yoke_submit_once(solver, open_run, solve));
    solve->goal.from_x = true;
    for (int steps = 0, is_over = false; !is_over; steps = now->steps) {
        YOKE_TRY(iterate(solver, MIN(MAX(steps, FIRST_LEG), longest_leg(solver))));
        YOKE_TRY(yoke_submit_once(solver, keep_if_best, solve));
        YOKE_TRY(yoke_fetch(solver->progress));
        if (now->halt == YOKE_HALT_NOT_FINITE)
            return yoke_fail(YOKE_INVALID,
                             "b − A·x is not finite: the matrix, b or the first guess "
                             "holds a NaN or an infinity, or numbers too large");
        is_over = now->halt || now->best <= solve->run.tolerance;
        if (solver->options.method == YOKE_METHOD_IDR && now->steps / 2 >= mark.steps) {
            is_over |= now->best > STALLED * mark.best;
            mark = *now;
        }
        if (solve->goal.on_progress)
            YOKE_TRY(report_history(solve, is_over));
    }
    return YOKE_OK;
}

static yoke_status take_runs(struct solve *solve, enum yoke_outcome *outcome)
{
    const struct yoke_solver *solver = solve->solver;
    const struct yoke_progress *now = &solver->home.progress;
    const bool is_cg = solver->options.method == YOKE_METHOD_CG;
    const bool is_unfit = is_cg && !(solver->is_symmetric && solver->has_positive_diagonal);
    struct yoke_run *run = &solve->run;
    *run = (struct yoke_run){.limit = is_unfit ? 0 : solve->goal.limit,
                             .seed = solver->options.seed,
                             .best = INFINITY,
                             .tolerance = solve->goal.tolerance,
                             .target = solve->goal.tolerance};
    for (int failures = 0;;) {
        YOKE_TRY(take_run(solve));
        const bool broke_down = now->halt == YOKE_HALT_BREAKDOWN;
        /* Rounding has spoilt the trial, and yet its error may be small and easy to mend. */
        const bool drifted =
            now->halt == YOKE_HALT_TARGET && now->best < now->latest && isfinite(now->latest);
        const bool goes_on = now->best < HELPED * now->first ||
                             ((drifted || (broke_down && !is_cg)) && ++failures < TRIES);
        *outcome = now->best <= run->tolerance                       ? YOKE_CONVERGED
                   : is_cg && !solver->is_symmetric                  ? YOKE_NOT_SYMMETRIC
                   : is_unfit || now->halt == YOKE_HALT_NOT_POSITIVE ? YOKE_NOT_POSITIVE
                   : now->products >= run->limit                     ? YOKE_LIMIT
                   : broke_down                                      ? YOKE_BREAKDOWN
                                                                     : YOKE_STAGNATION;
        if (!goes_on || (*outcome != YOKE_BREAKDOWN && *outcome != YOKE_STAGNATION))
            return YOKE_OK;
        /* Aiming lower keeps a run from falling just short again. */
        run->target = run->tolerance / 2;
        run->products = now->products;
        run->best = drifted ? now->best : INFINITY;
        run->seed += 0x9E3779B9U;
    }
}

/* With no residual to go by, one leg takes all the products, in whole rounds. */
static yoke_status simulate_run(struct solve *solve, enum yoke_outcome *outcome)
{
    struct yoke_solver *solver = solve->solver;
    const int round = solver->iteration->round(solver->options.shadows);
    solve->run.best = INFINITY;
    YOKE_TRY(yoke_submit_once(solver, open_run, solve));
    YOKE_TRY(iterate(solver, solve->goal.limit));
    YOKE_TRY(yoke_submit_once(solver, keep_if_best, solve));
    YOKE_TRY(yoke_fetch(solver->progress));
    solver->home.progress.products = roundup(solve->goal.limit, round);
    solver->home.progress.best = NAN;
    *outcome = YOKE_LIMIT;
    return YOKE_OK;
}

yoke_status yoke_solver_solve(struct yoke_solver *solver, starpu_data_handle_t b,
                              starpu_data_handle_t x, const struct yoke_goal *goal,
                              struct yoke_report *report)
{
    YOKE_TRY(yoke_solver_check_call(solver));
    struct solve solve = {solver, b, x, .goal = goal ? *goal : (struct yoke_goal){0}};
    solve.goal.tolerance = solve.goal.tolerance ? solve.goal.tolerance : YOKE_DEFAULT_TOLERANCE;
    if (!solve.goal.limit)
        solve.goal.limit = YOKE_SIMULATED ? YOKE_SIMULATED_LIMIT : YOKE_DEFAULT_LIMIT;
    if (!solver->is_ready)
        return yoke_fail(YOKE_INVALID, "the solver has no values, as its last update failed");
    if (!(solve.goal.tolerance >= 0) || solve.goal.limit < 0 || solve.goal.limit > YOKE_MAX_EXTENT)
        return yoke_fail(YOKE_INVALID,
                         "a goal needs a tolerance of 0 or more, and a limit from 0 to %d",
                         YOKE_MAX_EXTENT);
    if (!report || b == x)
        return yoke_fail(YOKE_INVALID, "a solve needs a report, and an x that is not b");
    YOKE_TRY(yoke_check_vector("b", b, (size_t)solver->rows, sizeof(double), true));
    YOKE_TRY(yoke_check_vector("x", x, (size_t)solver->rows, sizeof(double), true));

    enum yoke_outcome outcome;
    YOKE_TRY((YOKE_SIMULATED ? simulate_run : take_runs)(&solve, &outcome));
    const struct yoke_progress *now = &solver->home.progress;
    *report = (struct yoke_report){outcome, now->products, now->best, solver->preconditioner,
                                   solver->blocks->layout};
    return YOKE_OK;
}

yoke_status yoke_load_checks(const struct yoke_block *block)
{
    LOAD(block, &yoke_propose, &yoke_sum_norms, &yoke_open_run, &yoke_assess, &yoke_keep);
    return YOKE_OK;
}

const char *yoke_outcome_name(enum yoke_outcome outcome)
{
    static const char *const names[] = {"converged",  "limit",         "breakdown",
                                        "stagnation", "not-symmetric", "not-positive-definite"};
    return (unsigned)outcome < COUNT_OF(names) ? names[outcome] : "unknown";
}
