/* Flat kernels: ranges, shapes, and the user's own C. */

#include "language/particle.h"
#include "support/fixture.h"

#include <criterion/redirect.h>
#include <math.h>
#include <sys/param.h>

extern struct yoke_kernel weigh_f32, weigh_f64;

TestSuite(flat, .init = start, .fini = stop);

static int neighbours(int index, int begin, int end)
{
    return (index > begin) + (index < end - 1);
}

static void cover(int shift, struct yoke_range range)
{
    const int *begin = range.begin, *end = range.end;
    const int nx = end[0] + shift + 1, ny = end[1] + (end[2] == 1), nz = end[2];
    int *cells = calloc((size_t)nx * (size_t)ny * (size_t)nz, sizeof *cells), wrong = 0;
    starpu_data_handle_t block;
    starpu_block_data_register(&block, STARPU_MAIN_RAM, (uintptr_t)cells, nx, nx * ny, nx, ny, nz,
                               sizeof *cells);
    for (int i = 0; i < 9; i++)
        INSERT(&tag_points, YOKE_BOUNDS(begin[0], end[0], begin[1], end[1], begin[2], end[2]),
               STARPU_RW, block, YOKE_ARG(shift));
    starpu_data_unregister(block);
    for (int i = 0; i < nx * ny * nz; i++) {
        const int point[3] = {i % nx - shift, i / nx % ny, i / nx / ny};
        int expected = 1, inside = 1;
        for (int axis = 0, weight = 1; axis < 3; axis++, weight *= 3) {
            inside &= point[axis] >= begin[axis] && point[axis] < end[axis];
            expected += weight * neighbours(point[axis], begin[axis], end[axis]);
        }
        wrong += cells[i] != 9 * inside * expected;
    }
    free(cells);
    cr_assert_eq(wrong, 0, "up to %d x %d x %d", end[0], end[1], end[2]);
}

Test(flat, each_point_of_a_range_is_visited_once)
{
    static const struct yoke_range ranges[] = {
        {{0, 0, 0}, {1, 1, 1}},      {{3, 0, 0}, {3, 4, 1}},      {{-5, 0, 0}, {1000003, 1, 1}},
        {{1, 2, 0}, {1031, 997, 1}}, {{0, 0, 0}, {2, 700001, 1}}, {{0, 0, 1}, {1, 1, 70001}},
        {{0, 1, 2}, {17, 131, 301}}};
    for (int i = 0; i < COUNT_OF(ranges); i++)
        cover(5, ranges[i]);
    unsigned seed = 1;
    for (int i = 0; i < 12; i++) {
        struct yoke_range range;
        for (int axis = 0; axis < 3; axis++) {
            range.begin[axis] = rand_r(&seed) % 3;
            range.end[axis] = range.begin[axis] + 1 + rand_r(&seed) % (200 >> 2 * axis);
        }
        cover(0, range);
    }
}

Test(flat, tiles_with_ghost_cells_are_indexed_by_their_own_strides)
{
    enum { WIDTH = 30, HEIGHT = 9, TILES = 3 };
    static int in[HEIGHT + 2][WIDTH + 2], out[HEIGHT][WIDTH];
    for (int i = 0; i < (HEIGHT + 2) * (WIDTH + 2); i++)
        in[i / (WIDTH + 2)][i % (WIDTH + 2)] = i * i % 97;
    starpu_data_handle_t source, target;
    starpu_matrix_data_register(&source, STARPU_MAIN_RAM, (uintptr_t)in, WIDTH + 2, WIDTH + 2,
                                HEIGHT + 2, sizeof(int));
    starpu_matrix_data_register(&target, STARPU_MAIN_RAM, (uintptr_t)out, WIDTH, WIDTH, HEIGHT,
                                sizeof(int));
    starpu_data_partition(
        source, &(struct starpu_data_filter){.filter_func = starpu_matrix_filter_block_shadow,
                                             .nchildren = TILES,
                                             .filter_arg_ptr = (void *)1});
    starpu_data_partition(target,
                          &(struct starpu_data_filter){.filter_func = starpu_matrix_filter_block,
                                                       .nchildren = TILES});
    const int zero = 0;
    FAILS(yoke_task_insert(&fill, YOKE_RANGE(1), STARPU_W, starpu_data_get_child(target, 0),
                           YOKE_ARG(zero), 0),
          YOKE_INVALID, "YOKE_SHAPE(out)");
    FAILS(yoke_task_insert(&fill, YOKE_RANGE(1), STARPU_W, target, YOKE_ARG(zero), 0), YOKE_INVALID,
          "partitioned");
    for (unsigned i = 0; i < TILES; i++)
        INSERT(&laplace, YOKE_BOUNDS(1, WIDTH / TILES + 1, 1, HEIGHT + 1), STARPU_R,
               starpu_data_get_child(source, i), STARPU_W, starpu_data_get_child(target, i));
    starpu_data_unpartition(source, STARPU_MAIN_RAM);
    starpu_data_unpartition(target, STARPU_MAIN_RAM);
    starpu_data_unregister(source);
    starpu_data_unregister(target);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            cr_assert_eq(out[y][x],
                         in[y + 1][x] + in[y + 1][x + 2] + in[y][x + 1] + in[y + 2][x + 1] + 10000);
}

