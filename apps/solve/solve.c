/* yoke solve: a sparse linear system, by IDR(s) or conjugate gradients. */

#include "app.h"
#include "formats/output_file.h"
#include "progress.h"
#include "solve/history.h"
#include "solve/outcomes.h"
#include "solve/system.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static const char *const method_names[] = {
    [YOKE_METHOD_IDR] = "idr", [YOKE_METHOD_CG] = "cg", nullptr};
static const char *const preconditioner_names[] = {[YOKE_PRECONDITIONER_AUTO] = "auto",
                                                   [YOKE_PRECONDITIONER_NONE] = "none",
                                                   [YOKE_PRECONDITIONER_JACOBI] = "jacobi",
                                                   nullptr};
static const char *const layout_names[] = {[YOKE_LAYOUT_AUTO] = "auto",
                                           [YOKE_LAYOUT_DIAGONALS] = "diagonals",
                                           [YOKE_LAYOUT_ROWS] = "rows",
                                           [YOKE_LAYOUT_TILES] = "tiles"};

static struct {
    const char *method, *preconditioner, *devices, *out, *history;
    long shadows, seed, limit;
    double tolerance;
} given = {"idr", "auto", .shadows = 4, .tolerance = YOKE_DEFAULT_TOLERANCE};

static const struct app_option options[] = {
    {"method", "M", "idr (the default), or cg for a symmetric positive definite matrix",
     .text = &given.method},
    {"shadows", "S", "the s of IDR(s) (default: 4)", .number = &given.shadows, .least = 1,
     .most = YOKE_MAX_SHADOWS, .letter = 's'},
    {"seed", "N", "of IDR's shadow vectors (default: 0)", .number = &given.seed, .most = UINT_MAX},
    {"precond", "P", "none, jacobi or auto (the default: jacobi unless the diagonal has a zero)",
     .text = &given.preconditioner},
    {"tol", "T", "the goal for |b - Ax| / |b|, which may be 0 (default: 1e-8)",
     .real = &given.tolerance},
    {"limit", "N", "the most products with A in each solve (default: 100000)",
     .number = &given.limit, .least = 1, .most = YOKE_MAX_EXTENT},
    {"max-iter", "N", "the same as --limit", .number = &given.limit, .least = 1,
     .most = YOKE_MAX_EXTENT},
    {"devices", "I,J", "split the rows over these devices, as `yoke info` numbers them",
     .text = &given.devices},
    {"out", "F", "write x as a Matrix Market array, through gzip if F ends in .gz",
     .text = &given.out},
    {"history", "F", "write the residual after each product, as CSV", .text = &given.history},
    {0}};

static struct yoke_solver_options read_solver_options(void)
{
    if (given.tolerance < 0)
        fail(EXIT_USAGE, "--tol takes a number from 0 up, not %g", given.tolerance);
    struct yoke_solver_options choices = {
        .method = read_choice("method", given.method, method_names),
        .shadows = (int)given.shadows,
        .seed = (unsigned)given.seed,
        .preconditioner = read_choice("precond", given.preconditioner, preconditioner_names)};
    if (given.devices)
        choices.block_count =
            read_numbers("devices", given.devices, "0,1", 1, YOKE_MAX_BLOCKS, choices.devices);
    return choices;
}

/* Roughly. The solver checks exactly, but only once the matrix is made. */
static int work_vectors(const struct yoke_solver_options *choices)
{
    return choices->method == YOKE_METHOD_CG ? 9 : 2 * choices->shadows + 10;
}

static struct yoke_matrix share_matrix(const struct yoke_csr *csr)
{
    /* StarPU has no empty vectors, and the reader leaves room for one entry. */
    const size_t rows = (size_t)csr->rows, entries = (size_t)MAX(csr->row_starts[rows], 1);
    return (struct yoke_matrix){.rows = csr->rows,
                                .row_starts = share_array(csr->row_starts, rows + 1, sizeof(int)),
                                .columns = share_array(csr->columns, entries, sizeof(int)),
                                .values = share_array(csr->values, entries, sizeof(double))};
}

