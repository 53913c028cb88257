/* The tile Cholesky and its solve, against LAPACK. */

#include "apps/data.h"
#include "cholesky/tiles_support.h"
#include "formats/matrix_market.h"

#include <cblas.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>

TestSuite(tiles, .fini = stop);

static void check_shapes(size_t element_size)
{
    /* Order, tile and sides. The last has more tiles than one recording holds. */
    static const int shapes[][3] = {{1, 0, 1},   {2, 1, 3},     {5, 2, 600},  {37, 100, 2},
                                    {301, 0, 1}, {203, 67, 70}, {128, 32, 1}, {167, 13, 15}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        for (enum yoke_triangle triangle = YOKE_LOWER; triangle <= YOKE_UPPER; triangle++)
            check_tiles(shapes[i][0], shapes[i][2], element_size,
                        (struct yoke_cholesky_options){.triangle = triangle, .tile = shapes[i][1]});
}

static void expect_minor(struct dense matrix, int minor)
{
    for (int tile = 0; tile <= 50; tile += 50) {
        const struct dense copy = dense_copy(matrix);
        cr_assert_eq(factor_in_place(copy, (struct yoke_cholesky_options){.tile = tile}).info,
                     minor, "with tiles of %d", tile);
        free(copy.elements);
    }
    free(matrix.elements);
}

static void check_failures(size_t element_size)
{
    /* A second fault further on must not be the one that is named. */
    static const struct {
        int row, column;
        double value;
    } faults[] = {{0, 0, 0},     {49, 49, -1},         {50, 50, -1},       {140, 140, -1},
                  {131, 7, NAN}, {150, 150, INFINITY}, {60, 55, INFINITY}, {170, 170, NAN}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        const struct dense matrix = dense_definite(200, 1, element_size, false);
        dense_set(matrix, faults[i].row, faults[i].column, faults[i].value);
        dense_set(matrix, 199, 199, -1);
        expect_minor(matrix, faults[i].row + 1);
    }
    const struct dense ones = dense_random(2, 2, 0, element_size);
    for (int i = 0; i < 4; i++)
        dense_set(ones, i % 2, i / 2, 1);
    expect_minor(ones, 2);
}

/* Overrides and portable kernels answer to one oracle, and so agree with each other. */
static void check_kernels(bool no_overrides)
{
    start_with((struct yoke_options){.no_overrides = no_overrides});
    for (size_t size = sizeof(float); size <= sizeof(double); size *= 2) {
        check_shapes(size);
        check_failures(size);
    }
}

Test(tiles, with_overrides)
{
    check_kernels(false);
}

Test(tiles, with_portable_kernels)
{
    check_kernels(true);
}

Test(tiles, under_starpus_policies)
{
    static const char *const policies[] = {"lws", "dmdas"};
    for (int i = 0; i < COUNT_OF(policies); i++) {
        start_with((struct yoke_options){.scheduler = policies[i]});
        check_tiles(203, 5, sizeof(double),
                    (struct yoke_cholesky_options){.triangle = (unsigned)i, .tile = 32});
        stop();
    }
}

static struct dense read_matrix(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/matrices/%s.mtx", scratch_folder(), name);
    const struct dense_matrix file = market_read_dense(path);
    return (struct dense){file.rows, file.columns, file.rows, sizeof(double), file.values};
}

/* ‖A - L·Lᵀ‖, in Frobenius's norm over the lower triangle. It spoils the factor's other half. */
static double residual_of(struct dense matrix, struct dense factor)
{
    const int n = matrix.rows;
    const struct dense rest = dense_copy(matrix);
    for (int column = 1; column < n; column++)
        memset((double *)factor.elements + (size_t)column * (size_t)n, 0,
               (size_t)column * sizeof(double));
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, -1, factor.elements, n, 1,
                rest.elements, n);
    double sum = 0;
    for (int column = 0; column < n; column++)
        for (int row = column; row < n; row++)
            sum += pow(dense_get(rest, row, column), 2);
    free(rest.elements);
    return sqrt(sum);
}

Test(tiles, public_matrices)
{
    static const char *const definite[] = {"bcsstk01", "494_bus", "Trefethen_2000", "bcsstk13"};
    need_matrices();
    start();
    for (int i = 0; i < COUNT_OF(definite); i++) {
        const struct dense matrix = read_matrix(definite[i]);
        const struct dense ours = dense_copy(matrix), lapacks = dense_copy(matrix);
        cr_assert_eq(factor_in_place(ours, (struct yoke_cholesky_options){0}).info, 0);
        cr_assert_eq(lapack_factor(lapacks, false), 0);
        double logdet = 0;
        for (int j = 0; j < ours.rows; j++)
            logdet += 2 * log(dense_get(ours, j, j));
        const double expected = strtod(
            shell("grep -P '/%s.mtx\\tlogdet' EXPECTED.tsv | cut -f3", definite[i]).out, nullptr);
        cr_assert_float_eq(logdet, expected, 1e-9 * expected, "%s", definite[i]);
        cr_assert_leq(residual_of(matrix, ours), 10 * residual_of(matrix, lapacks), "%s",
                      definite[i]);
        free(matrix.elements), free(ours.elements), free(lapacks.elements);
    }
    expect_minor(read_matrix("e05r0000"), 9);
    /* Its first pivot fails, and a corner is enough to show it. */
    struct dense zenios = read_matrix("zenios");
    zenios.rows = zenios.columns = 300;
    expect_minor(zenios, 1);
}

