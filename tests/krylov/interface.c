/* A solver that is set up once: new values, operators, and mistakes. */

#include "systems.h"

#include <math.h>

TestSuite(solver, .fini = stop_solving);

enum { ORDER = 700 };

static starpu_data_handle_t share_vector(const struct system *system, const double *vector)
{
    return copy_of(vector, (size_t)system->a.rows, sizeof *vector);
}

static struct yoke_report solve_with(struct yoke_solver *solver, struct system *system)
{
    struct yoke_report report;
    starpu_data_handle_t x = share_vector(system, system->x);
    OK(yoke_solver_solve(solver, share_vector(system, system->b), x, nullptr, &report));
    memcpy(system->x, contents(x), (size_t)system->a.rows * sizeof *system->x);
    cr_assert(report.outcome == YOKE_CONVERGED && residual_of(system) <= 1e-8);
    return report;
}

Test(solver, new_values_and_sides_need_no_new_set_up)
{
    start();
    for (unsigned layout = YOKE_LAYOUT_DIAGONALS; layout <= YOKE_LAYOUT_TILES; layout++) {
        struct system system = grid_system(9, 8, 7, 0);
        const struct yoke_matrix matrix = share_matrix(&system.a);
        struct yoke_solver *solver;
        OK(yoke_solver_create(&matrix, &(struct yoke_solver_options){.layout = layout}, &solver));
        solve_with(solver, &system);
        const struct yoke_stats before = yoke_stats_read();
        for (int step = 1; step <= 3; step++) {
            system = grid_system(9, 8, 7, 0.2 * step);
            system.b[step] = step;
            system.a.values[0] = step == 2 ? 0 : 6;
            OK(yoke_solver_update(solver, share_matrix(&system.a).values));
            cr_assert_eq(solve_with(solver, &system).preconditioner,
                         step == 2 ? YOKE_PRECONDITIONER_NONE : YOKE_PRECONDITIONER_JACOBI);
        }
        const struct yoke_stats after = yoke_stats_read();
        cr_assert_eq(after.compilations + after.cache_loads,
                     before.compilations + before.cache_loads);
        cr_assert(!backend_is("cuda") || after.graph_hits > before.graph_hits);
        yoke_solver_destroy(solver);
    }
}

/* On a GPU each task costs more than a pass over a million rows. */
Test(solver, set_up_is_two_tasks_and_an_update_one)
{
    start();
    const struct system system = grid_system(9, 8, 7, 0);
    const struct yoke_matrix matrix = share_matrix(&system.a);
    for (unsigned layout = YOKE_LAYOUT_DIAGONALS; layout <= YOKE_LAYOUT_TILES; layout++) {
        const struct yoke_solver_options options = {YOKE_METHOD_CG, .layout = layout};
        const uint64_t before = yoke_stats_read().tasks;
        struct yoke_solver *solver;
        OK(yoke_solver_create(&matrix, &options, &solver));
        cr_assert_eq(yoke_stats_read().tasks - before, 2);
        OK(yoke_solver_update(solver, matrix.values));
        cr_assert_eq(yoke_stats_read().tasks - before, 3);
        yoke_solver_destroy(solver);
    }
}

static yoke_status submit_kernel(void *kernel, starpu_data_handle_t in, starpu_data_handle_t out)
{
    const int count = (int)starpu_vector_get_nx(in);
    cr_assert(count == ORDER && starpu_vector_get_nx(out) == ORDER);
    return yoke_task_insert(kernel, YOKE_RANGE(count), STARPU_R, in, STARPU_W, out, YOKE_ARG(count),
                            0);
}

Test(solver, operators_do_as_the_matrix_and_jacobi_do)
{
    start();
    struct system system = grid_system(ORDER, 1, 1, 0);
    for (int row = 0; row < ORDER; row++) {
        system.a.values[3 * row] += row;
        system.b[row] = sin(row);
    }
    const struct yoke_matrix matrices[] = {share_matrix(&system.a),
                                           {ORDER, .product = {submit_kernel, &stretch}}};
    for (int variant = 0; variant < 8; variant++) {
        const bool is_preconditioned = variant & 2;
        struct yoke_solver_options options = {variant & 1, .preconditioner = !is_preconditioned};
        const int expected = converge(&system, options);
        if (is_preconditioned)
            options.inverse = (struct yoke_operator){submit_kernel, &slacken};
        struct yoke_solver *solver;
        OK(yoke_solver_create(&matrices[variant / 4], &options, &solver));
        const int products = solve_with(solver, &system).products;
        cr_assert_leq(abs(products - expected), 1 + expected / 10, "variant %d", variant);
        yoke_solver_destroy(solver);
    }
}

