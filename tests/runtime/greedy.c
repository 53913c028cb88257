/* greedy with real workers: four of PoCL's devices, and the cores. */

#include "support/integers.h"

#include <stdatomic.h>
#include <unistd.h>

TestSuite(greedy, .fini = stop);

static atomic_int runs[STARPU_NMAXWORKERS];

static void count_run(void *buffers[], void *microseconds)
{
    (void)buffers;
    usleep((useconds_t)(intptr_t)microseconds);
    runs[starpu_worker_get_id()]++;
}

static int runs_on(enum starpu_worker_archtype type)
{
    int count = 0;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
        count += starpu_worker_get_type(worker) == type ? runs[worker] : 0;
    return count;
}

static int is_odd_worker(unsigned worker, struct starpu_task *task, unsigned implementation)
{
    (void)task;
    return worker % 2 && !implementation;
}

Test(greedy, unusual_tasks_all_run)
{
    static struct starpu_codelet anywhere = {.cpu_funcs = {count_run}, .opencl_funcs = {count_run}},
                                 on_cores = {.cpu_funcs = {count_run}},
                                 on_devices = {.opencl_funcs = {count_run}},
                                 choosy = {.cpu_funcs = {count_run}, .opencl_funcs = {count_run}, .can_execute = is_odd_worker};
    start_on_four_devices((struct yoke_options){.scheduler = "greedy"});
    const int workers = (int)starpu_worker_get_count();
    for (int i = 0; i < 10 * workers; i++)
        starpu_task_insert(&anywhere, STARPU_EXECUTE_ON_WORKER, i % workers, 0);
    OK(yoke_wait());
    for (int i = 0; i < workers; i++)
        cr_assert_eq(atomic_exchange(&runs[i], 0), 10);

    for (int i = 0; i < 300; i++)
        starpu_task_insert(&choosy, 0);
    OK(yoke_wait());
    for (int i = 0; i < workers; i++)
        cr_assert(i % 2 || !runs[i]);
    cr_assert_eq(runs_on(STARPU_CPU_WORKER) + runs_on(STARPU_OPENCL_WORKER), 300);

    memset(runs, 0, sizeof runs);
    for (int i = 0; i < 3000; i++)
        starpu_task_insert(i % 3 ? &on_devices : &on_cores, STARPU_PRIORITY, i % 7, 0);
    OK(yoke_wait());
    cr_assert_eq(runs_on(STARPU_CPU_WORKER), 1000);
    cr_assert_eq(runs_on(STARPU_OPENCL_WORKER), 2000);
}

static void count_slow_run(void *buffers[], void *unused)
{
    (void)unused;
    count_run(buffers, (void *)2000);
}

Test(greedy, a_backlog_reaches_every_worker)
{
    static struct starpu_codelet slow = {.cpu_funcs = {count_slow_run}, .opencl_funcs = {count_slow_run}};
    start_on_four_devices((struct yoke_options){.scheduler = "greedy"});
    for (int i = 0; i < 600; i++)
        starpu_task_insert(&slow, 0);
    OK(yoke_wait());
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        cr_expect_gt(runs[worker], 0, "worker %u", worker);
}

Test(greedy, by_default_chains_spread_and_each_stays_on_its_device)
{
    start_on_four_devices((struct yoke_options){0});
    starpu_data_handle_t chains[4];
    for (int i = 0; i < 4; i++)
        chains[i] = new_integers();
    for (int turn = 0; turn < 5 * 4; turn++) {
        add_times(chains[turn % 4], 50);
        OK(yoke_wait());
    }
    cr_assert_eq(yoke_stats_read().bytes_moved, 4 * sizeof(unsigned[N]));
    for (int i = 0; i < 4; i++) {
        const unsigned node = starpu_worker_get_memory_node((unsigned)starpu_worker_get_by_type(STARPU_OPENCL_WORKER, i));
        cr_expect(starpu_data_is_on_node(chains[i], node));
        cr_assert_eq(first_of(chains[i]), 250);
    }
}

Test(greedy, an_unknown_rule_is_refused_with_the_known_ones)
{
    only_on("cpu");
    setenv("YOKE_GREEDY", "maxmin", 1);
    FAILS(yoke_init(NULL), YOKE_INVALID, "'maxmin'; the rules are: round-robin, stream-aware");
}
