/* Matrix Market files. Good ones are read in this process, and bad ones by `yoke solve`. */

#include "formats/matrix_market.h"
#include "apps/data.h"

#include <float.h>
#include <math.h>
#include <sys/resource.h>

#define BANNER(kind) "%%MatrixMarket matrix " kind "\n"
#define GENERAL BANNER("coordinate real general")
#define ARRAY BANNER("array real general")

static void enter_scratch(void)
{
    only_on("cpu");
    cr_assert_eq(chdir(scratch_folder()), 0);
}

TestSuite(matrix_market, .init = enter_scratch);

static double sparse_value_at(const struct yoke_csr *csr, int row, int column)
{
    double value = 0;
    for (int entry = csr->row_starts[row]; entry < csr->row_starts[row + 1]; entry++) {
        cr_assert(entry == csr->row_starts[row] || csr->columns[entry - 1] < csr->columns[entry]);
        value = csr->columns[entry] == column ? csr->values[entry] : value;
    }
    return value;
}

/* Both readers must give these rows, which are a JSON array of arrays. */
static void expect_rows(const char *path, const char *text)
{
    json_t *rows = json_loads(text, 0, nullptr);
    struct sparse_matrix sparse = market_read_sparse(path);
    const struct dense_matrix dense = market_read_dense(path);
    cr_assert(dense.rows == (int)json_array_size(rows) && sparse.csr.rows == dense.rows &&
                  dense.columns == (int)json_array_size(json_array_get(rows, 0)) &&
                  sparse.columns == dense.columns,
              "%s is not %s", path, text);
    for (int row = 0; row < dense.rows; row++)
        for (int column = 0; column < dense.columns; column++) {
            const double value =
                json_number_value(json_array_get(json_array_get(rows, row), column));
            cr_assert(dense.values[column * dense.rows + row] == value &&
                          sparse_value_at(&sparse.csr, row, column) == value,
                      "%s is not %s at (%d, %d)", path, text, row, column);
        }
    json_decref(rows);
    yoke_csr_free(&sparse.csr);
    free(dense.values);
}

/* Calls `check` with the two columns of each line that `command` prints, and counts the lines. */
static int check_table(const char *command, void (*check)(const char *path, const char *value))
{
    char *table = strdup(shell("%s", command).out);
    int count = 0;
    for (char *rest = table, *line; (line = strtok_r(rest, "\n", &rest)); count++) {
        const char *path = strsep(&line, "\t");
        check(path, line);
    }
    free(table);
    return count;
}

Test(matrix_market, the_public_samples_have_their_expected_values)
{
    need_matrices();
    cr_assert_eq(
        check_table("grep '^mm-format.*dense_rows' EXPECTED.tsv | grep -v 'j\"' | cut -f1,3",
                    expect_rows),
        17);
    expect_rows("mm-format/vector_array.mtx", "[[101], [202], [0], [404]]");
}

static void expect_norm(const char *path, const char *norm)
{
    struct yoke_csr csr = market_read_sparse(path).csr;
    long double sum = 0;
    for (int entry = 0; entry < csr.row_starts[csr.rows]; entry++)
        sum += csr.values[entry] * csr.values[entry];
    cr_expect_float_eq(sqrt((double)sum) / strtod(norm, nullptr), 1, 1e-13, "%s", path);
    yoke_csr_free(&csr);
}

static void expect_entries(const char *path, const char *count)
{
    struct yoke_csr csr = market_read_sparse(path).csr;
    cr_expect_eq(csr.row_starts[csr.rows], strtol(count, nullptr, 10), "%s", path);
    yoke_csr_free(&csr);
}

Test(matrix_market, the_public_matrices_have_their_norms_and_counts)
{
    need_matrices();
    cr_assert_eq(
        check_table("grep frobenius_norm EXPECTED.tsv | grep -v young1c | cut -f1,3", expect_norm),
        13);
    cr_assert_eq(check_table("grep -v COMPLEX FILES.tsv | "
                             "sed -nE 's/^(matrices\\S*).* ([0-9]+) expanded.*/\\1\\t\\2/p'",
                             expect_entries),
                 13);
}

static void expect_refused_line(const char *path, const char *description)
{
    const struct outcome outcome = shell("yoke solve %s", path);
    int line = 0;
    expect_refusal(outcome, 2, strstr(description, "coordinate complex") ? "complex" : path);
    cr_assert(sscanf(outcome.err, "yoke: %*[^:]:%d:", &line) == 1 && line > 0, "%s", outcome.err);
}

