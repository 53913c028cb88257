/* Batched factors and solves, against LAPACK's. */

#include "apps/data.h"
#include "batch_sample.h"
#include "formats/matrix_market.h"

#include <math.h>

TestSuite(cholesky_batch, .fini = stop);

/* For batches that are too slow to try in every way. */
static const int some_ways[] = {PLANNED, FLOATS | UPPER | PLANNED | POINTERS, UPPER, POINTERS,
                                FLOATS};

static void try_orders(int way, int count, const int *orders, int columns)
{
    struct sample sample = sample_create(way, count, orders, columns, nullptr);
    factor_and_solve(&sample);
}

BATCH_TEST(cholesky_batch, every_small_order_in_every_way)
{
    int orders[200];
    for (int i = 0; i < COUNT_OF(orders); i++)
        orders[i] = i * 29 % (i < 67 ? 67 : 33);
    for (int way = 0; way < WAYS; way++) {
        try_orders(way, COUNT_OF(orders), orders, 1 + way % 5);
        try_orders(way, COUNT_OF(orders) - 67, orders + 67, 1 + way % 3 * 8);
    }
}

BATCH_TEST(cholesky_batch, orders_around_the_edges_of_blocks)
{
    /* Beyond the middle, each way takes its turn with an order. */
    enum { MIDDLE = 168, LAST = 577 };
    for (int turn = 0; turn < COUNT_OF(some_ways); turn++) {
        int orders[100] = {turn % 2 ? 600 : 599}, count = 1;
        for (int order = 63, seen = 0; order <= LAST; order++)
            if ((order + 1) % (order <= MIDDLE ? 8 : 32) <= 2 &&
                (order <= MIDDLE || seen++ % COUNT_OF(some_ways) == turn))
                orders[count++] = order;
        try_orders(some_ways[turn], count, orders, turn == 2 ? 17 : 1 + turn);
    }
}

BATCH_TEST(cholesky_batch, a_lone_member_in_memory_of_its_own_size)
{
    const int orders[] = {0, 1, 2, 7, 17, 31, 32, 33, 45, 131};
    for (int i = 0; i < COUNT_OF(orders); i++)
        for (int way = 0; way < POINTERS; way++)
            try_orders(way, 1, &orders[i], 1);
}

BATCH_TEST(cholesky_batch, huge_members_among_small_ones)
{
    try_orders(PLANNED, 4, (int[]){5, 1153, 40, 1025}, 2);
    try_orders(FLOATS | UPPER, 2, (int[]){1031, 3}, 9);
}

BATCH_TEST(cholesky_batch, counts_around_two_to_the_sixteenth)
{
    static int orders[65537];
    for (int i = 0; i < COUNT_OF(orders); i++)
        orders[i] = i % 9973 == 7 ? 35 : 1 + i % 3 - (i % 11 == 0);
    for (int count = 65535; count <= 65536; count++) {
        struct sample sample =
            sample_create(count % 2 ? PLANNED : UPPER, count, orders, 0, nullptr);
        sample_factor(&sample);
        expect_factors(&sample);
        sample_free(&sample);
    }
    try_orders(FLOATS | POINTERS, 65537, orders, 1);
    for (int way = 0; way < WAYS; way++)
        try_orders(way, 0, orders, 1);
}

BATCH_TEST(cholesky_batch, a_bad_member_is_named_and_the_rest_stay_right)
{
    const int sizes[] = {1, 2, 13, 32, 50, 97, 200};
    const double poisons[] = {-1, NAN, INFINITY, -INFINITY, 1e6};
    int orders[COUNT_OF(sizes) * 4 * COUNT_OF(poisons)];
    for (int i = 0; i < COUNT_OF(orders); i++)
        orders[i] = sizes[i % COUNT_OF(sizes)];
    for (int turn = 0; turn < COUNT_OF(some_ways); turn++) {
        struct sample sample = sample_create(some_ways[turn], COUNT_OF(orders), orders, 2, nullptr);
        int rows[COUNT_OF(orders)];
        for (int i = 0; i < COUNT_OF(orders); i += 2) {
            const double poison = poisons[i / 2 % COUNT_OF(poisons)];
            const int row = rows[i] = orders[i] - 1 - i * (turn + 1) % orders[i];
            const bool on_diagonal = !row || poison == -1 || (poison != 1e6 && i % 4);
            sample_set(&sample, i, row, on_diagonal ? row : i % row,
                       on_diagonal && poison == 1e6 ? 0 : poison);
        }
        sample_factor(&sample);
        expect_factors(&sample);
        for (int i = 0; i < COUNT_OF(orders); i++)
            cr_assert_eq(sample.faults[i] = sample.info[i], i % 2 ? 0 : rows[i] + 1, "member %d",
                         i);
        sample_solve(&sample);
        expect_solutions(&sample);
        sample_free(&sample);
    }
}

