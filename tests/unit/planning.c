/* Loops in a sequence, batch sizes, launch grids, and the order of ready tasks. */

#include "batching/model.h"
#include "batching/sequence.h"
#include "kernels/geometry.h"
#include "policies/heap.h"

#include <criterion/criterion.h>
#include <math.h>

static struct yoke_loop loop_in(const char *calls, uint32_t start)
{
    struct yoke_sequence sequence = {0};
    for (int step = 0; calls[step]; step++)
        cr_assert(yoke_sequence_append(&sequence, nullptr, (const uint8_t *)&calls[step], 1, &step,
                                       sizeof step, true));
    for (uint32_t step = 0; step < sequence.length; step++)
        cr_assert(*(const uint32_t *)yoke_sequence_frame(&sequence, step) == step &&
                  *yoke_sequence_call(&sequence, step)->slots == (uint8_t)calls[step]);
    const struct yoke_loop loop = yoke_sequence_find_loop(&sequence, start);
    yoke_sequence_free(&sequence);
    return loop;
}

Test(planning, the_period_that_reaches_furthest_is_found)
{
    static const struct {
        const char *calls;
        uint32_t start;
        struct yoke_loop loop;
    } cases[] = {{"a", 0, {1, 1}},
                 {"abc", 0, {1, 1}},
                 {"aaaab", 0, {1, 4}},
                 {"xababa", 1, {2, 5}},
                 {"xababa", 0, {1, 1}},
                 {"aaabaaabaa", 0, {4, 10}},
                 {"ababcababcab", 0, {5, 12}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct yoke_loop loop = loop_in(cases[i].calls, cases[i].start);
        cr_assert(loop.period == cases[i].loop.period && loop.length == cases[i].loop.length, "%s",
                  cases[i].calls);
    }
}

static const struct yoke_batch_model model = {.node_seconds = 3e-6, .replay_seconds = 1.5e-6};

static double overhead(uint32_t size, uint32_t launches)
{
    return size * model.node_seconds + (double)launches / size * model.replay_seconds;
}

Test(planning, the_batch_size_is_near_the_models_least)
{
    for (uint32_t launches = 500; launches < 1000000; launches = launches * 3 / 2)
        for (uint32_t period = 1; period <= 3; period++) {
            double least = INFINITY;
            for (uint32_t size = period; size <= launches; size += period)
                least = fmin(least, overhead(size, launches));
            const uint32_t size = yoke_batch_size(model, 0, launches, period, launches);
            cr_assert(size % period == 0 && overhead(size, launches) < 1.07 * least, "%u",
                      launches);
        }
}

Test(planning, a_fixed_batch_size_spans_whole_periods)
{
    cr_assert_eq(yoke_batch_size(model, 50, 1000, 3, 1000), 51);
    cr_assert_eq(yoke_batch_size(model, 1, 1000, 2, 1000), 0);
    cr_assert_eq(yoke_batch_size(model, 0, 1000, 2, 3), 0);
}

Test(planning, a_grid_stays_within_the_devices_limits)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        const struct yoke_simt_limits limits = {64 << trial % 5, 2112, 528, false};
        unsigned extents[3];
        for (int axis = 0; axis < 3; axis++)
            extents[axis] = (unsigned)rand_r(&seed) >> (axis ? 12 : 1) >> rand_r(&seed) % 28;
        const struct yoke_geometry grid =
            yoke_geometry_for(&(struct yoke_layout){0}, extents, &limits);
        cr_assert(grid.lanes[0] * grid.lanes[1] <= (unsigned)limits.lanes);
        cr_assert(yoke_geometry_groups(&grid) > 0);
        cr_assert(grid.large || (grid.groups[1] <= 65535 && grid.groups[2] <= 65535));
        cr_assert(grid.groups[0] * grid.lanes[0] * (grid.large ? 4 : 1) >= extents[0] &&
                  grid.groups[1] * grid.lanes[1] >= extents[1] && grid.groups[2] >= extents[2]);
    }
}

Test(planning, tasks_come_by_priority_and_then_by_age)
{
    static struct starpu_task tasks[500];
    struct yoke_heap heap = {0};
    unsigned seed = 1;
    for (uint64_t i = 0; i < 500; i++) {
        tasks[i].priority = rand_r(&seed) % 9 - 4;
        cr_assert(yoke_heap_push(&heap,
                                 (struct yoke_ticket){&tasks[i], tasks[i].priority, .arrival = i}));
    }
    for (int priority = 4; priority >= -4; priority--)
        for (int i = 0; i < 500; i++)
            if (tasks[i].priority == priority)
                cr_assert_eq(yoke_heap_pop(&heap), &tasks[i]);
    cr_assert_eq(heap.count, 0);
    free(heap.tickets);
}