static void unshare_matrix(const struct yoke_matrix *matrix)
{
    starpu_data_unregister_no_coherency(matrix->row_starts);
    starpu_data_unregister_no_coherency(matrix->columns);
    starpu_data_unregister_no_coherency(matrix->values);
}

static struct yoke_report solve_column(struct yoke_solver *solver,
                                       const struct linear_system *system, int column,
                                       struct history *history)
{
    const size_t rows = (size_t)system->matrix.rows;
    starpu_data_handle_t b = share_array(column_of(system->b, column), rows, sizeof(double)),
                         x = share_array(column_of(system->x, column), rows, sizeof(double));
    const struct yoke_goal goal = {fmax(given.tolerance, YOKE_LEAST_TOLERANCE), (int)given.limit,
                                   system->has_guess, history_record, history};
    struct yoke_report report;
    history->column = column;
    const yoke_status status = yoke_solver_solve(solver, b, x, &goal, &report);
    clear_progress();
    must(status);
    starpu_data_unregister_no_coherency(b);
    starpu_data_unregister(x);
    return report;
}

/* Fills in x and a report for each column, and begins the result. */
static json_t *solve(const struct linear_system *system, const struct yoke_solver_options *choices,
                     struct history *history, struct yoke_report *reports)
{
    start_runtime();
    const double began = yoke_seconds();
    const struct yoke_matrix matrix = share_matrix(&system->matrix);
    struct yoke_solver *solver;
    must(yoke_solver_create(&matrix, choices, &solver));
    const double set_up = yoke_seconds();
    for (int column = 0; column < system->b.columns; column++)
        reports[column] = solve_column(solver, system, column, history);
    json_t *result = begin_result(yoke_seconds() - set_up);
    json_object_set_new(result, "setup_seconds", json_real(set_up - began));
    yoke_solver_destroy(solver);
    unshare_matrix(&matrix);
    must(yoke_shutdown());
    return result;
}

static void add_description(json_t *result, const struct linear_system *system,
                            const struct yoke_solver_options *choices, struct yoke_report report)
{
    const struct yoke_csr *matrix = &system->matrix;
    json_object_update_new(result, json_pack("{si si si ss}", "rows", matrix->rows, "entries",
                                             matrix->row_starts[matrix->rows], "right_hand_sides",
                                             system->b.columns, "method", given.method));
    if (choices->method == YOKE_METHOD_IDR)
        json_object_set_new(result, "s", json_integer(choices->shadows));
    json_object_update_new(result, json_pack("{ss ss}", "precond",
                                             preconditioner_names[report.preconditioner], "layout",
                                             layout_names[report.layout]));
}

static void run(void)
{
    const struct yoke_solver_options choices = read_solver_options();
    check_output_paths("out", given.out, "history", given.history);
    check_system_is_spared("out", given.out);
    check_system_is_spared("history", given.history);
    struct linear_system system = system_load(work_vectors(&choices));

    const int columns = system.b.columns;
    struct history history = {.is_kept = given.history, .columns = columns};
    struct yoke_report *reports = zeroed_array((size_t)columns, sizeof *reports);
    json_t *result = solve(&system, &choices, &history, reports);
    if (given.out)
        market_write_dense(given.out, system.x);
    if (given.history)
        history_write(given.history, &history);
    add_description(result, &system, &choices, reports[0]);
    add_outcomes(result, reports, columns);
    print_result(result);
    flush_results();
    if (!yoke_is_simulated())
        require_convergence(reports, columns);
    free(reports);
    free(history.samples);
    system_free(&system);
}

const struct app solve_app = {"solve",
                              "Solve a sparse linear system, by IDR(s) or conjugate gradients.",
                              {options, system_option_table},
                              run,
                              &matrix_operand};
