/* greedy with real workers: four of PoCL's devices, and the cores. */

#include "support/integers.h"

#include <stdatomic.h>
#include <unistd.h>

TestSuite(greedy, .fini = stop);

static atomic_int runs[STARPU_NMAXWORKERS];

static void count_run(void *buffers[], void *unused)
{
    (void)buffers, (void)unused;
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
                                 choosy = {.cpu_funcs = {count_run},
                                           .opencl_funcs = {count_run},
                                           .can_execute = is_odd_worker};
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
    usleep(2000);
    count_run(buffers, unused);
}

Test(greedy, a_backlog_reaches_every_worker)
{
    static struct starpu_codelet slow = {.cpu_funcs = {count_slow_run},
                                         .opencl_funcs = {count_slow_run}};
    start_on_four_devices((struct yoke_options){.scheduler = "greedy"});
    for (int i = 0; i < 600; i++)
        starpu_task_insert(&slow, 0);
    OK(yoke_wait());
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        cr_expect_gt(runs[worker], 0, "worker %u", worker);
}

Test(greedy, by_default_each_chain_stays_on_its_device)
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
    for (int i = 0; i < 4; i++)
        cr_assert_eq(first_of(chains[i]), 250);
}

/* Each device has room for four of the twelve vectors. */
static void blend_in_little_memory(const char *rule)
{
    enum { VECTORS = 12, LENGTH = 1 << 17, STEPS = 60 };
    start_greedy_everywhere(rule, 2);
    starpu_data_handle_t vectors[VECTORS] = {};
    unsigned bases[VECTORS] = {}, slopes[VECTORS] = {};
    for (unsigned i = 0; i < VECTORS; i++) {
        vectors[i] = new_vector(LENGTH, sizeof(unsigned));
        INSERT(&fill, YOKE_RANGE(LENGTH), STARPU_W, vectors[i], YOKE_ARG(i));
        bases[i] = i;
        slopes[i] = 1;
    }
    for (int step = 0; step < STEPS; step++) {
        const int out = 5 * step % VECTORS, a = (out + 1) % VECTORS,
                  b = (out + 2 + step % 7) % VECTORS;
        INSERT(&blend, YOKE_RANGE(LENGTH), STARPU_R, vectors[a], STARPU_R, vectors[b], STARPU_W,
               vectors[out], STARPU_EXECUTE_WHERE,
               (unsigned long long)(step % 3 ? STARPU_OPENCL : STARPU_OPENCL | STARPU_CPU));
        bases[out] = 5 * bases[a] + bases[b];
        slopes[out] = 5 * slopes[a] + slopes[b];
    }
    for (int i = 0; i < VECTORS; i++) {
        const unsigned *found = contents(vectors[i]);
        unsigned wrong = 0;
        for (unsigned j = 0; j < LENGTH; j++)
            wrong += found[j] != bases[i] + j * slopes[i];
        cr_assert_eq(wrong, 0, "vector %d under '%s'", i, rule);
    }
    cr_assert_gt(yoke_stats_read().bytes_moved, VECTORS * sizeof(unsigned[LENGTH]));
    stop();
}

Test(greedy, every_rule_copes_with_capped_memory)
{
    static const char *const rules[] = {GREEDY_RULES};
    for (int i = 0; i < COUNT_OF(rules); i++)
        blend_in_little_memory(rules[i]);
}

/* That is more than the graph of paths holds. A scan of them at each choice would never end. */
Test(greedy, a_long_queue_drains)
{
    enum { TASKS = 140000 };
    static struct starpu_codelet anywhere = {.cpu_funcs = {count_run}, .opencl_funcs = {count_run}};
    start_on_four_devices((struct yoke_options){.scheduler = "greedy"});
    starpu_pause();
    for (int i = 0; i < TASKS; i++)
        starpu_task_insert(&anywhere, STARPU_PRIORITY, i % 100, 0);
    starpu_resume();
    OK(yoke_wait());
    cr_assert_eq(runs_on(STARPU_CPU_WORKER) + runs_on(STARPU_OPENCL_WORKER), TASKS);
}

Test(greedy, a_second_context_cannot_have_it)
{
    start_with((struct yoke_options){.scheduler = "greedy"});
    cr_assert_null(yoke_scheduler_policy("greedy"));
    cr_assert(strstr(yoke_last_error(), "one scheduling context"));
}

Test(greedy, an_unknown_rule_is_refused_with_the_known_ones)
{
    only_on("cpu");
    setenv("YOKE_GREEDY", "maxmin", 1);
    FAILS(yoke_init(nullptr), YOKE_INVALID, "'maxmin'; the rules are: round-robin, stream-aware");
}
