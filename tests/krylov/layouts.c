/* Every way of laying out, splitting and scheduling a solve gives a right answer. */

#include "systems.h"

#include <stdlib.h>

TestSuite(layouts, .fini = stop_solving);

static int even(int row)
{
    return 3 + row % 4;
}

/* Rows of one entry, rows around a run's and a tile's length, and some across many tiles. */
static int uneven(int row)
{
    return row % 997 == 0 ? 5000 + row : row % 101 == 0 ? 960 + row % 130 : row % 3 ? 0 : row % 70;
}

static enum yoke_sparse_layout layout_for(struct system system, enum yoke_sparse_layout wanted)
{
    const struct yoke_report report = solve(&system, (struct yoke_solver_options){.layout = wanted},
                                            (struct yoke_goal){.tolerance = 1e-10});
    cr_assert_eq(report.outcome, YOKE_CONVERGED);
    cr_assert_eq(report.preconditioner, YOKE_PRECONDITIONER_JACOBI);
    return report.layout;
}

static struct system from_one(struct system system)
{
    for (int e = 0; e < system.a.row_starts[system.a.rows]; e++)
        system.a.columns[e]++;
    for (int row = 0; row <= system.a.rows; row++)
        system.a.row_starts[row]++;
    system.a.base = 1;
    return system;
}

Test(layouts, each_matrix_gets_the_one_that_suits_it)
{
    start();
    for (int base = 0; base < 2; base++) {
        struct system systems[] = {grid_system(31, 17, 13, 0.4), random_system(5003, even, 1),
                                   random_system(5003, uneven, 2)};
        for (unsigned i = 0; i < 3; i++) {
            const struct system system = base ? from_one(systems[i]) : systems[i];
            cr_assert_eq(layout_for(system, YOKE_LAYOUT_AUTO), YOKE_LAYOUT_DIAGONALS + i);
            for (unsigned later = YOKE_LAYOUT_ROWS + i; later <= YOKE_LAYOUT_TILES; later++)
                cr_assert_eq(layout_for(system, later), later);
        }
    }
}

/* On cores, each tile picks plain loops or a scan, by its rows. The matrix has stretches for both.
 */
static int even_in_stretches(int row)
{
    return row / 1500 % 2 ? row * row % 7 : row % 1499 ? 6 : 3000;
}

Test(layouts, even_and_uneven_tiles_mix)
{
    start();
    cr_assert_eq(layout_for(random_system(7001, even_in_stretches, 6), YOKE_LAYOUT_AUTO),
                 YOKE_LAYOUT_TILES);
}

Test(layouts, more_rows_than_a_gpu_has_lanes)
{
    start();
    struct system system = random_system(300007, even, 3);
    cr_assert_eq(layout_for(system, YOKE_LAYOUT_AUTO), YOKE_LAYOUT_ROWS);
}

/* Jacobi then solves at once, but only if it has summed each diagonal entry's parts. */
Test(layouts, repeated_entries_add_up_and_empty_rows_give_zero)
{
    start();
    struct system system = random_system(3001, uneven, 4);
    for (int row = 0; row < system.a.rows; row++)
        for (int e = system.a.row_starts[row]; e < system.a.row_starts[row + 1]; e++)
            system.a.columns[e] = row;
    cr_assert_eq(converge(&system, (struct yoke_solver_options){0}), 1);

    system = grid_system(5000, 1, 1, 0);
    for (int row = 0; row <= system.a.rows; row++) {
        system.a.row_starts[row] = row < 1000 ? 0 : row < 2024 ? row - 1000 : 1024 + (row > 4500);
        system.a.columns[row] = row < 1024 ? row + 1000 : 4500;
    }
    multiply(&system.a, nullptr, system.b);
    cr_assert_leq(converge(&system, (struct yoke_solver_options){.layout = YOKE_LAYOUT_TILES}), 3);
}

Test(layouts, the_bits_do_not_depend_on_the_schedule_the_policy_or_the_workers)
{
    static const struct yoke_options runtimes[] = {
        {.cpu_workers = 1}, {.cpu_workers = 3}, {.batch = 1}, {.scheduler = "lws"}};
    struct system first[2], again;
    for (int i = 0; i < COUNT_OF(runtimes); i++) {
        start_with(runtimes[i]);
        for (int method = 0; method < 2; method++) {
            again = grid_system(23, 19, 17, method ? 0 : 0.4);
            converge(&again, (struct yoke_solver_options){method, .schedule = i % 3});
            first[method] = i ? first[method] : again;
            cr_assert_arr_eq(again.x, first[method].x, (size_t)again.a.rows * sizeof *again.x);
        }
        stop();
    }
}

/* PoCL gives four devices. Where there are fewer, blocks share them. */
Test(layouts, four_blocks)
{
    setenv("POCL_DEVICES", "pthread pthread pthread pthread", 1);
    start();
    struct yoke_solver_options split = {.block_count = 4};
    int count = 0;
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && count < 4; i++)
        if (backend_is(device.backend))
            split.devices[count++] = i;
    for (int block = count; block < 4; block++)
        split.devices[block] = split.devices[block - count];

    struct system systems[] = {from_one(random_system(3001, uneven, 5)), grid_system(9, 8, 7, 0.4),
                               grid_system(3, 1, 1, 0), grid_system(9, 8, 7, 0)};
    for (int i = 0; i < COUNT_OF(systems); i++) {
        split.method = i == 3 ? YOKE_METHOD_CG : YOKE_METHOD_IDR;
        split.layout = i % 2 ? YOKE_LAYOUT_AUTO : YOKE_LAYOUT_TILES;
        const int whole = converge(
            &systems[i], (struct yoke_solver_options){split.method, .layout = split.layout});
        cr_assert_leq(abs(converge(&systems[i], split) - whole), 2, "system %d", i);
    }
}

Test(layouts, yoke_check_finds_no_fault)
{
    start_with((struct yoke_options){.check = true});
    struct system system = grid_system(5, 4, 3, 0);
    const struct yoke_report report =
        solve(&system, (struct yoke_solver_options){0}, (struct yoke_goal){1e-8, .limit = 7});
    cr_assert_eq(report.outcome, YOKE_LIMIT);
}
