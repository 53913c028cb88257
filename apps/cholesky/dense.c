/* yoke cholesky: the factor of one matrix, by tiles, and solves with it. */

#include "cholesky/problem.h"
#include "formats/matrix_market.h"
#include "formats/output_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ORDER = 2000 };

static struct {
    const char *matrix, *rhs, *out;
    long order, tile;
} given;

static const struct app_option options[] = {
    {"size", "N", "with no file, the order of a random matrix (default: 2000)",
     .number = &given.order, .least = 1, .most = INT_MAX},
    {"tile", "T", "the side of a tile (default: chosen for the device)", .number = &given.tile,
     .least = 1, .most = INT_MAX},
    {"rhs", "F", "solve Ax = b for each column b of this file", .text = &given.rhs},
    {"out", "F", "write x, or with no --rhs the factor; through gzip if F ends in .gz",
     .text = &given.out},
    {0}};

/* The writer takes doubles, so a factor in floats needs a copy. */
static size_t cell_bytes(void)
{
    const bool widens = problem_options.floats && given.out && !given.rhs;
    return element_size() + widens * sizeof(double);
}

static struct yoke_csr read_symmetric(void)
{
    if (given.order || problem_options.seed)
        fail(EXIT_USAGE, "--size and --seed do not go with a matrix file");
    const struct yoke_csr matrix = market_read_square(given.matrix, cell_bytes());
    const struct yoke_asymmetry worst = yoke_csr_asymmetry(&matrix);
    if (worst.share > YOKE_ROUNDING_ASYMMETRY)
        fail(EXIT_USAGE, "%s is not symmetric: entry (%d, %d) is %.15g, and (%d, %d) is %.15g",
             given.matrix, worst.row + 1, worst.column + 1, worst.value, worst.column + 1,
             worst.row + 1, worst.mirrored);
    return matrix;
}

static starpu_data_handle_t share_columns(const struct problem *problem, void *values, int columns)
{
    const uint32_t rows = (uint32_t)problem->shape.rows;
    starpu_data_handle_t handle;
    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, rows, rows,
                                (uint32_t)columns, problem->shape.element_size);
    return handle;
}

static struct yoke_cholesky_options library_options(const struct problem *problem)
{
    return (struct yoke_cholesky_options){.triangle = problem->shape.recipe.triangle,
                                          .tile = (int)given.tile};
}

static double factor(const struct problem *problem, void *report)
{
    const struct yoke_cholesky_options choices = library_options(problem);
    const double began = yoke_seconds();
    starpu_data_handle_t matrix = share_columns(problem, problem->values, (int)problem->shape.rows);
    must(yoke_cholesky_factor(matrix, &choices, report));
    starpu_data_unregister(matrix);
    return yoke_seconds() - began;
}

/* The values themselves, or a copy in floats. */
static void *to_working_precision(double *values, size_t count)
{
    if (!problem_options.floats)
        return values;
    float *narrow = zeroed_array(count, sizeof *narrow);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)values[i];
    return narrow;
}

