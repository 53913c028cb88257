/* The tile Cholesky where memory is a device's: what moves, and what need not. */

#include "cholesky/tiles_support.h"

#include <starpu_profiling.h>

static void need_device(void)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for a device with memory of its own");
}

TestSuite(tiles_on_devices, .init = need_device, .fini = stop);

static struct yoke_device_info first_device(void)
{
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && !backend_is(device.backend);)
        i++;
    return device;
}

Test(tiles_on_devices, only_the_triangle_goes_there_and_back)
{
    start_with((struct yoke_options){.devices = (int[]){0}, .device_count = 1});
    /* The tiles on the diagonal add an eighth. */
    for (enum yoke_triangle triangle = YOKE_LOWER; triangle <= YOKE_UPPER; triangle++)
        cr_assert_float_eq(
            check_tiles(256, 3, sizeof(double),
                        (struct yoke_cholesky_options){.triangle = triangle, .tile = 32}),
            2 * 1.125, 1e-3);
}

Test(tiles_on_devices, a_matrix_on_the_device_stays_there)
{
    start_with((struct yoke_options){.devices = (int[]){0}, .device_count = 1});
    const unsigned node = first_device().memory_node;
    /* One recording holds the first, and the second takes several. */
    for (int tile = 40; tile >= 20; tile -= 20) {
        const struct dense a = dense_definite(333, 0, sizeof(double), tile == 20);
        const struct dense factor = dense_copy(a);
        lapack_factor(factor, tile == 20);
        const uintptr_t memory = starpu_malloc_on_node(node, dense_bytes(a));
        starpu_data_handle_t on_host = dense_register(a), on_device;
        starpu_matrix_data_register(&on_device, (int)node, memory, 333, 333, 333, sizeof(double));
        cr_assert_eq(starpu_data_cpy(on_device, on_host, false, nullptr, nullptr), 0);
        starpu_data_fetch_on_node(on_device, node, false);

        const struct yoke_stats before = yoke_stats_read();
        struct yoke_cholesky_report report;
        OK(yoke_cholesky_factor(
            on_device, &(struct yoke_cholesky_options){.triangle = tile == 20, .tile = tile},
            &report));
        const struct yoke_stats after = yoke_stats_read();
        cr_assert_eq(report.info, 0);
        cr_assert_leq(after.bytes_moved - before.bytes_moved, 2 * sizeof report.info);
        cr_assert_leq(after.tasks - before.tasks,
                      tile == 40 ? 1 : (after.kernels - before.kernels) / 20);

        cr_assert_eq(starpu_data_cpy(on_host, on_device, false, nullptr, nullptr), 0);
        starpu_data_unregister(on_host);
        starpu_data_unregister(on_device);
        starpu_free_on_node(node, memory, dense_bytes(a));
        expect_near(a, factor);
        free(a.elements), free(factor.elements);
    }
}

static void start_capped(const char *scheduler)
{
    start_with((struct yoke_options){
        .scheduler = scheduler, .devices = (int[]){0}, .device_count = 1, .device_memory_mib = 1});
}

Test(tiles_on_devices, half_of_the_triangle_fits)
{
    start_capped(nullptr);
    /* With no cap, 2.1 triangles would move. */
    const double moved =
        check_tiles(724, 70, sizeof(double), (struct yoke_cholesky_options){.tile = 46});
    cr_assert(moved > 2.4 && moved < 3.5, "%.2f triangles moved", moved);
}

Test(tiles_on_devices, a_few_tiles_fit)
{
    static const char *const policies[] = {"yoke", "dmdas"};
    for (int i = 0; i < COUNT_OF(policies); i++) {
        start_capped(policies[i]);
        check_tiles(700, 200, sizeof(double),
                    (struct yoke_cholesky_options){.triangle = YOKE_UPPER, .tile = 181});
        check_tiles(1000, 1, sizeof(double),
                    (struct yoke_cholesky_options){.triangle = YOKE_LOWER, .tile = 120});
        stop();
    }
}

Test(tiles_on_devices, a_tile_too_large_is_refused_and_a_smaller_one_chosen)
{
    start_capped(nullptr);
    const struct dense a = dense_definite(600, 0, sizeof(double), false), before = dense_copy(a);
    starpu_data_handle_t handle = dense_register(a);
    struct yoke_cholesky_report report;
    FAILS(yoke_cholesky_factor(handle, &(struct yoke_cholesky_options){.tile = 200}, &report),
          YOKE_NO_MEMORY, "of memory");
    starpu_data_unregister(handle);
    cr_assert_eq(memcmp(a.elements, before.elements, dense_bytes(a)), 0);
    free(a.elements), free(before.elements);
    check_tiles(600, 1, sizeof(double), (struct yoke_cholesky_options){0});
}

Test(tiles_on_devices, four_devices_share_the_work)
{
    only_on("opencl");
    setenv("POCL_DEVICES", "pthread pthread pthread pthread", 1);
    for (size_t mib = 0; mib <= 1; mib++) {
        start_with((struct yoke_options){.device_memory_mib = mib});
        if (starpu_opencl_worker_get_count() != 4 || first_device().accelerator)
            cr_skip_test("this needs PoCL's four devices");
        starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
        check_tiles(650, 3, sizeof(double),
                    (struct yoke_cholesky_options){.triangle = (unsigned)mib, .tile = 70});
        for (int i = 0; i < 4; i++) {
            struct starpu_profiling_worker_info worker;
            starpu_profiling_worker_get_info(starpu_worker_get_by_type(STARPU_OPENCL_WORKER, i),
                                             &worker);
            cr_assert_gt(worker.executed_tasks, 20);
        }
        stop();
    }
}

Test(tiles_on_devices, a_tile_over_the_largest_buffer_is_refused)
{
    only_on("opencl");
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    start();
    if (first_device().accelerator)
        cr_skip_test("this is for PoCL");
    enum { ORDER = 5900 };
    double *untouched = calloc((size_t)ORDER * ORDER, sizeof *untouched);
    starpu_data_handle_t handle;
    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)untouched, ORDER, ORDER, ORDER,
                                sizeof *untouched);
    struct yoke_cholesky_report report;
    FAILS(yoke_cholesky_factor(handle, &(struct yoke_cholesky_options){.tile = ORDER}, &report),
          YOKE_NO_MEMORY, "one buffer");
    starpu_data_unregister(handle);
    free(untouched);
}
