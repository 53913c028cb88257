/* yoke hotspot: its results, and its files. */

#include "support/shell.h"

#include <math.h>
#include <png.h>
#include <sys/param.h>

TestSuite(hotspot, .init = need_backend);

/* For the caller to free(). */
static double *read_values(const char *name, int count)
{
    char *text = read_file(name), *next = text;
    double *values = calloc((size_t)count, sizeof *values);
    int wrong = 0;
    for (int i = 0; i < count; i++) {
        wrong += strtol(next, &next, 10) != i || *next != '\t';
        values[i] = strtod(next, &next);
    }
    cr_assert(!wrong && strcmp(next, "\n") == 0, "%s is not in Rodinia's format", name);
    free(text);
    return values;
}

static double largest_difference(const double *a, const double *b, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = MAX(largest, fabs(a[i] - b[i]));
    return largest;
}

Test(hotspot, it_matches_rodinias_published_output)
{
    need_rodinia();
    cr_assert_eq(number_in(shell("yoke hotspot --size 512 --steps 2 --temp temp_512 --power "
                                 "power_512 --out out --json"),
                           "steps"),
                 2);
    double *ours = read_values("out", 512 * 512),
           *published = read_values("hotspot_512_2steps_output.txt", 512 * 512);
    cr_assert_leq(largest_difference(ours, published, 512 * 512), 1.1e-3);
    free(ours);
    free(published);
}

Test(hotspot, it_matches_the_expected_values)
{
    need_rodinia();
    char *rows =
        strdup(shell("grep -P '^rodinia/temp_[\\dx]+\\t' \"$YOKE_TEST_DATA/EXPECTED.tsv\"").out);
    int checked = 0;
    for (char *rest = rows, *row; (row = strtok_r(rest, "\n", &rest)); checked++) {
        char name[16];
        int side, layers = 1, steps;
        double least, most, mean, first;
        cr_assert_eq(sscanf(row,
                            "rodinia/temp_%15s after_%d_steps min=%lf max=%lf mean=%lf first=%lf",
                            name, &steps, &least, &most, &mean, &first),
                     6);
        cr_assert_geq(sscanf(name, "%dx%d", &side, &layers), 1);
        const struct outcome outcome = shell(
            "yoke hotspot --steps %d --layers %d --temp temp_%s --power power_%s --out out --json",
            steps, layers, name, name);
        cr_expect_float_eq(number_in(outcome, "min"), least, 1.1e-3, "%s: %s", row, outcome.out);
        cr_expect_float_eq(number_in(outcome, "max"), most, 1.1e-3, "%s: %s", row, outcome.out);
        cr_expect_float_eq(number_in(outcome, "mean"), mean, 1.1e-3, "%s: %s", row, outcome.out);
        double *values = read_values("out", side * side * layers);
        cr_expect_float_eq(values[0], first, 1.1e-3, "%s", row);
        free(values);
    }
    cr_assert_eq(checked, 7);
    free(rows);
}

/* An even chip has no lateral flow, so it follows the closed form of Euler's method. */
Test(hotspot, an_even_chip_cools_as_the_formula_says)
{
    const struct outcome outcome = shell("yes 300 | head -49 >t; yes 1 | head -49 >p; yoke hotspot "
                                         "--temp t --power p --steps 501 --json");
    const double rise = 1 / (100 * 0.016 * 0.016 / 49 / 0.0005),
                 decay = pow(1 - 0.001 * 100 / 0.0005 / 3e6, 501);
    cr_assert_float_eq(number_in(outcome, "min"), 80 + rise + (220 - rise) * decay, 2e-3);
    cr_assert_eq(number_in(outcome, "max"), number_in(outcome, "min"));
}

Test(hotspot, a_fine_grid_gets_a_stable_step)
{
    const struct outcome outcome = shell("yoke hotspot --size 1500 --steps 200 --json");
    cr_assert_lt(number_in(outcome, "step_seconds"), 1.2e-7);
    cr_assert(number_in(outcome, "min") >= 80 && number_in(outcome, "max") < 80.2);
}

