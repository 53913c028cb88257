/* yoke cholesky and yoke cholesky-batch: their results, their files and their refusals. */

#include "apps/data.h"
#include "formats/matrix_market.h"

#include <math.h>

#define ARRAY "%%MatrixMarket matrix array real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"

static void enter_scratch(void)
{
    need_backend();
    cr_assert_eq(chdir(scratch_folder()), 0);
    /* Its lower factor has the rows (2), (1, 3) and (-1, 2, 4). */
    write_file("a", ARRAY "3 3\n4\n2\n-2\n2\n10\n5\n-2\n5\n21\n");
}

TestSuite(cholesky_commands, .init = enter_scratch);

static void expect_file(const char *path, int columns, const double *expected, double tolerance)
{
    const struct dense_matrix found = market_read_dense(path);
    cr_assert(found.rows == 3 && found.columns == columns);
    for (int i = 0; i < 3 * columns; i++)
        cr_assert_float_eq(found.values[i], expected[i], tolerance, "value %d is %.17g", i,
                           found.values[i]);
    free(found.values);
}

static void expect_minor(const char *arguments, int minor)
{
    const struct outcome outcome = shell("yoke cholesky %s --json --out unwritten", arguments);
    char message[64], key[32];
    snprintf(message, sizeof message, "minor of order %d is not positive definite", minor);
    snprintf(key, sizeof key, "\"info\": %d}", minor);
    cr_assert(outcome.status == 1 && strstr(outcome.err, message) && strstr(outcome.out, key),
              "%s: status %d: %s%s", arguments, outcome.status, outcome.out, outcome.err);
    cr_assert_neq(access("unwritten", F_OK), 0);
}

Test(cholesky_commands, public_matrices_have_their_log_determinants)
{
    need_matrices();
    static const struct {
        const char *name, *options;
        double logdet;
    } cases[] = {{"bcsstk01", "", 818.9775299443},
                 {"494_bus", "--tile 96", 1628.406032607},
                 {"bcsstk13", "", 38330.0446165},
                 {"Trefethen_2000", "", 17227.85571945}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome =
            shell("yoke cholesky matrices/%s.mtx %s --json", cases[i].name, cases[i].options);
        cr_expect_float_eq(number_in(outcome, "logdet") / cases[i].logdet, 1, 1e-11, "%s",
                           outcome.out);
        cr_expect_lt(number_in(outcome, "residual"), 1e-14, "%s", outcome.out);
    }
}

Test(cholesky_commands, the_first_bad_minor_is_named)
{
    write_file("ones", ARRAY "2 2\n1\n1\n1\n1\n");
    expect_minor("ones", 2);
    need_matrices();
    expect_minor("matrices/e05r0000.mtx --tile 64", 9);
    expect_minor("matrices/zenios.mtx", 1);
}

Test(cholesky_commands, out_writes_the_factor_or_the_solutions)
{
    static const double lower[] = {2, 1, -1, 0, 3, 2, 0, 0, 4}, x[] = {1, 2, 3, 0, 0, 0};
    const struct outcome factored = shell("yoke cholesky a --out l --json");
    cr_assert_float_eq(number_in(factored, "logdet"), 2 * log(24), 1e-13);
    expect_file("l", 3, lower, 1e-14);
    write_file("b", ARRAY "3 2\n2\n37\n71\n0\n0\n0\n");
    cr_assert_lt(number_in(shell("yoke cholesky a --rhs b --out x.gz --json"), "backward_error"),
                 1e-15);
    expect_file("x.gz", 2, x, 1e-14);

    if (!backend_is("cpu"))
        return; /* The rest is the command's own work, and would compile more kernels. */
    static const double upper[] = {2, 0, 0, 1, 3, 0, -1, 2, 4};
    cr_assert_eq(shell("yoke cholesky a --upper --float --out u").status, 0);
    expect_file("u", 3, upper, 1e-6);
    cr_assert_eq(shell("yoke cholesky a --upper --float --rhs b --out x").status, 0);
    expect_file("x", 2, x, 1e-5);
}