Test(matrix_market, the_invalid_and_complex_public_files_are_refused)
{
    need_matrices();
    cr_assert_eq(check_table("grep -P '\\tinvalid\\t|coordinate complex' FILES.tsv | cut -f1,5",
                             expect_refused_line),
                 11);
}

Test(matrix_market, files_read_as_people_save_them)
{
    static const char *const texts[] = {
        GENERAL "2 2 3\n1 1 150\n2 1 .45\n2 2 -3",
        "\uFEFF%matrixmarket MATRIX Coordinate REAL General\r\n%\r\n\r\n 2 2 3\r\n"
        "\t1\t1\t1.5D+02 \r\n\r\n2 1 4.5d-1\r\n2 2 -3.\r\n\r\n",
        "%%MatrixMarket matrix array double general\r2 2\r+150\r0.45\r0\r-3\r",
        GENERAL "2\u00A02 5\n2 2 -1\n1 1 100 % part\n% é\n2 1 0.45\n2 2 -2\n1 1 50\n",
        GENERAL "2.0 2.0 3.0\n1.0e+00 1.0e+00 1.5e+02\n2 1 0.45\n2 2 -3\n"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        write_file("a", texts[i]);
        cr_assert_eq(shell("gzip <a >b; (head -c 50 a | gzip; tail -c +51 a | gzip) >c").status, 0);
        for (const char *name = "a\0b\0c\0"; *name; name += 2)
            expect_rows(name, "[[150, 0], [0.45, -3]]");
    }
}

