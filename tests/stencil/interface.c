/* Stencils against closed forms, beside other tasks, and given wrong. */

#include "stencil/pair.h"
#include "support/fixture.h"

#include <math.h>
#include <yoke/stencil.h>

extern struct yoke_kernel ripple, smooth, count_up, scramble_second;

TestSuite(stencil, .init = start, .fini = stop);

enum { NX = 96, NY = 61, STEPS = 37 };

static const struct yoke_face wrap = {.kind = YOKE_FACE_PERIODIC};
static const float rate = 0.1f;

static struct yoke_stencil_spec smoothing(starpu_data_handle_t t, starpu_data_handle_t energy)
{
    return (struct yoke_stencil_spec){
        .stages = {&smooth},
        .size = {NX, NY},
        .faces = {{wrap, wrap}, {wrap, wrap}},
        .arguments = {YOKE_DATA("t", t), YOKE_NAMED(rate), YOKE_DATA("energy", energy)}};
}

static double wave_at(int i)
{
    return sin(2 * M_PI * 3 * (i % NX) / NX + 2 * M_PI * 2 * (int)(i / NX) / NY);
}

static double decay_along(double angle)
{
    return rate * (32 * cos(angle) - 2 * cos(2 * angle) - 30) / 12;
}

/* A plane wave only decays. A plain task flips its sign half way. */
Test(stencil, a_wave_decays_as_the_formula_says)
{
    static float start_values[NX * NY];
    for (int i = 0; i < NX * NY; i++)
        start_values[i] = (float)wave_at(i);
    starpu_data_handle_t t = VECTOR_OF(start_values),
                         energy = new_vector(2 * STEPS, sizeof(double));
    const struct yoke_stencil_spec spec = smoothing(t, energy);
    struct yoke_stencil *stencil;
    OK(yoke_stencil_create(&spec, nullptr, &stencil));
    OK(yoke_stencil_prepare(stencil));
    OK(yoke_stencil_advance(stencil, STEPS));
    INSERT(&negate, YOKE_RANGE(NX * NY), STARPU_RW, t);
    OK(yoke_stencil_advance(stencil, STEPS));
    cr_assert_gt(yoke_stencil_tiling(stencil, 0).depth, 1);
    yoke_stencil_destroy(stencil);

    const double factor = 1 + decay_along(2 * M_PI * 3 / NX) + decay_along(2 * M_PI * 2 / NY);
    const float *values = contents(t);
    double error = 0;
    for (int i = 0; i < NX * NY; i++)
        error = fmax(error, fabs(values[i] + wave_at(i) * pow(factor, 2 * STEPS)));
    cr_assert_lt(error, 2e-6);
    const double *energies = contents(energy);
    for (int step = 0; step < 2 * STEPS; step++)
        cr_assert_float_eq(energies[step] / (0.5 * NX * NY * pow(factor, 2 * step + 2)), 1, 1e-5);
}

/* At a Courant number of 1, a pulse moves exactly one cell a step. It takes several resident
 * passes. */
Test(stencil, a_pulse_of_structs_goes_round_a_ring)
{
    enum { LENGTH = 1009, TRAVEL = 1500 };
    static struct pair string[LENGTH] = {[4].before = 7, [5].now = 7};
    starpu_data_handle_t u = VECTOR_OF(string);
    const struct yoke_stencil_spec spec = {.stages = {&ripple},
                                           .size = {LENGTH},
                                           .faces = {{wrap, wrap}},
                                           .arguments = {YOKE_DATA("u", u)}};
    struct yoke_stencil *stencil;
    OK(yoke_stencil_create(&spec, nullptr, &stencil));
    struct yoke_recording *recording;
    OK(yoke_record_begin(YOKE_BRANCHED));
    FAILS(yoke_stencil_advance(stencil, 1), YOKE_INVALID, "cannot be recorded");
    OK(yoke_record_end(&recording));
    yoke_recording_destroy(recording);
    OK(yoke_stencil_advance(stencil, TRAVEL));
    yoke_stencil_destroy(stencil);
    const struct pair *values = contents(u);
    for (int i = 0; i < LENGTH; i++)
        cr_assert_eq(values[i].now, i == (5 + TRAVEL) % LENGTH ? 7 : 0, "cell %d", i);
}

