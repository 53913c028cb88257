/* Loops become groups, and stay right. */

#include "support/integers.h"

#include <sys/resource.h>

TestSuite(batching, .init = start, .fini = stop);

Test(batching, a_loop_takes_a_few_tasks)
{
    starpu_data_handle_t a = new_integers(), b = new_integers();
    hold(a);
    bounce(a, b, 1000);
    starpu_data_release(a);
    cr_assert_eq(first_of(a), 2000);
    const struct yoke_stats stats = yoke_stats_read();
    cr_assert_eq(stats.kernels, 2000);
    cr_assert_leq(stats.tasks, 4);
    if (backend_is("cuda"))
        cr_assert(stats.graph_kernels > 1950 && stats.graph_hits > stats.graph_builds);
}

Test(batching, interleaved_chains_each_have_their_group)
{
    starpu_data_handle_t chains[4][2];
    for (int i = 0; i < 4; i++) {
        hold(chains[i][0] = new_integers());
        chains[i][1] = new_integers();
    }
    for (int step = 0; step < 4 * 500; step++)
        bounce(chains[step % 4][0], chains[step % 4][1], 1);
    /* The last chain ends while the others cannot start. */
    for (int i = 3; i >= 0; i--) {
        starpu_data_release(chains[i][0]);
        cr_assert_eq(first_of(chains[i][0]), 1000);
    }
    cr_assert_leq(yoke_stats_read().tasks, 16);
}

Test(batching, each_step_sees_its_own_value_and_range)
{
    starpu_data_handle_t x = new_integers();
    unsigned expected[N] = {0};
    for (int round = 0; round < 3; round++) {
        hold(x);
        for (unsigned step = 0; step < 2000; step++) {
            unsigned term = step * step + (unsigned)round;
            const unsigned first = step / 16, end = N - step % 7;
            INSERT(&churn, YOKE_BOUNDS(first, end), STARPU_RW, x, YOKE_ARG(term));
            for (unsigned i = first; i < end; i++)
                expected[i] = 3 * expected[i] + term;
            memset(&term, 0xAB, sizeof term);
        }
        starpu_data_release(x);
        cr_assert_arr_eq(contents(x), expected, sizeof expected);
    }
    const struct yoke_stats stats = yoke_stats_read();
    if (backend_is("cuda"))
        cr_assert(stats.graph_kernels > 5900 && stats.graph_builds < stats.graph_hits / 4);
}

Test(batching, a_buffer_may_move_or_be_replaced_between_replays)
{
    starpu_data_handle_t a = new_integers();
    for (unsigned round = 1; round <= 12; round++) {
        starpu_data_handle_t b, squatter;
        starpu_vector_data_register(&b, -1, 0, N, sizeof(unsigned));
        starpu_vector_data_register(&squatter, -1, 0, N, sizeof(unsigned));
        if (round % 2)
            INSERT(&fill, YOKE_RANGE(N), STARPU_W, squatter, YOKE_ARG(round));
        bounce(a, b, 100);
        cr_assert_eq(first_of(a), 200 * round);
        for (unsigned node = 1; round % 3 == 0 && node < starpu_memory_nodes_get_count(); node++)
            starpu_data_evict_from_node(a, node);
        starpu_data_unregister(b);
        starpu_data_unregister(squatter);
    }
}

Test(batching, a_plain_task_inside_a_loop_runs_once_and_in_order)
{
    starpu_data_handle_t x = new_integers(), zeros = new_integers();
    hold(x);
    add_times(x, 100);
    cr_assert_eq(starpu_task_insert(&plain_absorb, STARPU_R, zeros, STARPU_RW, x, 0), 0);
    add_times(x, 100);
    starpu_data_release(x);
    cr_assert_eq(first_of(x), 800);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_OTHER_TASK], 1);
}

Test(batching, readers_of_one_buffer_stay_apart)
{
    starpu_data_handle_t input = new_integers(), blocked = new_integers(), free = new_integers();
    add_times(input, 1);
    hold(blocked);
    for (int step = 0; step < 2; step++) {
        INSERT(&absorb, YOKE_RANGE(N), STARPU_R, input, STARPU_RW, blocked);
        INSERT(&absorb, YOKE_RANGE(N), STARPU_R, input, STARPU_RW, free);
    }
    cr_assert_eq(first_of(free), 8);
    cr_assert_eq(first_of(input), 1);
    starpu_data_release(blocked);
    cr_assert_eq(first_of(blocked), 8);
}

static long peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/* AddressSanitizer holds on to freed memory, and is slow. */
#ifdef __SANITIZE_ADDRESS__
enum { SHORTENING = 50, MOST_GROWTH = 1024 };
#else
enum { SHORTENING = 1, MOST_GROWTH = 160 };
#endif

Test(batching, short_lived_data_takes_bounded_memory)
{
    starpu_data_handle_t x = new_integers();
    unsigned expected = 0;
    long before = 0;
    yoke_status status = YOKE_OK;
    for (unsigned round = 0; round < 100000 / SHORTENING && !status; round++) {
        starpu_data_handle_t temporary;
        starpu_vector_data_register(&temporary, -1, 0, N, sizeof(unsigned));
        status = yoke_task_insert(&fill, YOKE_RANGE(N), STARPU_W, temporary, YOKE_ARG(round), 0);
        if (!status)
            status = yoke_task_insert(&absorb, YOKE_RANGE(N), STARPU_R, temporary, STARPU_RW, x, 0);
        starpu_data_unregister_submit(temporary);
        expected = 7 * expected + round;
        if (!round && !yoke_wait())
            before = peak_mebibytes();
    }
    OK(status);
    cr_assert_eq(first_of(x), expected);
    cr_assert_lt(peak_mebibytes() - before, MOST_GROWTH);
}

Test(batching, running_far_ahead_takes_bounded_memory)
{
    const char *asked = getenv("YOKE_TEST_STEPS");
    const int steps = asked               ? atoi(asked)
                      : backend_is("cpu") ? 20000000 / SHORTENING
                                          : (backend_is("cuda") ? 4000000 : 300000) / SHORTENING;
    starpu_data_handle_t x = new_integers();
    add_times(x, 1);
    OK(yoke_wait());
    const long before = peak_mebibytes();
    yoke_status status = YOKE_OK;
    unsigned expected = 1;
    for (int step = 0; step < steps && !status; expected += (unsigned)step++)
        status = yoke_task_insert(&add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(step), 0);
    OK(status);
    cr_assert_eq(first_of(x), expected);
    cr_assert_lt(peak_mebibytes() - before, MOST_GROWTH);
}