Test(cholesky_commands, generated_problems_follow_their_options)
{
    only_on("cpu");
    const double logdet = number_in(shell("yoke cholesky --size 150 --json"), "logdet");
    const struct outcome tiled = shell("yoke cholesky --size 150 --tile 32 --repeat 2 --json");
    cr_assert_eq(number_in(tiled, "tile"), 32);
    cr_assert_float_eq(number_in(tiled, "logdet"), logdet, 1e-10);
    cr_assert_neq(number_in(shell("yoke cholesky --size 150 --seed 1 --json"), "logdet"), logdet);
    const double narrow =
        number_in(shell("yoke cholesky-batch --count 50 --float --upper --json"), "residual");
    cr_assert(narrow > 1e-9 && narrow < 1e-5);
    cr_assert_eq(number_in(shell("yoke cholesky-batch --count 0 --json"), "failed"), 0);
}

Test(cholesky_commands, batches_pass_their_check)
{
    static const char *const options[] = {"--sizes uniform", "--sizes skewed --device-driven"};
    for (int i = 0; i < COUNT_OF(options); i++) {
        const struct outcome outcome =
            shell("yoke cholesky-batch --count 201 --max-size 40 %s --json", options[i]);
        cr_expect_eq(number_in(outcome, "failed"), 0);
        const double residual = number_in(outcome, "residual");
        cr_expect(residual > 0 && residual < 1e-14, "%s", outcome.out);
    }
}

Test(cholesky_commands, asymmetry_is_judged_by_its_own_rows)
{
    only_on("cpu");
    write_file("rounded", ARRAY "2 2\n2\n1\n1.00000000000001\n2\n");
    cr_assert_float_eq(number_in(shell("yoke cholesky rounded --json"), "logdet"), log(3), 1e-13);
    write_file("scaled", ARRAY "3 3\n1e30\n0\n0\n0\n2\n1\n0\n1.001\n2\n");
    expect_refusal(shell("yoke cholesky scaled"), 2, "entry (2, 3) is 1.001, and (3, 2) is 1");
    write_file("half", ARRAY "2 2\n2\n1\n0\n2\n");
    expect_refusal(shell("yoke cholesky half"), 2, "entry (2, 1) is 1, and (1, 2) is 0");
}

Test(cholesky_commands, mistakes_are_refused)
{
    only_on("cpu");
    write_file("b", ARRAY "2 1\n1\n2\n");
    write_file("empty", SYMMETRIC "0 0 0\n");
    write_file("vast", SYMMETRIC "9000000 9000000 9000000\n");
    write_file("large", ARRAY "1 1\n1e300\n");
    write_file("small", ARRAY "1 1\n1e-300\n");
    static const struct {
        const char *arguments, *words;
        int status;
    } cases[] = {{"cholesky b", "b:2: this is 2 x 1, and a square matrix", 2},
                 {"cholesky empty", "this is 0 x 0", 2},
                 {"cholesky vast", "vast:2: a matrix of this size needs", 3},
                 {"cholesky --size 2000000000", "GiB of memory", 3},
                 {"cholesky a --size 3", "do not go with a matrix file", 2},
                 {"cholesky a --rhs b", "--rhs needs columns of 3 rows", 2},
                 {"cholesky a --out a", "input", 2},
                 {"cholesky large --float", "entry (1, 1) is 1e+300", 2},
                 {"cholesky small --rhs large", "failed its check: backward_error", 1},
                 {"cholesky-batch --sizes odd", "uniform, skewed or fixed", 2},
                 {"cholesky-batch --max-size 0", "from 1 to 32768", 2},
                 {"cholesky-batch --count 200000000 --max-size 999", "GiB of memory", 3},
                 {"cholesky-batch --devices 7 --count 1", "no device 7", 3},
                 {"cholesky-batch --devices 0 --device-driven", "needs a plan", 2}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(shell("yoke %s", cases[i].arguments), cases[i].status, cases[i].words);
}

Test(cholesky_commands, the_benchmarks_check_their_peers)
{
    static const char *const runs[] = {"cholesky --workload cholesky --size 200 --tile 64",
                                       "cholesky-batch --workload uniform-50-lda --size 40",
                                       "cholesky-batch --workload skewed-50-solve --size 40"};
    for (int i = 0; i < COUNT_OF(runs); i++) {
        const struct outcome outcome =
            shell("yoke-bench %s --backend %s --json >lines && head -1 lines", runs[i], backend());
        cr_assert_gt(number_in(outcome, "peer_seconds"), 0);
        cr_assert_gt(number_in(outcome, "peer_residual"), 0);
    }
}