/* Unshortened, the step would be unstable past 5,000 layers. */
Test(hotspot, a_tall_stack_gets_a_stable_step)
{
    const struct outcome outcome = shell("yoke hotspot --size 3 --layers 20000 --steps 200 --json");
    cr_assert_lt(number_in(outcome, "step_seconds"), 4e-8);
    cr_assert(number_in(outcome, "min") >= 80 && number_in(outcome, "max") < 80.2);
}

/* Of the corners of a 2 x 2 x 2 chip, only the hot one's neighbours warm in one step. */
Test(hotspot, in_files_the_layer_varies_fastest)
{
    write_file("t", "1e6\n80\n80\n80\n80\n80\n80\n80\n");
    cr_assert_eq(
        shell("yes 0 | head -8 >p; yoke hotspot --layers 2 --temp t --power p --steps 1 --out out")
            .status,
        0);
    double *values = read_values("out", 8);
    cr_assert(values[1] > 200 && values[2] > 80.1 && values[2] < 81 && values[4] == values[2] &&
              values[7] == 80);
    free(values);
}

Test(hotspot, a_run_resumes_exactly_from_its_own_output)
{
    const struct outcome outcome = shell("seq 301 325 >t; seq 25 >p; run='yoke hotspot --power p'; "
                                         "$run --temp t --steps 7 --out whole &&"
                                         "$run --temp t --steps 3 --out part && STARPU_SCHED=lws "
                                         "$run --temp part --steps 4 --out part && cmp whole part");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
}

Test(hotspot, the_image_is_brightest_where_it_is_hottest)
{
    only_on("cpu");
    write_file("t", "1\n9\n2\n3\n");
    cr_assert_eq(shell("yoke hotspot --temp t --power t --steps 0 --image map.png").status, 0);
    png_image image = {.version = PNG_IMAGE_VERSION};
    static png_byte grey[512][512];
    cr_assert_eq(chdir(scratch_folder()), 0);
    cr_assert(png_image_begin_read_from_file(&image, "map.png") && image.width == 512 &&
              image.height == 512);
    image.format = PNG_FORMAT_GRAY;
    cr_assert(png_image_finish_read(&image, nullptr, grey, 0, nullptr));
    cr_assert(grey[0][0] < grey[511][0] && grey[511][0] < grey[511][511] &&
              grey[511][511] < grey[0][511]);
}

Test(hotspot, files_read_as_people_save_them)
{
    only_on("cpu");
    static const char *const texts[] = {"1\n2\n3\n4", "\uFEFF1\r\n2\r\n3\r\n4\r\n",
                                        "# kelvin\n 1.0 \n\n+2\n3e0\n.4E1\n\n",
                                        "0\t1\n1\t2\n2 3\n3\t4\n"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        write_file("t", texts[i]);
        cr_assert_eq(number_in(shell("yoke hotspot --temp t --power t --steps 0 --json"), "mean"),
                     2.5);
    }
}

Test(hotspot, bad_files_are_named_and_earlier_output_stays)
{
    only_on("cpu");
    static const char *const cases[][2] = {{"1\n2\n3\n", "t:4: the file ends after 3 values"},
                                           {"", "t:1: the file ends"},
                                           {"1\n2\nhot\n4\n", "t:3: 'hot' is not a number"},
                                           {"1\n2,5\n3\n4\n", "t:2: '2,5' is not a number; write"},
                                           {"1\nnan\n3\n4\n", "t:2: 'nan' is not a finite"},
                                           {"1\n2\n3\n4\n5\n", "t:5: there are more values"},
                                           {"1\n2 3\n4\n", "t:2: each line must hold"},
                                           {"0 1\n2 2\n", "t:2: a line with two numbers"}};
    write_file("out", "earlier");
    write_file("p", "0\n0\n0\n0\n");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_file("t", cases[i][0]);
        expect_refusal(shell("yoke hotspot --size 2 --temp t --power p --out out"), 2, cases[i][1]);
    }
    expect_refusal(shell("yoke hotspot --temp p --power absent --out out"), 2,
                   "absent: No such file");
    expect_refusal(shell("yoke hotspot --temp /dev/zero --power p --out out"), 2, "/dev/zero:1: ");
    expect_refusal(
        shell("printf '3e38\\n-3e38\\n0\\n0\\n' >t; yoke hotspot --temp t --power p --out out"), 1,
        "range of a float");
    cr_assert_str_eq(shell("cat out").out, "earlier");
}
