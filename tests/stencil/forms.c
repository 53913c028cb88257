/* Each form, on random stencils, against plain loops. Every case is compiled anew, so there are
 * few: YOKE_TEST_SEEDS=N tries N of each kind. */

#include "stencil/oracle.h"

#include <criterion/parameterized.h>
#include <sys/param.h>

TestSuite(forms, .fini = stop);

enum { MOST_SEEDS = 1000 };

static struct criterion_test_params seeds(int first, int usual_count)
{
    static int numbers[8][MOST_SEEDS], lists;
    const char *asked = getenv("YOKE_TEST_SEEDS");
    const int count = asked ? MIN((int)strtol(asked, nullptr, 10), MOST_SEEDS) : usual_count;
    int *list = numbers[lists++];
    for (int i = 0; i < count; i++)
        list[i] = first + i;
    return cr_make_param_array(int, list, (size_t)count);
}

static int halo_of(const struct scramble *scramble, int axis, int depth)
{
    int halo = 0;
    for (const struct yoke_reach *reach = scramble->reaches;
         reach < scramble->reaches + scramble->stage_count; reach++)
        halo += axis < reach->axes ? depth * (reach->back + reach->ahead) : 0;
    return halo;
}

static void draw_size(struct scramble *scramble, int most)
{
    static const int sides[] = {1, 2, 3, 5, 8, 13, 17, 23, 32, 37, 61, 67, 131, 257};
    int count = COUNT_OF(sides);
    while (sides[count - 1] > most)
        count--;
    for (int axis = 0; axis < 3; axis++)
        scramble->size[axis] = axis < scramble->reaches->axes ? sides[draw(scramble, 0, count - 1)]
                                                              : draw(scramble, 1, 2);
}

/* Small tiles, so that a small grid has many. They are drawn until a GPU could run them. */
static struct yoke_tiling draw_tiling(struct scramble *scramble, enum yoke_form form)
{
    for (;;) {
        draw_size(scramble, scramble->reaches->axes == 3 ? 23 : 67);
        struct yoke_tiling tiling = {.form = form, .depth = draw(scramble, 1, 4)};
        int lanes = 1, patch = 1, teams = 1;
        for (int axis = 0; axis < 3; axis++) {
            const int size = scramble->size[axis],
                      side = form != YOKE_FORM_CACHE ? draw(scramble, 1, 3) : 1;
            tiling.tile[axis] = MIN(
                roundup(halo_of(scramble, axis, tiling.depth) + draw(scramble, 1, 6), side), size);
            patch *= tiling.patch[axis] = tiling.tile[axis] % side ? 1 : side;
            lanes *= tiling.tile[axis] / tiling.patch[axis];
            if (tiling.tile[axis] < size)
                teams *= howmany(size, tiling.tile[axis] - halo_of(scramble, axis, tiling.depth));
        }
        if (lanes <= 256 && patch <= 6 &&
            (form != YOKE_FORM_RESIDENT || (teams > 1 && teams <= 16)))
            return tiling;
    }
}

static void check_drawn_tiling(int seed, enum yoke_form form)
{
    start();
    struct scramble scramble = draw_scramble(seed);
    scramble.feeds = form == YOKE_FORM_RESIDENT ? 0 : scramble.feeds;
    const struct yoke_stencil_options options = {.tiling = draw_tiling(&scramble, form)};
    check_scramble(&scramble, &options);
}

ParameterizedTestParameters(forms, plain)
{
    return seeds(0, 2);
}

ParameterizedTest(const int *seed, forms, plain)
{
    check_drawn_tiling(*seed, YOKE_FORM_PLAIN);
}

ParameterizedTestParameters(forms, registers)
{
    return seeds(1000, 4);
}

ParameterizedTest(const int *seed, forms, registers)
{
    check_drawn_tiling(*seed, YOKE_FORM_REGISTERS);
}

ParameterizedTestParameters(forms, resident)
{
    return seeds(6000, 4);
}

