/* Starting, stopping, and the settings. */

#include "support/integers.h"

TestSuite(startup, .fini = stop);

#define INIT(...) yoke_init(&(struct yoke_options){__VA_ARGS__})

Test(startup, bad_settings_are_named_and_leave_it_startable)
{
    FAILS(yoke_wait(), YOKE_INVALID, "yoke_init");
    FAILS(yoke_task_insert(&add, 0), YOKE_INVALID, "yoke_init");
    FAILS(INIT(.backend = "hip"), YOKE_INVALID, "auto, cuda, opencl, cpu");
    FAILS(INIT(.backend = "cpu", .scheduler = "fast"), YOKE_INVALID, "yoke, graph-batch, ");
    FAILS(INIT(.backend = "cpu", .cores = (int[]){99999}, .core_count = 1), YOKE_INVALID,
          "no core 99999");
    setenv("YOKE_BATCH", "many", 1);
    FAILS(yoke_init(nullptr), YOKE_INVALID, "YOKE_BATCH is 'many'");
    unsetenv("YOKE_BATCH");
    start();
    FAILS(yoke_init(nullptr), YOKE_INVALID, "running already");
}

Test(startup, it_restarts_and_leaves_the_environment_alone)
{
    setenv("STARPU_SCHED", "graph-batch", 1);
    for (int round = 0; round < 3; round++) {
        start();
        cr_assert_str_eq(yoke_scheduler_name(), "graph-batch");
        cr_assert_str_eq(yoke_backend_name(), backend());
        cr_assert_str_eq(getenv("STARPU_SCHED"), "graph-batch");
        cr_assert_null(getenv("STARPU_NCPU"));
        starpu_data_handle_t x = new_integers();
        add_times(x, 100);
        cr_assert_eq(first_of(x), 100);
        stop();
    }
}

Test(startup, it_takes_the_cores_and_devices_listed)
{
    const bool on_cpu = backend_is("cpu");
    start_with((struct yoke_options){
        .cores = (int[]){1}, .core_count = 1, .devices = (int[]){0}, .device_count = !on_cpu});
    cr_assert_eq(starpu_worker_get_count(), 1);
    cr_assert_eq(starpu_worker_get_bindid(0), 1);
    starpu_data_handle_t x = new_integers();
    add_times(x, 10);
    cr_assert_eq(first_of(x), 10);
    stop();
    if (!on_cpu)
        FAILS(INIT(.backend = backend(), .devices = (int[]){77}, .device_count = 1), YOKE_NO_DEVICE,
              "no device 77");
}

Test(startup, it_joins_a_running_starpu)
{
    only_on("cpu");
    setenv("STARPU_SILENT", "1", 1);
    for (int batches = 0; batches < 2; batches++) {
        struct starpu_conf conf;
        starpu_conf_init(&conf);
        conf.ncuda = conf.nopencl = 0;
        conf.sched_policy = batches ? yoke_scheduler_policy("graph-batch") : nullptr;
        cr_assert_eq(starpu_init(&conf), 0);
        FAILS(INIT(.cpu_workers = 1), YOKE_INVALID, "running already");
        OK(yoke_init(nullptr));
        starpu_data_handle_t x = new_integers();
        hold(x);
        add_times(x, 100);
        starpu_data_release(x);
        cr_assert_eq(first_of(x), 100);
        cr_assert_eq(yoke_stats_read().tasks, batches ? 1 : 100);
        stop();
        cr_assert(starpu_is_initialized());
        starpu_shutdown();
    }
}

Test(startup, a_memory_cap_gives_the_right_answer_or_a_message)
{
    if (backend_is("cpu"))
        cr_skip_test("the cap is for devices");
    start_with((struct yoke_options){.device_memory_mib = 16});
    enum { PAIRS = 6, MEBIBYTE = 1 << 18 };
    starpu_data_handle_t vectors[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++)
        vectors[i] = new_vector(3 * MEBIBYTE, sizeof(unsigned));
    /* A ring, so that one group would like to hold it all. */
    const unsigned count = 3 * MEBIBYTE;
    for (int step = 0; step < 4 * 2 * PAIRS; step++)
        INSERT(&mirror, YOKE_RANGE(count), STARPU_R, vectors[step % (2 * PAIRS)], STARPU_W,
               vectors[(step + 1) % (2 * PAIRS)], YOKE_ARG(count));
    cr_assert_eq(first_of(vectors[0]), 4 * 2 * PAIRS);
    FAILS(yoke_task_insert(&fill, YOKE_RANGE(1), STARPU_W,
                           new_vector(17 * MEBIBYTE, sizeof(unsigned)), YOKE_ARG(count), 0),
          YOKE_NO_MEMORY, "MiB of memory");
}
