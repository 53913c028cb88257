/* Batch calls: faulty members, mistakes, recordings, and several devices. */

#include "batch_sample.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

TestSuite(cholesky_batch_calls, .fini = stop);

static const int mixed[] = {9,  40, 3, 140, 17, 33, 8, 32, 5,  70, 0, 21, 1,  64,
                            12, 90, 2, 31,  50, 7,  4, 26, 77, 19, 6, 44, 130};

static void try_faults(int way, const struct yoke_cholesky_plan_options *options)
{
    enum { LAST = COUNT_OF(mixed) - 1 };
    struct sample sample = sample_create(way, COUNT_OF(mixed), mixed, 5, options);
    const int bad_orders[] = {-1, YOKE_MAX_BATCH_ORDER + 1, INT_MIN, INT_MAX};
    for (int i = 0; i < COUNT_OF(bad_orders); i++) {
        sample.orders[i] = bad_orders[i];
        sample.faults[i] = -2;
    }
    sample.matrices.starts[4] = -1;
    sample.matrices.starts[5] = INT64_MAX;
    sample.faults[4] = sample.faults[5] = -3;
    sample.matrices.strides[6] = mixed[6] - 1;
    sample.matrices.strides[7] = INT_MIN;
    sample.faults[6] = sample.faults[7] = -4;
    sample_set(&sample, 8, 2, 2, -1);
    if (way & PLANNED) {
        sample.orders[9] = sample.matrices.strides[9] = 141;
        sample.faults[9] = -2;
    }
    if (!(way & POINTERS)) {
        sample.matrices.starts[LAST]++;
        sample.faults[LAST] = -3;
    }
    sample_factor(&sample);
    expect_factors(&sample);

    sample.faults[8] = 3;
    sample.info[0] = sample.info[4] = sample.info[6] = sample.info[LAST] = 0;
    sample.sides.starts[11] = -1;
    sample.faults[11] = -6;
    sample.sides.strides[13] = sample.sides.strides[8] = 2;
    sample.faults[13] = -7;
    if (!(way & POINTERS)) {
        sample.matrices.starts[LAST]--;
        sample.sides.starts[LAST]++;
        sample.faults[LAST] = -6;
    }
    sample_solve(&sample);
    expect_solutions(&sample);
    sample_free(&sample);
}

BATCH_TEST(cholesky_batch_calls, faulty_members_are_named_and_left_alone)
{
    for (int way = 0; way < WAYS; way++)
        try_faults(way, nullptr);
}

BATCH_TEST(cholesky_batch_calls, a_stale_plan_gives_no_wrong_factor)
{
    int stale[COUNT_OF(mixed)];
    for (int i = 0; i < COUNT_OF(mixed); i++)
        stale[i] = mixed[(i + 1) % COUNT_OF(mixed)];
    for (int way = 0; way <= POINTERS; way += POINTERS) {
        struct sample sample = sample_create(way, COUNT_OF(mixed), mixed, 1, nullptr);
        OK(yoke_cholesky_plan_create(COUNT_OF(stale), stale, nullptr, &sample.plan));
        sample_factor(&sample);
        for (int i = 0; i < COUNT_OF(mixed); i++)
            sample.faults[i] = sample.info[i] == -2 ? -2 : 0;
        expect_factors(&sample);
        sample_free(&sample);
    }
}

static void submit_both(const struct shared_sample *shared, const struct sample *sample)
{
    OK(yoke_cholesky_batch_factor(&shared->batch, sample->plan));
    OK(yoke_cholesky_batch_solve(&shared->batch, sample->plan, &shared->sides, sample->columns));
}

static bool same_values(const struct shelf *a, const struct shelf *b)
{
    return !memcmp(a->values, b->values, a->room * a->element_size);
}

/* The recording comes first, so that it meets each kernel's first call. Each round factors the last
 * one's factors, some of which fail. */
BATCH_TEST(cholesky_batch_calls, a_replay_equals_plain_calls)
{
    enum { ROUNDS = 3 };
    for (int way = 0; way < POINTERS; way++) {
        struct sample replayed = sample_create(way, COUNT_OF(mixed), mixed, 2, nullptr);
        struct sample plain = sample_create(way, COUNT_OF(mixed), mixed, 2, nullptr);
        struct shared_sample shared = sample_share(&replayed);
        struct yoke_recording *round;
        OK(yoke_record_begin(YOKE_BRANCHED));
        submit_both(&shared, &replayed);
        OK(yoke_record_end(&round));
        OK(yoke_replay(round, ROUNDS, nullptr));
        yoke_recording_destroy(round);
        sample_withdraw(&shared);

        shared = sample_share(&plain);
        for (int i = 0; i < ROUNDS; i++)
            submit_both(&shared, &plain);
        sample_withdraw(&shared);
        cr_assert(!memcmp(replayed.info, plain.info, sizeof mixed), "way %d", way);
        cr_assert(same_values(&replayed.matrices, &plain.matrices), "way %d", way);
        cr_assert(same_values(&replayed.sides, &plain.sides), "way %d", way);
        sample_free(&replayed);
        sample_free(&plain);
    }
}