Test(flat, a_few_heavy_points_are_each_visited_once)
{
    struct yoke_kernel *kernel =
        kernel_from("YOKE_KERNEL(test, YOKE_INOUT(unsigned, x)) {"
                    "    YOKE_FOR(i) for (int k = 0; k < 100000; k++) x[i] = 3 * x[i] + 1; }");
    starpu_data_handle_t x = new_vector(300, sizeof(unsigned));
    INSERT(kernel, YOKE_RANGE(300), STARPU_RW, x);
    unsigned expected = 0;
    for (int k = 0; k < 100000; k++)
        expected = 3 * expected + 1;
    const unsigned *results = contents(x);
    for (int i = 0; i < 300; i++)
        cr_assert_eq(results[i], expected);
}

Test(flat, structs_tables_and_helpers)
{
    const struct particle before[] = {{0, 1L << 40, {1, 2}}, {2, -1, {0, 0}}};
    const struct field field = {{1, -2}, .strength = 8};
    const char mark = 3;
    starpu_data_handle_t particles = VECTOR_OF(before);
    for (int i = 0; i < 10; i++)
        INSERT(&move_particles, YOKE_RANGE(2), STARPU_RW, particles, YOKE_ARG(mark),
               YOKE_ARG(field));
    const struct particle *after = contents(particles);
    cr_assert(after[0].charge == (1L << 40) + 30 && after[0].position[0] == 41 &&
              after[0].position[1] == -78);
    cr_assert(after[1].kind == 2 && after[1].charge == 29 && after[1].position[1] == -20);
    const struct yoke_cost cost =
        yoke_kernel_cost(&move_particles, yoke_range_make(5, 15, 0, 1, 0, 1));
    cr_assert(cost.flops == 60 && cost.bytes == 480);
}

Test(flat, the_names_of_math_h)
{
    const double in[] = {0.3, 1.7, 5.25};
    starpu_data_handle_t wide = new_vector(3, sizeof(double)),
                         narrow = new_vector(3, sizeof(float));
    INSERT(&use_mathematics, YOKE_RANGE(3), STARPU_R, VECTOR_OF(in), STARPU_W, wide, STARPU_W,
           narrow);
    for (int i = 0; i < 3; i++) {
        const double x = in[i];
        cr_assert_float_eq(((const double *)contents(wide))[i],
                           sqrt(x) + exp(-x) * sin(M_PI * x) + pow(x, 1.5) + fmax(log(x), erf(x)) +
                               floor(x) + abs(1 - i),
                           1e-13);
        cr_assert_float_eq(((const float *)contents(narrow))[i],
                           sqrt(x) + exp(-x) * cos(x) + x * x + tanh(x) + MAX(x, 1) + (1 << i),
                           1e-4);
    }
}

Test(flat, the_builds_options_headers_and_line_numbers)
{
    starpu_data_handle_t out = new_vector(3, sizeof(int));
    INSERT(&report_build, YOKE_RANGE(1), STARPU_W, out);
    cr_assert_arr_eq(contents(out), ((int[]){9, 7, 11}), 3 * sizeof(int));
}

Test(flat, idioms_that_device_compilers_read_otherwise)
{
    const unsigned long long seed = 88172645463325252;
    const bool yes = true;
    const size_t forty = 40;
    const double expected[] = {2, 1, (double)(seed * 0x2545F4914F6CDD1D >> 11), -42};
    starpu_data_handle_t v = VECTOR_OF(((double[4]){1, 2}));
    INSERT(&use_idioms, YOKE_RANGE(1), STARPU_RW, v, YOKE_ARG(seed), YOKE_ARG(yes),
           YOKE_ARG(forty));
    cr_assert_arr_eq(contents(v), expected, sizeof expected);
}

