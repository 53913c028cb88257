/* Recorded rounds do what inserting them again and again does. */

#include "support/integers.h"

#include <limits.h>
#include <stdlib.h>

TestSuite(recordings, .fini = stop);

enum { LONG = 40000 };

/* The same seed gives the same launches, among `count` vectors. From 100 up they have priorities.
 */
static void insert_round(starpu_data_handle_t *vectors, int count, int launches,
                         unsigned short seed)
{
    unsigned short state[3] = {seed};
    for (unsigned launch = 0; launch < (unsigned)launches; launch++) {
        const int first = (int)(nrand48(state) % count);
        starpu_data_handle_t a = vectors[first],
                             b = vectors[(first + 1 + nrand48(state) % (count - 1)) % count];
        /* Launches of unlike lengths overtake each other if an edge is missing. */
        const unsigned length = nrand48(state) % 2 ? N : LONG;
        const int place = (int)launch % N,
                  priority = seed < 100 ? 0 : (int)(nrand48(state) % 5) - 2;
        switch (nrand48(state) % 4) {
        case 0:
            INSERT(&churn, YOKE_RANGE(length), STARPU_RW, a, YOKE_ARG(launch), STARPU_PRIORITY,
                   priority);
            break;
        case 1:
            INSERT(&mirror, YOKE_RANGE(length), STARPU_R, a, STARPU_RW, b, YOKE_ARG(length),
                   STARPU_PRIORITY, priority);
            break;
        case 2:
            INSERT(&total_up, YOKE_RANGE(length), STARPU_R, a, STARPU_RW, b, YOKE_ARG(place),
                   STARPU_PRIORITY, priority);
            break;
        default:
            INSERT(&absorb, YOKE_RANGE(length), STARPU_R, a, STARPU_RW, b, STARPU_PRIORITY,
                   priority);
        }
    }
}

/* Returns the tasks that the replay took. */
static uint64_t compare(int count, int launches, int rounds, unsigned short seed)
{
    starpu_data_handle_t vectors[2][70] = {0};
    for (int i = 0; i < 2 * count; i++)
        vectors[i % 2][i / 2] = new_vector(LONG, sizeof(unsigned));
    for (int round = 0; round < rounds; round++)
        insert_round(vectors[0], count, launches, seed);
    OK(yoke_wait());

    const struct yoke_stats before = yoke_stats_read();
    struct yoke_recording *recording;
    OK(yoke_record_begin(seed % 4 ? YOKE_BRANCHED : YOKE_SINGLE_FILE));
    insert_round(vectors[1], count, launches, seed);
    OK(yoke_record_end(&recording));
    OK(yoke_replay(recording, 0, nullptr));
    OK(yoke_replay(recording, rounds, nullptr));
    yoke_recording_destroy(recording);
    for (int i = 0; i < count; i++)
        cr_assert_arr_eq(contents(vectors[1][i]), contents(vectors[0][i]), LONG * sizeof(unsigned),
                         "seed %d", seed);
    const struct yoke_stats after = yoke_stats_read();
    cr_assert_eq(after.kernels - before.kernels, (uint64_t)(rounds * launches));
    return after.tasks - before.tasks;
}

Test(recordings, a_replay_is_one_task)
{
    start();
    for (unsigned short seed = 0; seed < 12; seed++)
        cr_assert_eq(compare(2 + seed, 1 + 3 * seed, 40, seed), 1);
    cr_assert_eq(compare(5, 9, 500, 99), 1);
    cr_assert(!backend_is("cuda") || yoke_stats_read().graph_hits);
}

Test(recordings, a_task_graph_is_one_task_and_builds_no_graph)
{
    start();
    for (unsigned short seed = 101; seed < 104; seed++)
        cr_assert_eq(compare(7 * (seed - 100), 300, 1, seed), 1);
    cr_assert_eq(yoke_stats_read().graph_builds, 0);
    cr_assert_eq(compare(6, 20, 3, 105), 1);
}

Test(recordings, a_round_too_large_for_one_task_is_inserted)
{
    start();
    compare(70, 400, 2, 1);
    compare(4, 600, 2, 2);
}

Test(recordings, a_stock_policy_runs_a_task_for_each_launch)
{
    start_with((struct yoke_options){.scheduler = "lws"});
    cr_assert_eq(compare(5, 12, 10, 1), 120);
}

Test(recordings, a_flag_ends_a_replay)
{
    for (int stock = 0; stock < 2; stock++) {
        start_with((struct yoke_options){.scheduler = stock ? "lws" : "yoke"});
        starpu_data_handle_t flag = new_vector(2, sizeof(int));
        const int last = 1000;
        struct yoke_recording *round;
        OK(yoke_record_begin(YOKE_BRANCHED));
        INSERT(&count_round, YOKE_RANGE(1), STARPU_RW, flag, YOKE_ARG(last));
        OK(yoke_record_end(&round));
        OK(yoke_replay(round, 300, flag));
        cr_assert_arr_eq(contents(flag), ((int[]){0, 300}), 2 * sizeof(int));
        OK(yoke_replay(round, LONG_MAX, flag));
        cr_assert_arr_eq(contents(flag), ((int[]){1, last}), 2 * sizeof(int));
        cr_assert_lt(yoke_stats_read().kernels, 1300);
        yoke_recording_destroy(round);
        stop();
    }
}

Test(recordings, data_that_a_round_writes_first_needs_no_contents)
{
    start();
    starpu_data_handle_t x = new_integers(), scratch;
    starpu_vector_data_register(&scratch, -1, 0, N, sizeof(unsigned));
    struct yoke_recording *round;
    OK(yoke_record_begin(YOKE_BRANCHED));
    bounce(x, scratch, 1);
    OK(yoke_record_end(&round));
    cr_assert_eq(first_of(x), 0);
    OK(yoke_replay(round, 50, nullptr));
    cr_assert_eq(first_of(x), 100);
    yoke_recording_destroy(round);
    starpu_data_unregister(scratch);
}

Test(recordings, mistakes_are_named)
{
    start();
    starpu_data_handle_t x = new_integers();
    struct yoke_recording *empty, *second;
    const unsigned term = 1;
    FAILS(yoke_record_end(&empty), YOKE_INVALID, "not recording");
    OK(yoke_record_begin(YOKE_BRANCHED));
    FAILS(yoke_record_begin(YOKE_BRANCHED), YOKE_INVALID, "already");
    FAILS(yoke_task_insert(&add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(term), STARPU_NAME, "a", 0),
          YOKE_INVALID, "cannot be recorded");
    OK(yoke_record_end(&empty));
    OK(yoke_replay(empty, 5, nullptr));
    FAILS(yoke_replay(empty, -1, nullptr), YOKE_INVALID, "0 rounds or more");
    FAILS(yoke_replay(empty, 1, new_vector(1, 1)), YOKE_INVALID, "begin with an int");
    OK(yoke_record_begin(YOKE_BRANCHED));
    FAILS(yoke_replay(empty, 1, nullptr), YOKE_INVALID, "cannot be recorded");
    OK(yoke_record_end(&second));
    yoke_recording_destroy(empty);
    yoke_recording_destroy(second);
    cr_assert_eq(yoke_stats_read().kernels, 0);
}
