/* yoke fdtd: its results, and its files. */

#include "support/shell.h"

#include <math.h>
#include <png.h>

TestSuite(fdtd, .init = need_backend);

Test(fdtd, modes_stay_exact_to_rounding)
{
    static const char *const modes[] = {"1,1,0", "3,2,4", "0,19,14"};
    for (int i = 0; i < COUNT_OF(modes); i++)
        cr_expect_lt(
            number_in(shell("yoke fdtd --cells 25x20x15 --steps 1000 --mode %s --json", modes[i]),
                      "max_error"),
            1e-10);
}

/* Against Maxwell rather than Yee: a box's lowest mode has f = c/2 * sqrt(1/a^2 + 1/b^2). */
Test(fdtd, the_probe_rings_at_the_cavitys_frequency)
{
    const double hertz = 299792458.0 / 2 * hypot(1 / 0.05, 1 / 0.04);
    const struct outcome outcome =
        shell("yoke fdtd --cells 31x23x2 --steps 601 --probe 9,7,1 --series e.csv --json");
    cr_assert_float_eq(number_in(outcome, "frequency") / hertz, 1, 1e-3);
    char *text = read_file("e.csv"), *rest = text;
    cr_assert_str_eq(strsep(&rest, "\n"), "step,seconds,ex,ey,ez");
    const double amplitude = sin(9 * M_PI / 31) * sin(7 * M_PI / 23),
                 half_step = number_in(outcome, "step_seconds") / 2;
    for (int line = 0; line <= 601; line++) {
        int step;
        double seconds, e[3];
        cr_assert_eq(
            sscanf(strsep(&rest, "\n"), "%d,%lf,%lf,%lf,%lf", &step, &seconds, e, e + 1, e + 2), 5);
        cr_assert(step == line && e[0] == 0 && e[1] == 0);
        cr_assert_float_eq(e[2], amplitude * cos(2 * M_PI * hertz * (seconds + half_step)), 0.02,
                           "step %d", step);
    }
    cr_assert_str_eq(rest, "");
    free(text);
}

Test(fdtd, the_image_shows_the_sign_of_each_half_wave)
{
    only_on("cpu");
    cr_assert_eq(shell("yoke fdtd --cells 32x16x1 --mode 2,1,0 --steps 0 --image e.png").status, 0);
    png_image image = {.version = PNG_IMAGE_VERSION};
    static png_byte pixels[256][512][3];
    cr_assert_eq(chdir(scratch_folder()), 0);
    cr_assert(png_image_begin_read_from_file(&image, "e.png") && image.width == 512 &&
              image.height == 256);
    image.format = PNG_FORMAT_RGB;
    cr_assert(png_image_finish_read(&image, nullptr, pixels, 0, nullptr));
    cr_assert(pixels[128][128][0] > 2 * pixels[128][128][2] &&
              pixels[128][384][2] > 2 * pixels[128][384][0]);
    cr_assert_gt(pixels[0][0][1], 240);
}

Test(fdtd, mistakes_are_named)
{
    only_on("cpu");
    expect_refusal(shell("yoke fdtd --cells 25x20"), 2, "in the form 25x20x15");
    expect_refusal(shell("yoke fdtd --cells 25x0x3"), 2, "one cell at least");
    expect_refusal(shell("yoke fdtd --mode 1,0,0"), 2, "two axes at least");
    expect_refusal(shell("yoke fdtd --mode 25,1,0"), 2, "from 0 to 24 half waves");
    expect_refusal(shell("yoke fdtd --probe 1,1,1"), 2, "needs --series");
    expect_refusal(shell("yoke fdtd --probe 1,20,1 --series s"), 2, "y goes from 0 to 19");
    expect_refusal(shell("yoke fdtd --series ./z --image z"), 2, "the same file");
    expect_refusal(shell("yoke fdtd --slice 15 --image i"), 2, "from 0 to 14");
    expect_refusal(shell("yoke fdtd --cells 9000x9000x9000"), 3, "GiB of memory");
}