ParameterizedTest(const int *seed, forms, resident)
{
    only_on("cuda");
    check_drawn_tiling(*seed, YOKE_FORM_RESIDENT);
}

Test(forms, resident_and_thin)
{
    only_on("cuda");
    start();
    struct scramble scramble = draw_scramble(6100);
    scramble.reaches[0] = scramble.reaches[1] = (struct yoke_reach){3, 1, 1, false};
    scramble.feeds = 0;
    memcpy(scramble.size, (int[]){23, 17, 5}, sizeof scramble.size);
    check_scramble(&scramble, &(struct yoke_stencil_options){
                                  .tiling = {YOKE_FORM_RESIDENT, 2, {13, 12, 5}, {1, 3, 1}}});
}

ParameterizedTestParameters(forms, cache)
{
    return seeds(2000, 4);
}

ParameterizedTest(const int *seed, forms, cache)
{
    check_drawn_tiling(*seed, YOKE_FORM_CACHE);
}

ParameterizedTestParameters(forms, planned)
{
    return seeds(3000, 3);
}

/* The first grid is a single cell. */
ParameterizedTest(const int *seed, forms, planned)
{
    start();
    struct scramble scramble = draw_scramble(*seed);
    draw_size(&scramble, scramble.reaches->axes == 3 ? 37 : 257);
    for (int axis = 0; *seed == 3000 && axis < 3; axis++)
        scramble.size[axis] = 1;
    check_scramble(&scramble, nullptr);
}

static void check_slabs(int seed, const int *devices, int count)
{
    struct scramble scramble = draw_scramble(seed);
    const int axes = scramble.reaches->axes;
    draw_size(&scramble, axes == 3 ? 13 : 67);
    scramble.size[2] = 1;
    scramble.size[axes - 1] = draw(&scramble, 12 * count, 40 * count);
    struct yoke_stencil_options options = {.slab_count = count,
                                           .tiling.form = draw(&scramble, 0, 4) ? YOKE_FORM_AUTO
                                                                                : YOKE_FORM_PLAIN};
    const bool has_weights = draw(&scramble, 0, 1);
    for (int slab = 0; slab < count; slab++)
        options.slabs[slab] =
            (struct yoke_slab){devices[slab], has_weights ? draw(&scramble, 1, 3) : 0};
    check_scramble(&scramble, &options);
}

/* Lists the devices of the backend under test. */
static int find_devices(int *devices)
{
    struct yoke_device_info device;
    int count = 0;
    for (int i = 0; yoke_device_at(i, &device) && count < YOKE_MAX_SLABS; i++)
        if (backend_is(device.backend))
            devices[count++] = i;
    return count;
}

ParameterizedTestParameters(forms, slabs)
{
    return seeds(4000, 2);
}

/* PoCL gives four devices. Where there are fewer, slabs share them. */
ParameterizedTest(const int *seed, forms, slabs)
{
    setenv("POCL_DEVICES", "pthread pthread pthread pthread", 1);
    start();
    int devices[YOKE_MAX_SLABS];
    const int count = find_devices(devices);
    for (int slab = count; slab < 4; slab++)
        devices[slab] = devices[slab - count];
    check_slabs(*seed, devices, 4);
}

ParameterizedTestParameters(forms, slabs_on_cpu_and_gpu)
{
    return seeds(5000, 3);
}

ParameterizedTest(const int *seed, forms, slabs_on_cpu_and_gpu)
{
    if (backend_is("cpu"))
        cr_skip_test("this is for a GPU's backend");
    OK(yoke_init(&(struct yoke_options){.backend = "auto", .cpu_workers = 3}));
    int devices[YOKE_MAX_SLABS];
    if (!find_devices(devices))
        cr_skip_test("there is no GPU to work beside the CPU");
    struct yoke_device_info device;
    for (devices[1] = 0; yoke_device_at(devices[1], &device) && strcmp(device.backend, "cpu") != 0;)
        devices[1]++;
    check_slabs(*seed, devices, 2);
}
