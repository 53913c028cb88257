/* The five workloads: the library's calls, and yoke workload. */

#include "support/shell.h"

#include <math.h>
#include <yoke/workloads.h>

/* No size divides into its parts, or into a kernel's teams. cg has more parts than one join takes.
 */
static const struct yoke_workload_spec specs[] = {{"vec", 100003, 7},
                                                  {"black-scholes", 5001, 9},
                                                  {"ml", 1001, 6},
                                                  {"cg", 211, 19},
                                                  {"mul", 1103, 0}};

static struct yoke_workload *workload;

static void tidy(void)
{
    yoke_workload_destroy(workload);
    stop();
}

TestSuite(workloads, .fini = tidy);

static void create(struct yoke_workload_spec spec)
{
    yoke_workload_destroy(workload);
    workload = nullptr;
    OK(yoke_workload_create(&spec, &workload));
}

static void run(const int *workers)
{
    double seconds;
    OK(yoke_workload_run(workload, workers, &seconds));
}

static bool passes_check(void)
{
    struct yoke_workload_verdict verdict;
    OK(yoke_workload_check(workload, &verdict));
    return verdict.error <= verdict.tolerance;
}

Test(workloads, each_agrees_with_the_host_and_a_check_needs_a_new_run)
{
    start();
    for (int i = 0; i < COUNT_OF(specs); i++) {
        create(specs[i]);
        run(nullptr);
        cr_expect(passes_check(), "%s", specs[i].name);
        cr_expect_not(passes_check(), "%s", specs[i].name);
    }
}

Test(workloads, a_check_sees_one_element_that_is_slightly_off)
{
    only_on("cpu");
    start();
    create((struct yoke_workload_spec){"cg", 100, 3});
    run(nullptr);
    ((float *)yoke_workload_data(workload, "x"))[99] += 1e-4F;
    cr_expect_not(passes_check());
    create((struct yoke_workload_spec){"ml", 100, 3});
    run(nullptr);
    ((int *)yoke_workload_data(workload, "classes"))[99] ^= 1;
    cr_expect_not(passes_check());
}

/* The mean payoff over the stock's log-normal future, by the midpoint rule. */
Test(workloads, a_call_is_worth_its_discounted_payoff)
{
    start();
    create((struct yoke_workload_spec){"black-scholes", 5, 2});
    run(nullptr);
    const double *stocks = yoke_workload_data(workload, "stocks");
    const double *calls = yoke_workload_data(workload, "calls");
    for (int i = 0; i < 10; i++) {
        double payoff = 0;
        for (int step = -8000; step < 8000; step++) {
            const double z = (step + 0.5) / 1000;
            payoff += fmax(stocks[i] * exp(0.08 - 0.3 * 0.3 / 2 + 0.3 * z) - 60, 0) *
                      exp(-z * z / 2) / sqrt(2 * M_PI) / 1000;
        }
        cr_expect_float_eq(calls[i], exp(-0.08) * payoff, 5e-5);
    }
}

/* These are the task graphs that the benchmark simulates. */
static void run_all_on_four_devices(const char *scheduler, bool pins)
{
    start_on_four_devices((struct yoke_options){.scheduler = scheduler});
    int devices[4];
    cr_assert_eq(starpu_worker_get_ids_by_type(STARPU_OPENCL_WORKER, devices, 4), 4);
    for (int i = 0; i < COUNT_OF(specs); i++) {
        create(specs[i]);
        const struct yoke_workload_shape shape = yoke_workload_shape(workload);
        int workers[shape.tasks];
        for (int task = 0; task < shape.tasks; task++)
            workers[task] = devices[(yoke_workload_part_of(workload, task) + task % 2 + 1) % 4];
        const uint64_t moved = yoke_stats_read().bytes_moved;
        run(pins ? workers : nullptr);
        cr_expect(passes_check(), "%s", specs[i].name);
        if (pins)
            cr_expect_geq(yoke_stats_read().bytes_moved - moved,
                          shape.input_bytes + shape.result_bytes);
    }
}

Test(workloads, four_devices_take_them_as_pinned)
{
    run_all_on_four_devices("graph-batch", true);
}

Test(workloads, four_devices_take_them_as_the_default_policy_places_them)
{
    run_all_on_four_devices("yoke", false);
}

Test(workloads, a_worker_must_exist)
{
    only_on("cpu");
    start();
    create((struct yoke_workload_spec){"mul", 2, 2});
    FAILS(yoke_workload_run(workload, (int[]){0, 999}, &(double){0}), YOKE_INVALID,
          "task 1 is placed on worker 999");
}

TestSuite(workload_command, .init = need_backend);

/* x is uniform from 1 to 2 and y from 0 to 1/2, so x² − y² has a mean of 7/3 − 1/12. */
Test(workload_command, vec_totals_what_its_data_should)
{
    const struct outcome outcome = shell("yoke workload vec --size 1000000 --repeat 2 --json");
    cr_assert_float_eq(number_in(outcome, "total") / 1e6, 2.25, 0.005);
    cr_assert_eq(number_in(outcome, "parts"), 16);
}

Test(workload_command, mistakes_are_named)
{
    only_on("cpu");
    expect_refusal(shell("yoke workload"), 2, "name a workload");
    expect_refusal(shell("yoke workload vex"), 2, "vec, black-scholes, ml, cg, mul");
    expect_refusal(shell("yoke workload cg --size 15"), 2, "cannot be cut into 16 parts");
    expect_refusal(shell("yoke workload mul --parts 0"), 2, "from 1 to 1024");
    expect_refusal(shell("yoke workload mul --size 1000000"), 2, "take more parts");
    expect_refusal(shell("yoke workload black-scholes --size 1000000000 --parts 1024"), 3,
                   "GiB of memory");
}