BATCH_TEST(cholesky_batch, a_huge_member_fails_where_it_should)
{
    for (int way = 0; way <= UPPER; way += UPPER) {
        struct sample sample = sample_create(way, 1, (int[]){1030}, 1, nullptr);
        sample_set(&sample, 0, 700, 5, NAN);
        factor_and_solve(&sample);
    }
}

BATCH_TEST(cholesky_batch, a_square_of_ones_fails_at_its_second_minor)
{
    for (int way = 0; way < WAYS; way++) {
        struct sample sample = sample_create(way, 1, (int[]){2}, 1, nullptr);
        for (int i = 0; i < 3; i++)
            sample_set(&sample, 0, i > 0, i > 1, 1);
        sample_factor(&sample);
        cr_assert(sample.info[0] == 2 && sample_entry(&sample, 0, 0, 0) == 1);
        sample_free(&sample);
    }
}

BATCH_TEST(cholesky_batch, subnormal_and_huge_scales)
{
    const int orders[] = {1, 1, 9, 9, 32, 32, 70, 70, 150, 150};
    for (int way = 0; way < PLANNED; way++) {
        struct sample sample = sample_create(way, COUNT_OF(orders), orders, 1, nullptr);
        const int exponents[2][2] = {{-1036, 1017}, {-134, 121}};
        for (int member = 0; member < COUNT_OF(orders); member++)
            for (int j = 0; j < orders[member]; j++)
                for (int i = j; i < orders[member]; i++)
                    sample_set(&sample, member, i, j,
                               ldexp(sample_entry(&sample, member, i, j),
                                     exponents[way & FLOATS][member % 2]));
        sample_factor(&sample);
        expect_factors(&sample);
        for (int member = 0; member < COUNT_OF(orders); member++)
            cr_assert_eq(sample.info[member], 0);
        sample_free(&sample);
    }
}

static void expect_lapacks_accuracy(const struct sample *sample, int member)
{
    const double own = factor_residual(sample, member, false);
    const double lapacks = factor_residual(sample, member, true);
    cr_assert(own <= 10 * lapacks, "way %d, order %d: %g, and LAPACK's %g", sample->way,
              sample->orders[member], own, lapacks);
}

/* Hilbert's matrices, shifted just enough to factor, with rows of very different scales. */
BATCH_TEST(cholesky_batch, ill_conditioned_members_are_as_accurate_as_lapacks)
{
    const int orders[] = {12, 32, 57, 128, 210};
    for (int way = 0; way < PLANNED; way++) {
        struct sample sample = sample_create(way, COUNT_OF(orders), orders, 1, nullptr);
        const double shift = way & FLOATS ? 1e-5 : 1e-13;
        for (int member = 0; member < COUNT_OF(orders); member++)
            for (int j = 0; j < orders[member]; j++)
                for (int i = j; i < orders[member]; i++)
                    sample_set(&sample, member, i, j,
                               ldexp(1.0 / (i + j + 1) + (i == j) * shift, i % 7 * 3 + j % 7 * 3));
        sample_factor(&sample);
        for (int member = 0; member < COUNT_OF(orders); member++)
            expect_lapacks_accuracy(&sample, member);
        sample_free(&sample);
    }
}

static void factor_public_matrices(void)
{
    static const struct {
        const char *name;
        int info;
        double log_determinant;
    } files[] = {{"bcsstk01", 0, 818.9775299443},
                 {"e05r0000", 9, 0},
                 {"494_bus", 0, 1628.406032607},
                 {"zenios", 1, 0}};
    struct dense_matrix matrices[COUNT_OF(files)];
    int orders[COUNT_OF(files)];
    for (int i = 0; i < COUNT_OF(files); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/matrices/%s.mtx", scratch_folder(), files[i].name);
        matrices[i] = market_read_dense(path);
        orders[i] = matrices[i].rows;
    }
    struct sample sample = sample_create(PLANNED, COUNT_OF(files), orders, 1, nullptr);
    for (int member = 0; member < COUNT_OF(files); member++) {
        for (int j = 0; j < orders[member]; j++)
            for (int i = j; i < orders[member]; i++)
                sample_set(&sample, member, i, j, matrices[member].values[j * orders[member] + i]);
        free(matrices[member].values);
    }
    sample_factor(&sample);
    for (int member = 0; member < COUNT_OF(files); member++) {
        cr_assert_eq(sample.info[member], files[member].info, "%s", files[member].name);
        if (files[member].info)
            continue;
        double sum = 0;
        for (int i = 0; i < orders[member]; i++)
            sum += 2 * log(sample_entry(&sample, member, i, i));
        cr_assert_float_eq(sum, files[member].log_determinant, 1e-9 * sum);
        expect_lapacks_accuracy(&sample, member);
    }
    sample_free(&sample);
}

Test(cholesky_batch, public_matrices)
{
    need_matrices();
    with_and_without_overrides(factor_public_matrices);
}
