/* The rules of docs/batching.md, against StarPU itself. A broken one hangs, aborts or miscounts. */

#include "support/integers.h"

#include <pthread.h>

TestSuite(rules, .init = start, .fini = stop);

Test(rules, a_blocked_kernel_does_not_block_those_before_it)
{
    starpu_data_handle_t x = new_integers(), a = new_integers(), b = new_integers(),
                         c = new_integers();
    for (int round = 0; round < 20; round++) {
        hold(x);
        bounce(a, b, 20);
        for (int i = 0; i < 3; i++)
            INSERT(&blend, YOKE_RANGE(N), STARPU_R, x, STARPU_R, b, STARPU_W, c);
        hold(a);
        starpu_data_release(a);
        starpu_data_release(x);
    }
    cr_assert_eq(first_of(c), 799);
}

Test(rules, a_task_that_waits_for_a_tag_is_a_gate)
{
    starpu_data_handle_t x = new_integers(), a = new_integers(), b = new_integers(),
                         c = new_integers();
    starpu_tag_declare_deps(1, 1, (starpu_tag_t)2);
    cr_assert_eq(starpu_task_insert(&plain_absorb, STARPU_R, c, STARPU_RW, x, STARPU_TAG,
                                    (starpu_tag_t)1, 0),
                 0);
    bounce(a, b, 20);
    for (int i = 0; i < 3; i++)
        INSERT(&blend, YOKE_RANGE(N), STARPU_R, x, STARPU_R, b, STARPU_W, c);
    hold(a);
    starpu_data_release(a);
    starpu_tag_notify_from_apps(2);
    cr_assert_eq(first_of(c), 39);
}

Test(rules, an_idle_handle_is_not_taken_on)
{
    starpu_data_handle_t x = new_integers();
    for (int round = 0; round < 20; round++) {
        starpu_data_handle_t idle;
        starpu_vector_data_register(&idle, -1, 0, N, sizeof(unsigned));
        for (int i = 0; i < 10; i++) {
            bounce(x, idle, 1);
            add_times(x, 1);
        }
        OK(yoke_wait());
        hold(idle);
        add_times(x, 10);
        cr_assert_eq(first_of(x), 50U * (unsigned)round + 40);
        starpu_data_release(idle);
        starpu_data_unregister(idle);
        add_times(x, 10);
    }
}

Test(rules, modes_are_exact)
{
    starpu_data_handle_t a = new_integers(), x = new_integers(), fresh, snapshot;
    starpu_vector_data_register(&fresh, -1, 0, N, sizeof(unsigned));
    for (int round = 0; round < 10; round++) {
        bounce(a, fresh, 10);
        starpu_data_invalidate_submit(fresh);
    }
    cr_assert_eq(starpu_data_dup_ro(&snapshot, a, 1), 0);
    cr_assert_eq(starpu_data_acquire(a, STARPU_R), 0);
    for (int round = 0; round < 10; round++) {
        INSERT(&blend, YOKE_RANGE(N), STARPU_R, a, STARPU_R, snapshot, STARPU_W, x);
        add_times(x, 1);
    }
    cr_assert_eq(first_of(x), 6 * 200 + 1);
    starpu_data_release(a);
    starpu_data_unregister(snapshot);
    starpu_data_unregister(fresh);
}

Test(rules, planned_partitions_switch_and_still_batch)
{
    starpu_data_handle_t whole = new_integers(), halves[2];
    struct starpu_data_filter filter = {.filter_func = starpu_vector_filter_block, .nchildren = 2};
    starpu_data_partition_plan(whole, &filter, halves);
    hold(whole);
    for (int round = 0; round < 3; round++) {
        add_times(whole, 100);
        add_times(halves[0], 200);
        add_times(halves[1], 300);
    }
    starpu_data_release(whole);
    starpu_data_partition_clean(whole, 2, halves);
    const unsigned *x = contents(whole);
    cr_assert(x[0] == 900 && x[N - 1] == 1200);
    cr_assert_lt(yoke_stats_read().tasks, 40);
}

Test(rules, a_handle_without_sequential_consistency_is_not_grouped)
{
    starpu_data_handle_t x = new_integers();
    starpu_data_set_sequential_consistency_flag(x, 0);
    add_times(x, 50);
    OK(yoke_wait());
    cr_assert_eq(first_of(x), 50);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_CONSISTENCY], 50);
}

Test(rules, nothing_is_grouped_while_another_context_exists)
{
    starpu_data_handle_t x = new_integers(), zeros = new_integers();
    int worker = starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
    const unsigned other =
        starpu_sched_ctx_create(&worker, 1, "other", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
    add_times(x, 50);
    cr_assert_eq(starpu_task_insert(&plain_absorb, STARPU_R, zeros, STARPU_RW, x, STARPU_SCHED_CTX,
                                    other, 0),
                 0);
    add_times(x, 50);
    cr_assert_eq(first_of(x), 400);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_CONTEXT], 100);
    OK(yoke_wait());
    starpu_sched_ctx_delete(other);
}

Test(limited_rules, nothing_is_grouped_under_a_task_limit, .fini = stop)
{
    setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "4", 1);
    setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "2", 1);
    start();
    starpu_data_handle_t x = new_integers();
    add_times(x, 50);
    cr_assert_eq(first_of(x), 50);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_TASK_LIMIT], 50);
}

static void *add_and_look(void *x)
{
    const unsigned one = 1;
    for (int i = 1; i <= 5000; i++) {
        if (yoke_task_insert(&add, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(one), 0))
            break;
        if (i % 500 == 0 && starpu_data_acquire(x, STARPU_R) == 0)
            starpu_data_release(x);
    }
    return nullptr;
}

Test(rules, threads_may_share_a_handle)
{
    starpu_data_handle_t x = new_integers();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], nullptr, add_and_look, x), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], nullptr);
    cr_assert_eq(first_of(x), 20000);
}