BATCH_TEST(cholesky_batch_calls, a_replay_reads_the_orders_of_its_own_time)
{
    struct sample sample = sample_create(0, COUNT_OF(mixed), mixed, 1, nullptr);
    memset(sample.orders, 0, sizeof mixed);
    const struct shared_sample shared = sample_share(&sample);
    struct yoke_recording *round;
    OK(yoke_record_begin(YOKE_SINGLE_FILE));
    submit_both(&shared, &sample);
    OK(yoke_record_end(&round));
    OK(yoke_replay(round, 1, nullptr));
    cr_assert_eq(starpu_data_acquire(shared.batch.orders, STARPU_W), 0);
    memcpy(sample.orders, mixed, sizeof mixed);
    starpu_data_release(shared.batch.orders);
    OK(yoke_replay(round, 1, nullptr));
    yoke_recording_destroy(round);
    sample_withdraw(&shared);
    expect_factors(&sample);
    expect_solutions(&sample);
    sample_free(&sample);
}

Test(cholesky_batch_calls, work_outlives_its_plan_and_spares_the_rest_of_info)
{
    start();
    struct sample sample = sample_create(0, COUNT_OF(mixed), mixed, 1, nullptr);
    sample.faults[COUNT_OF(mixed) - 1] = sample.info[0];
    struct shared_sample shared = sample_share(&sample);
    struct yoke_cholesky_plan *plan;
    OK(yoke_cholesky_plan_create(--shared.batch.count, mixed, nullptr, &plan));
    OK(yoke_cholesky_batch_factor(&shared.batch, plan));
    yoke_cholesky_plan_destroy(plan);
    sample_withdraw(&shared);
    expect_factors(&sample);
    sample_free(&sample);
}

static void try_devices(const struct yoke_cholesky_plan_options *options, int precision)
{
    int orders[300];
    for (int i = 0; i < COUNT_OF(orders); i++)
        orders[i] = i * 37 % (i % 10 ? 40 : 170);
    const int ways[] = {precision, precision | UPPER, precision | POINTERS};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        for (int count = 1; count <= COUNT_OF(orders); count += COUNT_OF(orders) - 1) {
            struct sample sample = sample_create(ways[i] | PLANNED, count, orders, 3, options);
            factor_and_solve(&sample);
        }
        try_faults(ways[i] | PLANNED, options);
    }
}

/* PoCL gives four devices. Where there are fewer, one is named again. */
Test(cholesky_batch_calls, four_devices)
{
    setenv("POCL_DEVICES", "pthread pthread pthread pthread", 1);
    start();
    int devices[4] = {0}, count = 0;
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && count < 4; i++)
        if (backend_is(device.backend))
            devices[count++] = i;
    for (int i = count; i < 4; i++)
        devices[i] = devices[i - count];
    try_devices(&(struct yoke_cholesky_plan_options){devices, 4}, 0);
    if (!backend_is("opencl")) /* PoCL takes seconds over each further kernel. */
        try_devices(&(struct yoke_cholesky_plan_options){devices, 4}, FLOATS);

    /* Each device that takes a parcel is sent its lists, and so has memory in use. */
    for (int i = 0; i < count && yoke_device_at(devices[i], &device); i++)
        cr_assert(backend_is("cpu") || starpu_memory_get_used(device.memory_node) > 0);
}

Test(cholesky_batch_calls, the_cpu_beside_a_device)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for a backend with devices");
    start();
    stop();
    /* A named backend keeps kernels off the CPU. */
    setenv("STARPU_OPENCL_ON_CPUS", "1", 1);
    OK(yoke_init(&(struct yoke_options){.backend = "auto", .cpu_workers = 2}));
    int devices[2] = {-1, -1};
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device); i++)
        if (backend_is(device.backend) || !strcmp(device.backend, "cpu"))
            devices[backend_is(device.backend)] = i;
    if (devices[1] < 0)
        cr_skip_test("the device is not used unless it is named");
    try_devices(&(struct yoke_cholesky_plan_options){devices, 2}, 0);
}

Test(cholesky_batch_calls, host_arrays_may_exceed_a_devices_memory)
{
    start_with((struct yoke_options){.device_memory_mib = 4});
    int orders[600];
    for (int i = 0; i < COUNT_OF(orders); i++)
        orders[i] = 30 + i % 40;
    struct sample sample = sample_create(POINTERS, COUNT_OF(orders), orders, 1, nullptr);
    cr_assert_gt(sample.matrices.room * sizeof(double), 8 << 20);
    factor_and_solve(&sample);
}

