/* What yoke_task_insert() refuses, and the options of StarPU that it takes. */

#include "support/integers.h"

#include <sys/resource.h>

TestSuite(insert, .init = start, .fini = stop);

#define REFUSED(words, ...) FAILS(yoke_task_insert(__VA_ARGS__, 0), YOKE_INVALID, words)

static const unsigned one = 1;

Test(insert, mistakes_are_named_and_change_nothing)
{
    starpu_data_handle_t x = new_integers(), y = new_integers(), wide = new_vector(N, 8);
    const double real = 1;
    REFUSED("NULL", nullptr, YOKE_RANGE(N));
    REFUSED("takes 1 buffers, and was given 0", &add, YOKE_RANGE(N), YOKE_ARG(one));
    REFUSED("was given more", &add, YOKE_RANGE(N), STARPU_RW, x, STARPU_RW, y, YOKE_ARG(one));
    REFUSED("takes 1 values, and was given 0", &add, YOKE_RANGE(N), STARPU_RW, x);
    REFUSED("was given more", &add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(one), YOKE_ARG(one));
    REFUSED("'term' has 8 bytes", &add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(real));
    REFUSED("'x' has elements of 8 bytes", &add, YOKE_RANGE(N), STARPU_RW, wide, YOKE_ARG(one));
    REFUSED("pass STARPU_RW", &add, YOKE_RANGE(N), STARPU_W, x, YOKE_ARG(one));
    REFUSED("pass STARPU_R", &absorb, YOKE_RANGE(N), STARPU_RW, x, STARPU_RW, y);
    REFUSED("pass STARPU_W", &fill, YOKE_RANGE(N), STARPU_R, x, YOKE_ARG(one));
    REFUSED("same data", &absorb, YOKE_RANGE(N), STARPU_R, x, STARPU_RW, x);
    REFUSED("YOKE_RANGE", &add, STARPU_RW, x, YOKE_ARG(one));
    REFUSED("backwards", &add, YOKE_BOUNDS(5, 4), STARPU_RW, x, YOKE_ARG(one));
    REFUSED("side of the range", &add, YOKE_RANGE(1L << 32), STARPU_RW, x, YOKE_ARG(one));
    REFUSED("no worker 99", &add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(one),
            STARPU_EXECUTE_ON_WORKER, 99);
    INSERT(&add, YOKE_RANGE(0), STARPU_RW, x, YOKE_ARG(one));
    cr_assert_eq(first_of(x), 0);
}

Test(insert, a_mistake_in_a_plain_starpu_call_shows_in_the_wait)
{
    struct starpu_codelet *codelet;
    OK(yoke_kernel_codelet(&add, &codelet));
    cr_assert_eq(starpu_task_insert(codelet, YOKE_RANGE(N), STARPU_RW, new_integers(), 0), 0);
    FAILS(yoke_wait(), YOKE_INVALID, "kernel add: it takes 1 values");
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

Test(insert, callbacks_and_tags_keep_their_place_in_a_loop)
{
    starpu_data_handle_t x = new_integers();
    int calls = 0;
    add_times(x, 50);
    INSERT(&churn, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(one), STARPU_CALLBACK_WITH_ARG_NFREE,
           count_call, &calls);
    add_times(x, 49);
    INSERT(&churn, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(one), STARPU_TAG, (starpu_tag_t)7);
    cr_assert_eq(starpu_tag_wait(7), 0);
    cr_assert_eq(first_of(x), 601);
    OK(yoke_wait());
    cr_assert_eq(calls, 1);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_OPTION], 2);
}

static void destroy(void *kernel)
{
    yoke_kernel_destroy(kernel);
}

Test(insert, many_kernels_may_live_at_once_and_be_destroyed_by_callbacks)
{
    only_on("cpu");
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}), 0);
    starpu_data_handle_t x = new_integers();
    for (int i = 0; i < 150; i++) {
        struct yoke_kernel *kernel;
        OK(yoke_kernel_create("YOKE_KERNEL(test, YOKE_INOUT(int, x)) { x[0] += TERM; }", "test",
                              (const char *[]){i % 3 ? "TERM=1" : "TERM=100", nullptr}, &kernel));
        INSERT(kernel, YOKE_RANGE(1), STARPU_RW, x, STARPU_CALLBACK_WITH_ARG_NFREE, destroy,
               kernel);
    }
    cr_assert_eq(first_of(x), 5100);
}