Test(matrix_market, each_kind_of_storage_expands)
{
    static const char *const cases[][2] = {
        {BANNER("coordinate integer symmetric") "3 3 4\n1 1 5\n2 1 1\n2 3 2\n2 1 6\n",
         "[[5, 7, 0], [7, 0, 2], [0, 2, 0]]"},
        {BANNER("coordinate real skew-symmetric") "2 2 2\n1 2 4\n1 1 0\n", "[[0, 4], [-4, 0]]"},
        {BANNER("coordinate pattern symmetric") "2 2 2\n2 1\n2 2 9\n", "[[0, 1], [1, 1]]"},
        {BANNER("array real symmetric") "2 2\n1\n2\n3\n", "[[1, 2], [2, 3]]"},
        {BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n",
         "[[0, -1, -2], [1, 0, -3], [2, 3, 0]]"},
        {ARRAY "2 3\n1\n2\n3\n4\n5\n6\n", "[[1, 3, 5], [2, 4, 6]]"},
        {"%%MatrixMarket vector coordinate real general\n3 1\n2 8\n", "[[0], [8], [0]]"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_file("a", cases[i][0]);
        expect_rows("a", cases[i][1]);
    }
}

/* Its CRLF lines fall across several of the reader's buffers. */
Test(matrix_market, one_huge_row_is_sorted)
{
    enum { LENGTH = 400000 };
    write_file("a", GENERAL);
    shell("(n=%d; echo $n $n $n; seq $n -1 1 | sed 's/.*/1 & &\\r/') >>a", LENGTH);
    struct yoke_csr csr = market_read_sparse("a").csr;
    int wrong = csr.row_starts[1] != LENGTH;
    for (int i = 0; !wrong && i < LENGTH; i++)
        wrong = csr.columns[i] != i || csr.values[i] != i + 1;
    cr_assert(!wrong);
    yoke_csr_free(&csr);
    expect_refusal(shell("echo 1 1 1 >>a; yoke solve a"), 2, "a:400003: there are more entries");
}

Test(matrix_market, bad_files_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {"", "a:1: the file ends before a banner"},
        {"1 1 1\n1 1 1\n", "a:1: this is not a banner"},
        {BANNER("coordinate complex general"), "a:1: the values are complex"},
        {BANNER("coordinate real upper"), "a:1: the banner has 'upper'"},
        {BANNER("array pattern general"), "a:1: an array has values"},
        {GENERAL "% nothing\n", "a:3: the file ends before a size line"},
        {GENERAL "2 2\n", "a:2: this is not a size line of the form 'rows columns entries'"},
        {GENERAL "2 2 2\n1 1 1\n", "a:4: the file ends after 1 of the 2 entries"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", "a:5: there are more entries"},
        {GENERAL "2 2 1\n0 1 1\n", "a:3: the row must be a whole number from 1 to 2, not 0"},
        {GENERAL "2 2 1\n1 3 1\n", "a:3: the column must be"},
        {GENERAL "2 2 1\n1.5 1 1\n", "a:3: the row must be"},
        {GENERAL "2 2 1\n18446744073709551617 1 1\n", "a:3: the row must be"},
        {GENERAL "2 2 1\n1 1\n", "a:3: this line has too few"},
        {GENERAL "2 2 1\n1 1 1 0\n", "a:3: this line has too many"},
        {GENERAL "2 2 1\n1 1 1,5\n", "a:3: '1,5' is not a number; write a decimal point"},
        {GENERAL "2 2 1\n1 1 1.5D\n", "a:3: '1.5D' is not a number"},
        {GENERAL "2 2 1\n1 1 NaN\n", "a:3: 'NaN' is not a finite"},
        {GENERAL "2 2 1\n1 1 1e309\n", "a:3: '1e309' is not a finite"},
        {GENERAL "2 2 2\n2 1 1e308\n2 1 1e308\n", "a: the entries at (2, 1) add up"},
        {ARRAY "2 2\n1 2\n3 4\n", "a:3: an array has one value a line"},
        {BANNER("array real symmetric") "2 3\n", "a:2: a symmetric matrix is square"},
        {BANNER("coordinate real symmetric") "2 2 2\n1 2 1\n2 1 1\n",
         "a:1: a symmetric file lists one of (2, 1) and (1, 2)"},
        {BANNER("coordinate real skew-symmetric") "2 2 1\n1 1 1\n", "a:3: a skew-symmetric"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_file("a", cases[i][0]);
        expect_refusal(shell("yoke solve a"), 2, cases[i][1]);
    }
    expect_refusal(shell("yoke solve absent"), 2, "cannot read absent: No such file");
    expect_refusal(shell("yoke solve ."), 2, "cannot read .: Is a directory");
    expect_refusal(shell("yoke solve /dev/zero"), 2, "/dev/zero:1: this is not UTF-8 text");
    expect_refusal(shell("yes | tr -d '\\n' | yoke solve /dev/stdin"), 2, ":1: a line must be");
}

Test(matrix_market, damaged_gzip_is_refused)
{
    write_file("a", ARRAY "100 100\n");
    cr_assert_eq(shell("seq 10000 >>a; gzip a").status, 0);
    expect_refusal(shell("head -c 9000 a.gz >b; yoke solve b"), 2, "gzip data is cut short");
    expect_refusal(shell("head -c -1 a.gz >b; yoke solve b"), 2, "gzip data is cut short");
    expect_refusal(shell("(head -c -8 a.gz; printf CRC!; tail -c 4 a.gz) >b; yoke solve b"), 2,
                   "gzip data is damaged");
}

Test(matrix_market, a_size_line_alone_takes_no_memory)
{
    static const char *const cases[][2] = {
        {GENERAL "9 9 50000000\n1 1 1\n", "a:4: the file ends after 1 of the 50000000"},
        {GENERAL "9 9 9000000000000\n", "a:2: the count of entries must be"},
        {GENERAL "2000000000 2000000000 1\n1 1 1\n", "a:2: with 1 entries, over 100000 of these"},
        {ARRAY "2000000000 2000000000\n", "a:2: a matrix has 2000000000 entries at most"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_file("a", cases[i][0]);
        expect_refusal(shell("yoke solve a"), 2, cases[i][1]);
    }
    write_file("b", GENERAL "2000000000 100000 100000\n");
    expect_refusal(shell("yoke solve --size 2 --rhs b"), 3, "b:2: a matrix of this size needs");

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    cr_assert_lt(usage.ru_maxrss, 300 << 10);
}

/* The count is enough for several rounds of the writer's threads. */
Test(matrix_market, written_files_read_back_to_the_same_bits)
{
    enum { ROWS = 50001, COLUMNS = 3 };
    static double values[ROWS * COLUMNS] = {0.1, -0.0, DBL_MAX, -DBL_MIN, DBL_TRUE_MIN};
    for (int i = 5; i < COUNT_OF(values); i++)
        values[i] = ldexp(drand48() - 1.0 / 3, (int)(mrand48() % 1024));
    for (const char *const *name = (const char *[]){"x", "y.gz", nullptr}; *name; name++) {
        market_write_dense(*name, (struct dense_matrix){ROWS, COLUMNS, values});
        const struct dense_matrix read = market_read_dense(*name);
        cr_assert(read.rows == ROWS && read.columns == COLUMNS);
        cr_assert_arr_eq(read.values, values, sizeof values);
        free(read.values);
    }
    cr_assert_str_eq(shell("gzip -d y.gz && cmp x y && head -4 x").out, ARRAY "50001 3\n0.1\n-0\n");
}
