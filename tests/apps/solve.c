/* yoke solve: its results, its files and its refusals. Each other s would compile more kernels. */

#include "apps/data.h"
#include "formats/matrix_market.h"

#include <math.h>

#define ARRAY "%%MatrixMarket matrix array real general\n"

static void enter_scratch(void)
{
    need_backend();
    cr_assert_eq(chdir(scratch_folder()), 0);
}

TestSuite(solve, .init = enter_scratch);

struct result {
    char status[32];
    int products;
    double residual;
};

static struct result unpack_result(json_t *object)
{
    struct result result;
    const char *status;
    cr_assert_eq(json_unpack(object, "{ss si sf}", "status", &status, "matvecs", &result.products,
                             "residual", &result.residual),
                 0);
    snprintf(result.status, sizeof result.status, "%s", status);
    return result;
}

/* The exit status and the standard error must agree with the result. */
static struct result result_of(struct outcome outcome)
{
    json_t *object = json_loads(outcome.out, 0, nullptr);
    cr_assert(object, "status %d: %s", outcome.status, outcome.err);
    const struct result result = unpack_result(object);
    json_decref(object);
    const bool failed = strcmp(result.status, "converged") != 0;
    cr_assert(outcome.status == failed && !strstr(outcome.err, "no convergence") == !failed,
              "status %d: %s%s", outcome.status, outcome.out, outcome.err);
    return result;
}

static void expect_status(struct outcome outcome, const char *status)
{
    const struct result result = result_of(outcome);
    cr_assert_str_eq(result.status, status);
}

/* Of a column of the file x, which the reader takes only if it is finite. With no `rhs_path`, b is
 * A times ones. */
static double true_residual(const char *matrix_path, const char *rhs_path, int column)
{
    struct yoke_csr a = market_read_sparse(matrix_path).csr;
    const struct dense_matrix x = market_read_dense("x"),
                              b = rhs_path ? market_read_dense(rhs_path) : (struct dense_matrix){0};
    cr_assert(x.rows == a.rows && x.columns == (rhs_path ? b.columns : 1));
    long double residual_squares = 0, b_squares = 0;
    for (int row = 0; row < a.rows; row++) {
        long double product = 0;
        double sum = 0;
        for (int entry = a.row_starts[row]; entry < a.row_starts[row + 1]; entry++) {
            product += (long double)a.values[entry] * x.values[column * a.rows + a.columns[entry]];
            sum += a.values[entry];
        }
        const long double wanted = b.values ? b.values[column * a.rows + row] : sum;
        residual_squares += (wanted - product) * (wanted - product);
        b_squares += wanted * wanted;
    }
    yoke_csr_free(&a);
    free(x.values);
    free(b.values);
    return sqrt((double)(residual_squares / b_squares));
}

static void expect_x(const double *expected, int count)
{
    const struct dense_matrix x = market_read_dense("x");
    cr_assert_eq(x.rows * x.columns, count);
    for (int i = 0; i < count; i++)
        cr_assert_float_eq(x.values[i], expected[i], 1e-7, "x[%d] is %g", i, x.values[i]);
    free(x.values);
}

Test(solve, success_means_that_the_x_written_meets_the_tolerance)
{
    need_matrices();
    static const struct {
        const char *path, *options;
        double tolerance;
    } cases[] = {{"matrices/sherman5.mtx", "", 1e-8},
                 {"matrices/pores_1.mtx", "--precond none --seed 7 -s 4", 1e-12},
                 {"matrices/494_bus.mtx", "--method cg", 1e-10}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const struct result result =
            result_of(shell("yoke solve %s %s --tol %g --out x --json", cases[i].path,
                            cases[i].options, cases[i].tolerance));
        const double residual = true_residual(cases[i].path, nullptr, 0);
        cr_assert_str_eq(result.status, "converged", "%s", cases[i].path);
        cr_assert_leq(residual, cases[i].tolerance, "%s", cases[i].path);
        cr_assert_float_eq(result.residual, residual, 0.01 * cases[i].tolerance);
    }
}

Test(solve, a_tolerance_of_zero_leaves_a_good_x)
{
    need_matrices();
    const struct result result =
        result_of(shell("yoke solve matrices/cage5.mtx --tol 0 --max-iter 1000 --out x --json"));
    cr_assert_leq(result.products, 1000);
    cr_assert_lt(true_residual("matrices/cage5.mtx", nullptr, 0), 1e-13);
}

Test(solve, a_failure_is_named_and_leaves_the_best_x)
{
    need_matrices();
    const struct result result =
        result_of(shell("yoke solve matrices/west0479.mtx --limit 2000 --out x --json"));
    cr_assert(strstr("limit breakdown stagnation", result.status), "%s", result.status);
    cr_assert_float_eq(true_residual("matrices/west0479.mtx", nullptr, 0) / result.residual, 1,
                       1e-4);
    cr_assert_lt(result.residual, 1);
}

Test(solve, each_right_hand_side_is_solved)
{
    need_matrices();
    const struct outcome outcome =
        shell("yoke solve matrices/stommel4.mtx --rhs matrices/stommel4_b.mtx --out x --json");
    const struct result total = result_of(outcome);
    json_t *object = json_loads(outcome.out, 0, nullptr),
           *solves = json_object_get(object, "solves");
    cr_assert_eq(json_array_size(solves), 12);
    int products = 0;
    double worst = 0;
    for (int column = 0; column < 12; column++) {
        const struct result result = unpack_result(json_array_get(solves, column));
        products += result.products;
        worst = fmax(worst, result.residual);
        cr_assert_leq(true_residual("matrices/stommel4.mtx", "matrices/stommel4_b.mtx", column),
                      1e-8);
    }
    cr_assert(total.products == products && total.residual == worst);
    json_decref(object);
}

