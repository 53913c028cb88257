/* Faulty kernels: those that do not compile, and those that YOKE_CHECK catches. */

#include "support/integers.h"

#include <stdio.h>

TestSuite(errors, .init = start, .fini = stop);

#define CREATE(source) yoke_kernel_create(source, "test", nullptr, &(struct yoke_kernel *){nullptr})

Test(errors, a_source_string_is_checked)
{
    FAILS(CREATE("YOKE_KERNEL(test, YOKE_OUT(int, x))\n{\n YOKE_FOR(i) x[i] = j;\n}"),
          YOKE_BAD_KERNEL, "<source>:3");
    FAILS(CREATE("YOKE_KERNEL(other, YOKE_OUT(int, x)) {}"), YOKE_BAD_KERNEL,
          "no YOKE_KERNEL(test");
    FAILS(CREATE("YOKE_KERNEL(test, YOKE_IN(int, x)) { YOKE_FOR(i) x[i] = 0; }"), YOKE_BAD_KERNEL,
          "<source>:1");
    FAILS(CREATE("YOKE_KERNEL(test, YOKE_OUT(int, x), YOKE_SHAPE(y)) {}"), YOKE_BAD_KERNEL,
          "names no buffer");
    FAILS(CREATE("YOKE_KERNEL(test, YOKE_SUM(int, x), YOKE_SHAPE(x)) {}"), YOKE_BAD_KERNEL,
          "data with gaps");
    FAILS(CREATE("YOKE_KERNEL(test, YOKE_TEAM(2000), YOKE_OUT(int, x)) {}"), YOKE_BAD_KERNEL,
          "1024 lanes");
}

/* YOKE_BUFFER_COUNT is defined only in the text that a backend compiles. */
Test(errors, a_backends_compiler_names_the_users_file_and_line)
{
    struct yoke_kernel *kernel = kernel_from("#line 40 \"mine.kernel.h\"\n"
                                             "YOKE_KERNEL(test, YOKE_OUT(int, x)) {\n"
                                             "#ifdef YOKE_BUFFER_COUNT\n"
                                             "    x[0] = unknown;\n"
                                             "#endif\n}");
    FAILS(yoke_task_insert(kernel, YOKE_RANGE(1), STARPU_W, new_integers(), 0), YOKE_BAD_KERNEL,
          backend_is("cuda") ? "mine.kernel.h(42)" : "mine.kernel.h:42");
}

Test(errors, a_struct_that_a_device_lays_out_otherwise_is_refused)
{
    struct yoke_kernel *kernel =
        kernel_from("struct odd { int a;\n#ifdef YOKE_BUFFER_COUNT\nint b;\n#endif\n};"
                    "YOKE_KERNEL(test, YOKE_OUT(struct odd, x)) {}");
    FAILS(yoke_kernel_prepare(kernel), YOKE_BAD_KERNEL, "layout_of_x_differs_from_the_host");
}

static void start_checking(void)
{
    setenv("YOKE_CHECK", "1", 1);
    start();
}

TestSuite(check, .init = start_checking, .fini = stop);

static void expect_caught(const char *statement, const char *words)
{
    char source[512];
    snprintf(source, sizeof source,
             "YOKE_KERNEL(test, YOKE_IN(int, in), YOKE_OUT(int, out)) { YOKE_FOR(i) {\n%s\n} }",
             statement);
    starpu_data_handle_t in = new_integers();
    add_times(in, 2);
    INSERT(kernel_from(source), YOKE_RANGE(N), STARPU_R, in, STARPU_W, new_integers());
    add_times(in, 2);
    FAILS(yoke_wait(), YOKE_BAD_KERNEL, words);
    cr_assert(strstr(yoke_last_error(), "kernel test on"));
    cr_assert_eq(first_of(in), 4);
}

Test(check, a_write_out_of_range)
{
    expect_caught("out[i] = 1; if (i == 9) out[i + 250] = 1;",
                  "writes out[259], which is out of range");
    expect_caught("out[i - 1] = 0;", "writes out[-1]");
}

Test(check, a_buffer_that_is_partly_written)
{
    expect_caught("if (i < 100) out[i] = -1;", "never writes out[100]");
}

Test(check, a_write_to_a_read_only_buffer)
{
    expect_caught("out[i] = 1; if (i == 7) ((YOKE_GLOBAL int *)in)[i] = 0;",
                  "writes in[7], which is read-only");
}

Test(check, a_read_out_of_range)
{
    expect_caught("out[i] = in[i + 1];", "out[255] is");
}

Test(check, a_device_that_differs_from_the_cpu)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for devices");
    expect_caught("out[i] = 3;\n#ifdef YOKE_LANGUAGE_HOST_H\nout[i] += i >= 20;\n#endif",
                  "out[20] is 3, but 4 on the CPU");
}

Test(check, sound_kernels_pass)
{
    starpu_data_handle_t a = new_integers(), b = new_integers();
    bounce(a, b, 3);
    cr_assert_eq(first_of(a), 6);
    cr_assert_eq(yoke_stats_read().fallbacks[YOKE_FALLBACK_CHECK], 6);
}