Test(solver, an_operator_that_fails_ends_the_solve)
{
    start();
    const struct yoke_matrix matrix = {ORDER, .product = {submit_kernel, &mirror}};
    struct yoke_solver *solver;
    struct yoke_report report;
    OK(yoke_solver_create(&matrix, nullptr, &solver));
    FAILS(yoke_solver_solve(solver, new_vector(ORDER, 8), new_vector(ORDER, 8), nullptr, &report),
          YOKE_INVALID, "an operator failed: kernel mirror");
    yoke_solver_destroy(solver);
}

#define REFUSES(words, ...)                                                                     \
    FAILS(yoke_solve(&system.a, system.b, system.x, &(struct yoke_solver_options){__VA_ARGS__}, \
                     nullptr, &report),                                                         \
          YOKE_INVALID, words)

Test(solver, mistakes_are_named)
{
    start();
    struct yoke_report report;
    struct system system = grid_system(9, 8, 7, 0);
    REFUSES("from 1 to 16", .shadows = 17);
    REFUSES("go together", .preconditioner = YOKE_PRECONDITIONER_OPERATOR);
    system.a.values[0] = 0;
    REFUSES("0 in row 1,", .preconditioner = YOKE_PRECONDITIONER_JACOBI);
    system.a.values[0] = -6;
    system.a.values[system.a.row_starts[system.a.rows] - 1] = 1e-310;
    REFUSES("0 in row 504,", .preconditioner = YOKE_PRECONDITIONER_JACOBI, .block_count = 2);
    system.a.values[0] = NAN;
    REFUSES("not finite", 0);
    system.a.values[0] = 6;
    system.b[77] = INFINITY;
    REFUSES("not finite", 0);
    system.a.columns[40] = 300;
    REFUSES("off the diagonals", .layout = YOKE_LAYOUT_DIAGONALS);
    system.a.columns[40] = system.a.rows;
    REFUSES("entry 40 is not from 0 to 503", 0);
    system.a.row_starts[8] = system.a.row_starts[400] = 1 << 30;
    REFUSES("wrong at row 7", 0);
    system.a.base = 1;
    REFUSES("wrong at row 1:", 0);

    system = grid_system(9, 8, 7, 0);
    const struct yoke_matrix matrix = share_matrix(&system.a);
    struct yoke_solver *solver;
    OK(yoke_solver_create(&matrix, nullptr, &solver));
    starpu_data_handle_t b = share_vector(&system, system.b);
    FAILS(yoke_solver_solve(solver, b, new_vector(9, 8), nullptr, &report), YOKE_INVALID,
          "x has 9");
    FAILS(yoke_solver_update(solver, matrix.columns), YOKE_INVALID, "vector of doubles");
    FAILS(yoke_solver_solve(solver, b, matrix.values, nullptr, &report), YOKE_INVALID,
          "last update");
    OK(yoke_solver_update(solver, matrix.values));
    solve_with(solver, &system);
    yoke_solver_destroy(solver);
}

Test(solver, a_system_too_large_for_the_device_is_refused)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for a device's memory");
    start_with((struct yoke_options){.device_memory_mib = 64});
    struct system system = grid_system(80, 80, 80, 0);
    struct yoke_report report;
    FAILS(yoke_solve(&system.a, system.b, system.x, nullptr, nullptr, &report), YOKE_NO_MEMORY,
          "MiB");
}

Test(solver, in_a_program_that_orders_its_own_tasks)
{
    start();
    struct system ordered = grid_system(9, 8, 7, 0.2), unordered = grid_system(9, 8, 7, 0.2);
    struct yoke_report report;
    OK(yoke_solve(&ordered.a, ordered.b, ordered.x, nullptr, nullptr, &report));
    starpu_data_set_default_sequential_consistency_flag(false);
    OK(yoke_solve(&unordered.a, unordered.b, unordered.x, nullptr, nullptr, &report));
    cr_assert_arr_eq(unordered.x, ordered.x, (size_t)ordered.a.rows * sizeof *ordered.x);
}

static void *solve_plainly(void *argument)
{
    const struct system *system = argument;
    struct yoke_report report;
    OK(yoke_solve(&system->a, system->b, system->x, nullptr, nullptr, &report));
    return nullptr;
}

Test(solver, plain_calls_start_share_and_stop_the_runtime)
{
    only_on("cpu");
    struct system systems[] = {grid_system(9, 8, 7, 0.5), grid_system(9, 8, 7, 0)};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], nullptr, solve_plainly, &systems[i]);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], nullptr);
        cr_assert_leq(residual_of(&systems[i]), 1e-8);
    }
    cr_assert_null(yoke_scheduler_name());
}
