/* Team kernels, and the reductions on top of them. */

#include "support/fixture.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

enum { ITEMS = 105 * 48 * 500 };

static int items[ITEMS];

static void start_with_items(void)
{
    unsigned seed = 7;
    for (int i = 0; i < ITEMS; i++)
        items[i] = rand_r(&seed) % 2000001 - 999000;
    start();
}

TestSuite(teams, .init = start_with_items, .fini = stop);

#define RESULT(type, handle) (*(const type *)contents(handle))

Test(teams, local_arrays_private_values_and_barriers)
{
    starpu_data_handle_t x = VECTOR_OF(items);
    for (int i = 0; i < 9; i++)
        INSERT(&reverse_tiles, YOKE_BOUNDS(0, 1, 1, ITEMS / 105), STARPU_RW, x);
    const int *reversed = contents(x);
    int wrong = 0;
    for (int i = 0; i < ITEMS; i++)
        wrong += reversed[i] != items[i < 105 ? i : i / 105 * 105 + 104 - i % 105];
    cr_assert_eq(wrong, 0);
}

Test(teams, lanes_see_each_others_writes_to_a_buffer)
{
    for (int teams = 5; teams <= 5000; teams *= 1000) {
        starpu_data_handle_t out = new_vector(64 * (size_t)teams, sizeof(int));
        INSERT(&pass_through_buffer, YOKE_RANGE(teams), STARPU_R, VECTOR_OF(items), STARPU_RW,
               new_vector((size_t)teams, sizeof(int)), STARPU_W, out);
        const int *seen = contents(out);
        int wrong = 0;
        for (int i = 0; i < 64 * teams; i++)
            wrong += seen[i] != items[i / 64];
        cr_assert_eq(wrong, 0);
    }
}

Test(teams, a_team_kernel_may_reduce)
{
    starpu_data_handle_t total = new_vector(1, sizeof(long)), fullest = new_vector(1, sizeof(int));
    INSERT(&count_by_teams, YOKE_RANGE(ITEMS / 48), STARPU_R, VECTOR_OF(items), STARPU_W, total,
           STARPU_W, fullest);
    long sum = 0;
    int most = 0;
    for (int i = 0, count = 0; i < ITEMS; i++) {
        sum += items[i];
        count = (i % 48 ? count : 0) + (items[i] > 0);
        most = MAX(most, count);
    }
    cr_assert_eq(RESULT(long, total), sum);
    cr_assert_eq(RESULT(int, fullest), most);
}

Test(teams, several_reductions_at_once_with_the_same_bits_each_time)
{
    static const int shapes[][2] = {{0, 3},      {1, 1},       {255, 1},
                                    {3, 100003}, {1301, 1009}, {ITEMS - 1, 1}};
    starpu_data_handle_t x = VECTOR_OF(items), total = new_vector(1, sizeof(long)),
                         least = new_vector(1, sizeof(int));
    starpu_data_handle_t low_byte = new_vector(1, 1), thirds = new_vector(1, sizeof(double));
    for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
        const int width = shapes[shape][0], height = shapes[shape][1];
        long sum = 0;
        int lowest = INT_MAX, highest_byte = 0;
        for (int i = 0; i < width * height; i++) {
            sum += items[i];
            lowest = MIN(lowest, items[i]);
            highest_byte = MAX(highest_byte, items[i] & 0xFF);
        }
        double first = 0;
        for (int length = 1; length < 30; length *= 3) {
            for (int i = 0; i < length; i++)
                INSERT(&summarize, YOKE_RANGE(width, height), STARPU_R, x, YOKE_ARG(width),
                       STARPU_W, total, STARPU_W, least, STARPU_W, low_byte, STARPU_W, thirds);
            cr_assert_eq(RESULT(long, total), sum, "%d x %d", width, height);
            cr_assert_eq(RESULT(int, least), lowest);
            cr_assert_eq(RESULT(unsigned char, low_byte), highest_byte);
            first = length == 1 ? RESULT(double, thirds) : first;
            cr_assert_eq(RESULT(double, thirds), first);
        }
        cr_assert_float_eq(first, (double)sum / 3, 1e-2);
    }
}

Test(teams, the_next_kernel_reads_a_result_on_the_device)
{
    enum { COUNT = 3001, STEPS = 200 };
    float expected[COUNT], peaks[STEPS];
    for (int i = 0; i < COUNT; i++)
        expected[i] = (float)(items[i] % 1000 - 2000);
    starpu_data_handle_t x = VECTOR_OF(expected), history = new_vector(STEPS, sizeof(float));
    for (int step = 0; step < STEPS; step++) {
        INSERT(&record_peak, YOKE_RANGE(COUNT), STARPU_R, x, STARPU_RW, history, YOKE_ARG(step));
        INSERT(&lower_by_peak, YOKE_RANGE(COUNT - step), STARPU_RW, x, STARPU_R, history,
               YOKE_ARG(step));
        peaks[step] = -INFINITY;
        for (int i = 0; i < COUNT; i++)
            peaks[step] = MAX(peaks[step], expected[i]);
        for (int i = 0; i < COUNT - step; i++)
            expected[i] = fabsf(expected[i] - peaks[step]) + 1;
    }
    cr_assert_arr_eq(contents(history), peaks, sizeof peaks);
    cr_assert_arr_eq(contents(x), expected, sizeof expected);
    const int past = STEPS;
    FAILS(yoke_task_insert(&record_peak, YOKE_RANGE(1), STARPU_R, x, STARPU_RW, history,
                           YOKE_ARG(past), 0),
          YOKE_INVALID, "element 200");
}

Test(teams, a_nan_reaches_the_result)
{
    float x[1000] = {[333] = NAN, [334] = 5};
    starpu_data_handle_t peak = new_vector(1, sizeof(float));
    const int step = 0;
    INSERT(&record_peak, YOKE_RANGE(1000), STARPU_R, VECTOR_OF(x), STARPU_RW, peak, YOKE_ARG(step));
    cr_assert(isnan(RESULT(float, peak)));
}

Test(teams, teams_meet_where_the_device_lets_them)
{
    int values[] = {0, 1, 2, 3, 4, 5, 6};
    const int teams = COUNT_OF(values), rounds = 101;
    starpu_data_handle_t ring = VECTOR_OF(values), meeting = new_vector(1, sizeof(unsigned));
    if (!backend_is("cuda")) {
        FAILS(yoke_kernel_prepare(&pass_round), YOKE_NO_DEVICE, "cannot meet");
        return;
    }
    for (int launch = 0; launch < 50; launch++)
        INSERT(&pass_round, YOKE_RANGE(teams), STARPU_RW, ring, STARPU_RW, meeting, YOKE_ARG(teams),
               YOKE_ARG(rounds));
    for (int i = 0; i < teams; i++)
        cr_assert_eq(((const int *)contents(ring))[i], (i + 50 * rounds) % teams);
}

Test(teams, local_arrays_beyond_a_cpus_stack_are_refused)
{
    only_on("cpu");
    struct yoke_kernel *kernel = kernel_from(
        "YOKE_KERNEL(test, YOKE_TEAM(4), YOKE_LOCAL(int, huge, [1 << 27]), YOKE_INOUT(int, x)) {"
        "YOKE_LANES(i) huge[x[i]] = i; YOKE_LANES(i) x[i] = huge[i]; }");
    FAILS(yoke_kernel_prepare(kernel), YOKE_BAD_KERNEL, "its local arrays take");
}