Test(solve, one_column_that_fails_fails_the_run)
{
    write_file("b", ARRAY "50 3\n");
    const struct outcome outcome = shell("(yes 0 | head -50; seq 50; yes 0 | head -50) >>b;"
                                         "yoke solve --cells 50 --rhs b --limit 3 --json");
    expect_status(outcome, "limit");
    cr_assert(strstr(outcome.err, "right-hand side 2: the products ran out"), "%s", outcome.err);
}

Test(solve, a_matrix_with_no_entries_breaks_down)
{
    write_file("a", "%%MatrixMarket matrix coordinate real general\n2 2 0\n");
    write_file("b", ARRAY "2 1\n1\n2\n");
    expect_status(shell("yoke solve a --rhs b --out x --json"), "breakdown");
    expect_x((double[]){0, 0}, 2);
}

Test(solve, files_may_be_pipes_and_a_guess_is_used)
{
    write_file("a", ARRAY "2 2\n4\n1\n2\n3\n");
    write_file("b", ARRAY "2 2\n8\n7\n2\n-2\n");
    cr_assert_gt(
        number_in(shell("gzip <a | yoke solve /dev/stdin --rhs b --out x --json"), "matvecs"), 0);
    expect_x((double[]){1, 2, 1, -1}, 4);
    cr_assert_eq(number_in(shell("cat x | yoke solve a --rhs b --x0 /dev/stdin --json"), "matvecs"),
                 0);
}

Test(solve, problems_are_generated)
{
    /* With -1.5, 2 and -0.5 in each row, this is b for x = (1, 2, 4). */
    write_file("b", ARRAY "3 1\n1\n0.5\n5\n");
    cr_assert_eq(
        number_in(shell("yoke solve --problem convection --cells 3 --rhs b --out x --json"),
                  "entries"),
        7);
    expect_x((double[]){1, 2, 4}, 3);
    cr_assert_eq(number_in(shell("yoke solve --method cg --size 4 --json"), "entries"),
                 7 * 64 - 6 * 16);
    const struct outcome blocks = shell("yoke solve --cells 9x8 --devices 0,0 --json");
    cr_assert(number_in(blocks, "rows") == 72 && number_in(blocks, "residual") <= 1e-8);
}

Test(solve, the_history_has_a_line_for_each_product)
{
    const int products = result_of(shell("yoke solve --cells 20x20 --history h --json")).products;
    char *text = read_file("h"), *rest = text;
    cr_assert_str_eq(strsep(&rest, "\n"), "rhs,matvecs,residual");
    double residual;
    for (int i = 0; i <= products; i++) {
        int column, count;
        cr_assert(*rest &&
                  sscanf(strsep(&rest, "\n"), "%d,%d,%lf", &column, &count, &residual) == 3);
        cr_assert(column == 1 && count == i && (i || residual == 1));
    }
    cr_assert(!*rest && residual <= 1e-8);
    free(text);
}

Test(solve, cg_says_what_is_wrong_with_a_matrix)
{
    struct outcome outcome = shell("yoke solve --problem convection --size 5 --method cg --json");
    expect_status(outcome, "not-symmetric");
    cr_assert(strstr(outcome.err, "is not symmetric; use --method idr"));

    write_file("a", ARRAY "2 2\n1\n3\n3\n2\n");
    outcome = shell("yoke solve a --method cg --json");
    expect_status(outcome, "not-positive-definite");
    cr_assert(strstr(outcome.err, "is not positive definite; use --method idr"));
}

Test(solve, mistakes_are_refused_and_files_stay)
{
    only_on("cpu");
    static const char *const cases[][2] = {
        {"a -s 17", "-s takes a whole number from 1 to 16"},
        {"a -s", "-s needs a value"},
        {"a --tol tiny", "--tol takes a number"},
        {"a --tol nan", "--tol takes a number"},
        {"a --tol -1", "from 0 up"},
        {"a --method gmres", "--method takes idr or cg, not 'gmres'"},
        {"a b", "takes one F.mtx, not also 'b'"},
        {"a --size 3", "do not go with a matrix file"},
        {"--size 3 --cells 3", "not both"},
        {"--cells 3x0", "positive sides"},
        {"--peclet 1", "needs --problem convection"},
        {"b --out x", "b:2: this is 3 x 1, and a square matrix"},
        {"a --rhs b --out x", "b is 3 x 1, and --rhs needs columns of 2 rows"},
        {"a --x0 a", "a has 2 columns, and b has 1"},
        {"a --precond jacobi --out x", "diagonal"},
        {"a --out ./a", "--out would replace the input a"},
        {"--cells 3 --rhs b --history b", "--history would replace the input b"},
        {"a --out x --history x", "name the same file"}};
    write_file("a", ARRAY "2 2\n0\n1\n1\n0\n");
    write_file("b", ARRAY "3 1\n1\n2\n3\n");
    write_file("x", "earlier");
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(shell("yoke solve %s", cases[i][0]), 2, cases[i][1]);
    expect_refusal(shell("yoke solve --size 100000"), 3, "this system needs");
    expect_refusal(shell("yoke solve a --devices 0,7"), 3, "no device 7");
    expect_refusal(shell("yoke solve a --out /dev/full"), 3, "No space left");
    cr_assert_str_eq(shell("cat x").out, "earlier");
}