Test(flat, loops_and_gathers)
{
    const int starts[] = {0, 2, 2, 5}, columns[] = {0, 2, 1, 1, 2}, x[] = {1, 10, 100};
    starpu_data_handle_t y = new_vector(3, sizeof(int));
    INSERT(&multiply_sparse, YOKE_RANGE(3), STARPU_R, VECTOR_OF(starts), STARPU_R,
           VECTOR_OF(columns), STARPU_R, VECTOR_OF(x), STARPU_W, y);
    cr_assert_arr_eq(contents(y), ((int[]){101, 0, 120}), sizeof x);
}

Test(flat, atomics)
{
    starpu_data_handle_t ints = new_vector(5, sizeof(int)), floats = new_vector(2, sizeof(float)),
                         doubles = new_vector(1, sizeof(double));
    INSERT(&use_atomics, YOKE_RANGE(10000), STARPU_RW, ints, STARPU_RW, floats, STARPU_RW, doubles);
    cr_assert_arr_eq(contents(ints), ((int[]){49995000, -9999, 9999, 1, 1}), 5 * sizeof(int));
    cr_assert_eq(((const float *)contents(floats))[1], 5000);
    cr_assert_eq(*(const double *)contents(doubles), 5000);
}

Test(flat, one_text_serves_float_and_double)
{
    starpu_data_handle_t narrow = VECTOR_OF((float[]){1.5f}), wide = VECTOR_OF((double[]){0.1});
    INSERT(&weigh_f32, YOKE_RANGE(1), STARPU_RW, narrow);
    INSERT(&weigh_f64, YOKE_RANGE(1), STARPU_RW, wide);
    struct yoke_kernel *special;
    OK(yoke_kernel_specialize(
        &weigh_f32, (const char *[]){"real=double", "WEIGHT(x)=(-x)", nullptr}, &special));
    INSERT(special, YOKE_RANGE(1), STARPU_RW, wide);
    yoke_kernel_destroy(special);
    cr_assert_eq(*(const float *)contents(narrow), 3);
    cr_assert_eq(*(const double *)contents(wide), -3 * 0.1);
}

Test(flat, sixty_four_buffers)
{
    char source[4096] = "YOKE_KERNEL(test, YOKE_OUT(int, sum)";
    struct starpu_data_descr data[YOKE_MAX_BUFFERS] = {{new_vector(1, sizeof(int)), STARPU_W}};
    for (int i = 1; i < YOKE_MAX_BUFFERS; i++) {
        sprintf(strchr(source, '\0'), ", YOKE_IN(int, b%d)", i);
        data[i] = (struct starpu_data_descr){copy_of(&i, 1, sizeof i), STARPU_R};
    }
    sprintf(strchr(source, '\0'), ") { YOKE_FOR(i) sum[i] = 0");
    for (int i = 1; i < YOKE_MAX_BUFFERS; i++)
        sprintf(strchr(source, '\0'), " + %d * b%d[i]", i, i);
    sprintf(strchr(source, '\0'), "; }");
    struct yoke_kernel *kernel = kernel_from(source);
    for (int i = 0; i < 20; i++)
        INSERT(kernel, YOKE_RANGE(1), STARPU_DATA_MODE_ARRAY, data, YOKE_MAX_BUFFERS);
    cr_assert_eq(*(const int *)contents(data[0].handle), 63 * 64 * 127 / 6);
}

Test(flat, printf_reaches_the_standard_output)
{
    cr_redirect_stdout();
    INSERT(&greet, YOKE_BOUNDS(1, 2), STARPU_R, VECTOR_OF(((int[]){5, 42})));
    stop();
    fflush(stdout);
    cr_assert_stdout_eq_str("element 1 is 42\n");
}

Test(rounding, fused_multiply_add_can_be_turned_off, .fini = stop)
{
    setenv("YOKE_FMA", "0", 1);
    start();
    /* The product is 1 - 2^-26, which rounds to 1. */
    const float terms[] = {1 + 0x1p-13f, 1 - 0x1p-13f, -1};
    starpu_data_handle_t x = VECTOR_OF(terms);
    INSERT(&multiply_add, YOKE_RANGE(1), STARPU_RW, x);
    cr_assert_eq(*(const float *)contents(x), 0);
}
