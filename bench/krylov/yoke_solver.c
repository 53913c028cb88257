/* Yoke's solver. Each solve starts the runtime afresh, so that building its graph counts. */

#include "bench.h"
#include "race.h"

static double compile_seconds(void)
{
    return 1e-6 * (double)yoke_stats_read().compile_microseconds;
}

static struct yoke_matrix place_matrix(const struct yoke_csr *csr)
{
    const size_t entries = (size_t)csr->row_starts[csr->rows];
    return (struct yoke_matrix){
        .rows = csr->rows,
        .row_starts = place_on_device(csr->row_starts, (size_t)csr->rows + 1, sizeof(int)),
        .columns = place_on_device(csr->columns, entries, sizeof(int)),
        .values = place_on_device(csr->values, entries, sizeof(double))};
}

/* Sets up a solver and solves. The caller destroys it. */
static struct solution time_solver(const struct yoke_matrix *matrix,
                                   const struct yoke_solver_options *options,
                                   starpu_data_handle_t b, starpu_data_handle_t x, int limit,
                                   struct yoke_solver **solver)
{
    const struct yoke_goal goal = {.tolerance = TOLERANCE, .limit = limit};
    struct yoke_report report;
    const double began = yoke_seconds();
    must(yoke_solver_create(matrix, options, solver));
    must(yoke_wait());
    const double created = yoke_seconds();
    must(yoke_solver_solve(*solver, b, x, &goal, &report));
    must(yoke_wait());
    return (struct solution){.seconds = yoke_seconds() - created,
                             .products = report.products,
                             .bytes = yoke_solver_bytes(*solver) * report.products,
                             .setup_seconds = created - began,
                             .layout = report.layout};
}

struct solution solve_with_yoke(const struct task *task, enum yoke_schedule schedule, double *x)
{
    /* Inserted kernels would be gathered into graphs, which is not fusion alone. */
    start_yoke((struct yoke_options){.batch = schedule == YOKE_SCHEDULE_INSERTED});
    const struct yoke_solver_options options = {.method = task->shadows ? YOKE_METHOD_IDR
                                                                        : YOKE_METHOD_CG,
                                                .shadows = task->shadows,
                                                .seed = task->seed,
                                                .schedule = schedule};
    const struct yoke_matrix matrix = place_matrix(&task->system->matrix);
    starpu_data_handle_t b = place_on_device(task->system->b, matrix.rows, sizeof(double));
    starpu_data_handle_t answer = place_on_device(x, matrix.rows, sizeof(double));

    /* The warm-up loads and launches the very kernels that this matrix needs. Its solver is kept,
     * so that the timed one has other memory, and no cached allocation or graph can serve it. */
    struct yoke_solver *warm_up, *solver;
    time_solver(&matrix, &options, b, answer, task->shadows + 2, &warm_up);
    const double compiling = compile_seconds();
    struct solution solution = time_solver(&matrix, &options, b, answer, task->limit, &solver);
    solution.compile_seconds = compiling;

    yoke_solver_destroy(solver);
    yoke_solver_destroy(warm_up);
    starpu_data_unregister(answer);
    starpu_data_unregister_no_coherency(b);
    starpu_data_unregister_no_coherency(matrix.row_starts);
    starpu_data_unregister_no_coherency(matrix.columns);
    starpu_data_unregister_no_coherency(matrix.values);
    must(yoke_shutdown());
    return solution;
}