Test(cholesky_batch_calls, in_a_program_that_orders_its_own_tasks)
{
    start();
    starpu_data_set_default_sequential_consistency_flag(false);
    struct sample sample = sample_create(POINTERS | PLANNED, COUNT_OF(mixed), mixed, 1, nullptr);
    factor_and_solve(&sample);
}

Test(cholesky_batch_calls, yoke_check_finds_no_fault)
{
    only_on("cpu");
    start_with((struct yoke_options){.check = true});
    for (int way = 0; way <= POINTERS; way += POINTERS) {
        struct sample sample = sample_create(way | PLANNED, 3, mixed, 2, nullptr);
        factor_and_solve(&sample);
    }
}

Test(cholesky_batch_calls, mistakes_are_refused)
{
    struct yoke_cholesky_plan *plan;
    FAILS(yoke_cholesky_plan_create(1, mixed, nullptr, &plan), YOKE_INVALID, "yoke_init");
    start();
    FAILS(yoke_cholesky_plan_create(-1, mixed, nullptr, &plan), YOKE_INVALID, "not -1");
    FAILS(yoke_cholesky_plan_create(YOKE_MAX_BATCH_COUNT + 1, mixed, nullptr, &plan), YOKE_INVALID,
          "members");
    FAILS(yoke_cholesky_plan_create(1, nullptr, nullptr, &plan), YOKE_INVALID, "needs orders");
    int orders[200] = {[70] = -5, [199] = YOKE_MAX_BATCH_ORDER + 1};
    FAILS(yoke_cholesky_plan_create(199, orders, nullptr, &plan), YOKE_INVALID, "orders[70] is -5");
    orders[70] = YOKE_MAX_BATCH_ORDER;
    FAILS(yoke_cholesky_plan_create(200, orders, nullptr, &plan), YOKE_INVALID, "orders[199]");
    struct yoke_cholesky_plan_options options = {(int[]){99}, 1};
    FAILS(yoke_cholesky_plan_create(1, mixed, &options, &plan), YOKE_NO_DEVICE, "no device 99");

    struct sample sample = sample_create(PLANNED, 3, mixed, 1, nullptr);
    const struct shared_sample shared = sample_share(&sample);
    struct yoke_cholesky_batch batch = shared.batch;
    FAILS(yoke_cholesky_batch_factor(nullptr, nullptr), YOKE_INVALID, "batch is NULL");
    batch.count = 4;
    FAILS(yoke_cholesky_batch_factor(&batch, sample.plan), YOKE_INVALID, "plan is for 3");
    FAILS(yoke_cholesky_batch_factor(&batch, nullptr), YOKE_INVALID, "`orders` has 3 elements");
    batch = shared.batch;
    batch.triangle = 'L';
    FAILS(yoke_cholesky_batch_factor(&batch, nullptr), YOKE_INVALID, "YOKE_LOWER");
    batch = shared.batch;
    batch.matrices.starts = batch.orders;
    FAILS(yoke_cholesky_batch_factor(&batch, nullptr), YOKE_INVALID, "vector of int64_t");
    batch.matrices.values = nullptr;
    FAILS(yoke_cholesky_batch_factor(&batch, nullptr), YOKE_INVALID, "doubles or floats");
    batch = shared.batch;
    FAILS(yoke_cholesky_batch_solve(&batch, nullptr, nullptr, 1), YOKE_INVALID, "sides are NULL");
    FAILS(yoke_cholesky_batch_solve(&batch, nullptr, &shared.sides, -1), YOKE_INVALID,
          "-1 columns");
    FAILS(yoke_cholesky_batch_solve(&batch, nullptr, &batch.matrices, 1), YOKE_INVALID,
          "their own");
    OK(yoke_cholesky_batch_solve(&batch, nullptr, &shared.sides, 0));

    int info;
    double *one = &(double){4};
    FAILS(yoke_dpotrf_vbatched(YOKE_LOWER, &(int){1}, &one, nullptr, &info, 1, nullptr),
          YOKE_INVALID, "is NULL");
    struct yoke_recording *recording;
    OK(yoke_record_begin(YOKE_BRANCHED));
    FAILS(yoke_dpotrf_vbatched(YOKE_LOWER, &(int){1}, &one, &(int){1}, &info, 1, nullptr),
          YOKE_INVALID, "recording");
    OK(yoke_record_end(&recording));
    yoke_recording_destroy(recording);
    sample_withdraw(&shared);
    cr_assert(*one == 4 && !memcmp(sample.matrices.values, sample.matrices.before,
                                   sample.matrices.room * sizeof(double)));
    sample_free(&sample);
}
