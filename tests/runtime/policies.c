/* Waits, priorities, overlap and rest, under Yoke's policies and StarPU's. */

#include "support/integers.h"

#include <stdatomic.h>
#include <unistd.h>

TestSuite(policies, .fini = stop);

static void raise_flag(void *flag)
{
    *(atomic_bool *)flag = true;
}

static void wait_each_way(int length)
{
    starpu_data_handle_t x = new_integers();
    add_times(x, length);
    starpu_task_wait_for_all();
    add_times(x, length);
    cr_assert_eq(first_of(x), 2U * (unsigned)length);

    add_times(x, length);
    while (starpu_task_nsubmitted())
        usleep(100);
    add_times(x, length);
    atomic_bool acquired = false;
    starpu_data_acquire_cb(x, STARPU_R, raise_flag, &acquired);
    while (!acquired)
        usleep(100);
    cr_assert_eq(*(unsigned *)starpu_data_get_local_ptr(x), 4U * (unsigned)length);
    starpu_data_release(x);

    unsigned memory[N] = {0};
    starpu_vector_data_register(&x, STARPU_MAIN_RAM, (uintptr_t)memory, N, sizeof *memory);
    add_times(x, length);
    starpu_data_unregister(x);
    cr_assert_eq(memory[N - 1], (unsigned)length);
}

Test(policies, chains_and_lone_kernels_finish_on_any_wait)
{
    static const char *const names[] = {"yoke", "graph-batch", "greedy", "lws", "dmda"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        start_with((struct yoke_options){.scheduler = names[i]});
        cr_assert_str_eq(yoke_scheduler_name(), names[i]);
        wait_each_way(1);
        wait_each_way(100);
        const struct yoke_stats stats = yoke_stats_read();
        cr_assert_eq(stats.fallbacks[YOKE_FALLBACK_POLICY], i < 2 ? 0 : stats.kernels);
        stop();
    }
}

static void meet(void *buffers[], void *arrivals)
{
    (void)buffers;
    for (++*(atomic_int *)arrivals; *(atomic_int *)arrivals < 3;)
        usleep(100);
}

Test(policies, independent_readers_overlap)
{
    only_on("cpu");
    start();
    static struct starpu_codelet meeting = {
        .cpu_funcs = {meet}, .nbuffers = 1, .modes = {STARPU_R}};
    starpu_data_handle_t x = new_integers();
    atomic_int arrivals = 0;
    add_times(x, 100);
    for (int i = 0; i < 3; i++)
        starpu_task_insert(&meeting, STARPU_R, x, STARPU_CL_ARGS_NFREE, &arrivals, sizeof arrivals,
                           0);
    OK(yoke_wait());
    cr_assert_eq(arrivals, 3);
}

static int order[8], finished;

static void note(void *priority)
{
    order[finished++] = (int)(intptr_t)priority;
}

Test(policies, higher_priorities_run_first)
{
    only_on("cpu");
    start_with((struct yoke_options){.cpu_workers = 1});
    OK(yoke_kernel_prepare(&add));
    const unsigned one = 1;
    starpu_pause();
    usleep(100000);
    for (int i = 0; i < 8; i++)
        INSERT(&add, YOKE_RANGE(N), STARPU_RW, new_integers(), YOKE_ARG(one), STARPU_PRIORITY,
               i * 3 % 8, STARPU_CALLBACK_WITH_ARG_NFREE, note, (intptr_t)(i * 3 % 8));
    starpu_resume();
    OK(yoke_wait());
    for (int i = 0; i < 8; i++)
        cr_expect_eq(order[i], 7 - i, "%d ran in place %d", order[i], i);
}

/* Polling workers would take a whole core each. The benchmark has the figure. */
Test(policies, idle_workers_sleep_and_wake)
{
    start();
    starpu_data_handle_t x = new_integers();
    add_times(x, 100);
    OK(yoke_wait());
    usleep(200000);
    const double before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    usleep(500000);
    cr_assert_lt(seconds_of(CLOCK_PROCESS_CPUTIME_ID) - before, 0.15);
    add_times(x, 100);
    cr_assert_eq(first_of(x), 200);
}