static int count_threads(void)
{
    glob_t threads;
    cr_assert_eq(glob("/proc/self/task/*", 0, nullptr, &threads), 0);
    const int count = (int)threads.gl_pathc;
    globfree(&threads);
    return count;
}

Test(tiles, the_programs_blas_threads_stay_as_they_were)
{
    only_on("cpu");
    openblas_set_num_threads(3);
    start();
    const int threads = count_threads();
    check_tiles(600, 1, sizeof(double), (struct yoke_cholesky_options){0});
    cr_assert_eq(count_threads(), threads);
    cr_assert_eq(openblas_get_num_threads(), 3);
}

/* The count seen most often in a command that has loaded OpenBLAS, which it does not link. */
static long usual_threads(const char *setting)
{
    const struct outcome outcome =
        shell("unset OPENBLAS_NUM_THREADS OMP_NUM_THREADS GOTO_NUM_THREADS; "
              "%s STARPU_NCPU=2 yoke cholesky --backend cpu --size 3000 >/dev/null & "
              "while grep -q '^State:.[^Z]' /proc/$!/status; do "
              "grep -q libopenblas /proc/$!/maps && grep ^Threads /proc/$!/status; sleep 0.01; "
              "done 2>/dev/null | cut -f2 | sort -n | uniq -c | sort -rn | awk '{ print $2 }'",
              setting);
    return strtol(outcome.out, nullptr, 10);
}

/* It has its own thread and two workers', and a GPU's driver may add some. */
Test(tiles, loading_blas_starts_no_threads)
{
    only_on("cpu");
    const long without_any = usual_threads("OPENBLAS_NUM_THREADS=1");
    cr_assert_geq(without_any, 3);
    cr_assert_eq(usual_threads(""), without_any);
}

Test(tiles, mistakes_are_named)
{
    const struct dense square = dense_definite(300, 0, sizeof(double), false);
    struct dense wide = square, narrow = square, empty = square, shorts = square;
    wide.rows = 5;
    narrow.element_size = sizeof(float);
    empty.rows = empty.columns = 0;
    shorts.element_size = sizeof(short);
    struct yoke_cholesky_report report;
    FAILS(yoke_cholesky_factor(nullptr, nullptr, &report), YOKE_INVALID, "yoke_init");
    start();
    starpu_data_handle_t handles[] = {dense_register(square), dense_register(wide),
                                      dense_register(narrow), dense_register(empty),
                                      dense_register(shorts)};
    FAILS(yoke_cholesky_factor(new_vector(4, 8), nullptr, &report), YOKE_INVALID, "StarPU matrix");
    FAILS(yoke_cholesky_factor(handles[1], nullptr, &report), YOKE_INVALID, "5 by 300");
    FAILS(yoke_cholesky_factor(handles[4], nullptr, &report), YOKE_INVALID, "doubles or floats");
    FAILS(yoke_cholesky_factor(handles[0], nullptr, nullptr), YOKE_INVALID, "report");
    FAILS(yoke_cholesky_factor(handles[0], &(struct yoke_cholesky_options){.tile = 1}, &report),
          YOKE_INVALID, "tiles from 2");
    FAILS(yoke_cholesky_factor(handles[0], &(struct yoke_cholesky_options){.tile = -1}, &report),
          YOKE_INVALID, "cannot be -1");
    FAILS(yoke_cholesky_solve(handles[0], handles[0], nullptr), YOKE_INVALID, "apart");
    FAILS(yoke_cholesky_solve(handles[0], handles[1], nullptr), YOKE_INVALID, "the sides have 5");
    FAILS(yoke_cholesky_solve(handles[0], handles[2], nullptr), YOKE_INVALID, "one precision");
    OK(yoke_cholesky_factor(handles[3], nullptr, &report));
    cr_assert_eq(report.info, 0);
    for (int i = 0; i < COUNT_OF(handles); i++)
        starpu_data_unregister(handles[i]);
    free(square.elements);
}

Test(tiles, in_a_program_that_orders_its_own_tasks)
{
    start();
    starpu_data_set_default_sequential_consistency_flag(false);
    check_tiles(203, 5, sizeof(double), (struct yoke_cholesky_options){.tile = 16});
}