Test(insert, priorities_and_arrays_of_data_still_batch)
{
    starpu_data_handle_t data[] = {new_integers(), new_integers(), new_integers()};
    hold(data[0]);
    add_times(data[0], 2);
    for (int i = 0; i < 100; i++)
        INSERT(&blend, YOKE_RANGE(N), STARPU_DATA_ARRAY, data, 3, STARPU_PRIORITY, 1);
    starpu_data_release(data[0]);
    cr_assert_eq(first_of(data[2]), 10);
    cr_assert_leq(yoke_stats_read().tasks, 4);
}

Test(insert, commuting_updates_all_arrive)
{
    starpu_data_handle_t x = new_integers();
    add_times(x, 10);
    for (unsigned term = 1; term <= 20; term++)
        INSERT(&add, YOKE_RANGE(N), STARPU_RW | STARPU_COMMUTE, x, YOKE_ARG(term));
    cr_assert_eq(first_of(x), 220);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_MODE], 20);
}

Test(insert, scratch_memory_serves_a_kernel)
{
    struct yoke_kernel *kernel =
        kernel_from("YOKE_KERNEL(test, YOKE_INOUT(unsigned, work), YOKE_INOUT(unsigned, x)) {"
                    "    YOKE_FOR(i) { work[i] = x[i] + i; x[i] = 2 * work[i]; } }");
    starpu_data_handle_t x = new_integers(), work;
    starpu_vector_data_register(&work, -1, 0, N, sizeof(unsigned));
    for (int i = 0; i < 2; i++)
        INSERT(kernel, YOKE_RANGE(N), STARPU_SCRATCH, work, STARPU_RW, x);
    cr_assert_eq(((const unsigned *)contents(x))[10], 60);
    starpu_data_unregister(work);
}

static void merge_on_cpu(void *buffers[], void *unused)
{
    (void)unused;
    for (int i = 0; i < N; i++)
        ((unsigned *)STARPU_VECTOR_GET_PTR(buffers[0]))[i] +=
            ((unsigned *)STARPU_VECTOR_GET_PTR(buffers[1]))[i];
}

static void clear_on_cpu(void *buffers[], void *unused)
{
    (void)unused;
    memset((void *)STARPU_VECTOR_GET_PTR(buffers[0]), 0, N * sizeof(unsigned));
}

Test(insert, starpu_reductions_take_hand_written_methods)
{
    only_on("cpu");
    static struct starpu_codelet merge = {.cpu_funcs = {merge_on_cpu},
                                          .nbuffers = 2,
                                          .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_R}};
    static struct starpu_codelet clear = {
        .cpu_funcs = {clear_on_cpu}, .nbuffers = 1, .modes = {STARPU_W}};
    starpu_data_handle_t x = new_integers();
    starpu_data_set_reduction_methods(x, &merge, &clear);
    add_times(x, 10);
    for (unsigned term = 1; term <= 20; term++)
        INSERT(&add, YOKE_RANGE(N), STARPU_REDUX, x, YOKE_ARG(term));
    add_times(x, 10);
    cr_assert_eq(first_of(x), 230);
}

Test(insert, starpu_reductions_take_methods_written_once)
{
    starpu_data_handle_t x = new_integers();
    OK(yoke_data_set_reduction(x,
                               kernel_from("YOKE_KERNEL(test, YOKE_INOUT(unsigned, a), "
                                           "YOKE_IN(unsigned, b)) { YOKE_FOR(i) a[i] += b[i]; }")));
    for (int round = 0; round < 2; round++) {
        add_times(x, 10);
        for (unsigned term = 1; term <= 20; term++)
            INSERT(&add, YOKE_RANGE(N), STARPU_REDUX, x, YOKE_ARG(term));
    }
    cr_assert_eq(((const unsigned *)contents(x))[N - 1], 440);
    FAILS(yoke_data_set_reduction(x, &add), YOKE_INVALID, "no values");
}