Test(stencil, a_wide_grid_reduces)
{
    enum { WIDTH = 30011, HEIGHT = 40 };
    starpu_data_handle_t sum = new_vector(1, sizeof(double)),
                         least = new_vector(1, sizeof(int64_t));
    const struct yoke_stencil_spec spec = {
        .stages = {&count_up},
        .size = {WIDTH, HEIGHT},
        .arguments = {YOKE_DATA("n", new_vector(WIDTH * HEIGHT, sizeof(int))),
                      YOKE_DATA("sum", sum), YOKE_DATA("least", least)}};
    struct yoke_stencil *stencil;
    OK(yoke_stencil_create(&spec, nullptr, &stencil));
    OK(yoke_stencil_advance(stencil, 150));
    yoke_stencil_destroy(stencil);
    cr_assert_eq(*(const double *)contents(sum), 150.0 * HEIGHT * (2 * WIDTH - 2));
    cr_assert_eq(*(const int64_t *)contents(least), 150);
}

Test(stencil, mistakes_are_refused)
{
    const struct yoke_stencil_spec good = smoothing(new_vector(NX * NY, 4), new_vector(1, 8));
    struct yoke_stencil *stencil;
#define REFUSED(change, words)                                                      \
    do {                                                                            \
        struct yoke_stencil_spec spec = good;                                       \
        struct yoke_stencil_options options = {0};                                  \
        change;                                                                     \
        FAILS(yoke_stencil_create(&spec, &options, &stencil), YOKE_INVALID, words); \
    } while (0)
    REFUSED(spec.stages[0] = nullptr, "needs a stage");
    REFUSED(spec.stages[1] = &scramble_second, "from one file");
    REFUSED(spec.stages[1] = &smooth, "belong to one stage");
    REFUSED(spec.stages[1] = &negate, "only a kernel may have");
    REFUSED(spec.size[0]++, "has 5856 elements, and the grid has 5917");
    REFUSED(spec.size[2] = 1 << 30, "a grid has from 1 to");
    REFUSED(spec.faces[1][0].kind = YOKE_FACE_CLAMP, "only one face along y");
    REFUSED(spec.faces[2][0].kind = YOKE_FACE_RULE, "and a rule");
    REFUSED(spec.arguments[1].name = "speed", "no stage has a parameter called 'speed'");
    REFUSED(spec.arguments[1].size = 8, "has 8 bytes");
    REFUSED(spec.arguments[2].name = nullptr, "no argument is called 'energy'");
    REFUSED(spec.arguments[2].data = spec.arguments[0].data, "the same data");
    REFUSED((options.tiling = (struct yoke_tiling){YOKE_FORM_REGISTERS, 4, {16, 32}, {1, 1}}),
            "all halo");
    FAILS(yoke_task_insert(&smooth, 0), YOKE_BAD_KERNEL, "a stencil's stage");
}

Test(stencil, a_neighbour_out_of_reach_does_not_compile)
{
    only_on("cpu");
    static const char *const reaches[] = {"YOKE_STAR(2, 1)", "YOKE_BOX(1, 1)", "YOKE_FORWARD(3, 2)",
                                          "YOKE_BOX(2, 1)"};
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        char source[256];
        snprintf(
            source, sizeof source,
            "YOKE_STAGE(test, %s, YOKE_FIELD_INOUT(int, u)) { YOKE_NEW(u) = YOKE_NEAR(u, -1, 1); }",
            reaches[i]);
        struct yoke_kernel *stage;
        if (i + 1 < COUNT_OF(reaches))
            FAILS(yoke_kernel_create(source, "test", nullptr, &stage), YOKE_BAD_KERNEL,
                  "beyond the reach");
        else
            kernel_from(source);
    }
}

Test(stencil_memory, a_grid_that_cannot_fit_is_refused_with_its_size, .fini = stop)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for a device with a memory of its own");
    start_with((struct yoke_options){.device_memory_mib = 20});
    struct yoke_stencil_spec spec = smoothing(new_vector(2048 * 1536, 4), new_vector(1, 8));
    spec.size[0] = 2048;
    spec.size[1] = 1536;
    struct yoke_stencil *stencil;
    FAILS(yoke_stencil_create(&spec, nullptr, &stencil), YOKE_NO_MEMORY, "need 24.0 MiB");
}