static void widen(double *to, const float *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

static struct dense_matrix solve(const struct problem *problem, struct dense_matrix b)
{
    const size_t count = (size_t)b.rows * (size_t)b.columns;
    double *x = memcpy(zeroed_array(count, sizeof *x), b.values, count * sizeof *x);
    void *working = to_working_precision(x, count);
    const struct yoke_cholesky_options choices = library_options(problem);
    starpu_data_handle_t factored = share_columns(problem, problem->values, b.rows),
                         sides = share_columns(problem, working, b.columns);
    must(yoke_cholesky_solve(factored, sides, &choices));
    starpu_data_unregister(sides);
    starpu_data_unregister(factored);
    if (problem_options.floats) {
        widen(x, working, count);
        free(working);
    }
    return (struct dense_matrix){b.rows, b.columns, x};
}

/* The matrix takes the factor's place again. */
static void check_solution(const struct problem *problem, struct dense_matrix b,
                           struct dense_matrix x, json_t *result)
{
    problem_fill(problem);
    double error;
    must(yoke_cholesky_backward_error(&problem->shape, problem->values, b.values, x.values,
                                      b.columns, &error));
    add_checked(result, "backward_error", problem, error);
}

static void solve_and_write(const struct problem *problem, struct dense_matrix b, json_t *result)
{
    const double began = yoke_seconds();
    const struct dense_matrix x = solve(problem, b);
    json_object_update_new(result, json_pack("{si sf}", "right_hand_sides", b.columns,
                                             "solve_seconds", yoke_seconds() - began));
    if (!yoke_is_simulated())
        check_solution(problem, b, x, result);
    if (given.out)
        market_write_dense(given.out, x);
    free(x.values);
}

static void write_factor(const struct problem *problem)
{
    const size_t n = problem->shape.rows;
    double *values = problem_options.floats ? zeroed_array(n * n, sizeof *values) : problem->values;
    if (problem_options.floats)
        widen(values, problem->values, n * n);
    for (size_t j = 0; j < n; j++) {
        const size_t first = problem_options.upper ? j + 1 : 0, end = problem_options.upper ? n : j;
        memset(values + j * n + first, 0, (end - first) * sizeof *values);
    }
    market_write_dense(given.out, (struct dense_matrix){(int)n, (int)n, values});
    if (problem_options.floats)
        free(values);
}

[[noreturn]] static void report_minor(json_t *result, int minor)
{
    json_object_del(result, "gflops");
    print_result(result);
    flush_results();
    fail(EXIT_MATHEMATICS, "%s: the leading minor of order %d is not positive definite%s",
         given.matrix ? given.matrix : "the matrix", minor,
         problem_options.floats ? " in floats" : "");
}

static void give_factor(const struct problem *problem, int info, json_t *result)
{
    json_object_set_new(result, "info", json_integer(info));
    if (info)
        report_minor(result, info);
    add_checked(result, "residual", problem, problem_residual(problem, nullptr));
    json_object_set_new(result, "logdet",
                        json_real(yoke_cholesky_logdet(&problem->shape, problem->values, 0)));
}

static void run(void)
{
    check_output_paths("out", given.out, nullptr, nullptr);
    check_input_is_spared("out", given.out, given.matrix);
    check_input_is_spared("out", given.out, given.rhs);
    struct yoke_csr source = given.matrix ? read_symmetric() : (struct yoke_csr){0};
    const int order = given.matrix ? source.rows : given.order ? (int)given.order : DEFAULT_ORDER;
    const struct dense_matrix b =
        given.rhs ? market_read_vectors("rhs", given.rhs, order) : (struct dense_matrix){0};
    if (!yoke_is_simulated())
        require_memory("this matrix", (double)order * ((double)order * (double)cell_bytes() +
                                                       3.0 * b.columns * sizeof(double)));
    const struct yoke_batch_recipe recipe = make_recipe(1, order, YOKE_ORDERS_FIXED);
    struct yoke_batch_shape shape;
    must(yoke_batch_shape_create(&recipe, &shape));
    struct problem problem = problem_open(shape, given.matrix ? &source : nullptr);

    struct yoke_cholesky_report report;
    json_t *result = problem_factor(&problem, factor, &report);
    json_object_update_new(result, json_pack("{si si}", "size", order, "tile", report.tile));
    if (!yoke_is_simulated())
        give_factor(&problem, report.info, result);
    if (given.rhs)
        solve_and_write(&problem, b, result);
    else if (given.out)
        write_factor(&problem);
    problem_close(&problem);
    print_result_in_detail(result, "logdet");
    yoke_csr_free(&source);
    free(b.values);
}

const struct app cholesky_app = {"cholesky",
                                 "Factor a symmetric positive definite matrix, and solve with it.",
                                 {options, problem_option_table},
                                 run,
                                 &(const struct app_operand){"F.mtx", &given.matrix}};
