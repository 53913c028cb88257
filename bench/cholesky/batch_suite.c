/* Cholesky factors of many matrices of uneven orders. */

#include "bench.h"
#include "failure.h"
#include "peers/cusolver.h"
#include "peers/lapack.h"
#include "yoke_runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LDA_PADDING = 5, CONTENDED_ORDER = 64 };

/* Beyond this a padded batch is mostly padding, or takes longer to make than it is worth. */
#define MOST_PADDED_BYTES 0x1p33

static const struct row {
    const char *workload;
    int size;
    bool quick;
} rows[] = {
    {"uniform-3000", 32, true},         {"uniform-3000", 64, false},
    {"uniform-3000", 128, true},        {"uniform-3000", 256, false},
    {"uniform-3000", 512, false},       {"uniform-60000", 32, true},
    {"uniform-30000", 128, false},      {"skewed-10000", 512, false},
    {"fixed-60000", 32, false},         {"fixed-3000", 128, false},
    {"fixed-3000", 256, false},         {"uniform-100000", 8, true},
    {"uniform-5000", 77, false},        {"skewed-2000", 300, true},
    {"uniform-24", 1500, false},        {"uniform-3000-upper", 128, false},
    {"uniform-3000-float", 256, false}, {"uniform-3000-lda", 100, false},
    {"uniform-3000-solve", 128, true},
};

enum { ROWS = sizeof rows / sizeof *rows };

static bool consume(const char **text, const char *word)
{
    const bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

/* A workload's name is its recipe. */
static struct problem read_problem(const char *workload, int size)
{
    static const char *const kinds[] = {[YOKE_ORDERS_UNIFORM] = "uniform-",
                                        [YOKE_ORDERS_SKEWED] = "skewed-",
                                        [YOKE_ORDERS_FIXED] = "fixed-"};
    struct yoke_batch_recipe recipe = {.largest = size};
    const char *rest = workload;
    while (recipe.orders < YOKE_ORDERS_FIXED && !consume(&rest, kinds[recipe.orders]))
        recipe.orders++;
    const bool has_kind = rest != workload || consume(&rest, kinds[recipe.orders]);
    const long count = strtol(rest, (char **)&rest, 10);
    recipe.triangle = consume(&rest, "-upper") ? YOKE_UPPER : YOKE_LOWER;
    recipe.padding = consume(&rest, "-lda") ? LDA_PADDING : 0;
    recipe.floats = consume(&rest, "-float");
    struct problem problem = {workload, .solves = !recipe.floats && consume(&rest, "-solve")};
    if (!has_kind || *rest || count < 1 || count > YOKE_MAX_BATCH_COUNT)
        die(2,
            "unknown workload '%s'; the form is "
            "uniform|skewed|fixed-COUNT[-upper][-lda][-float|-solve]",
            workload);
    recipe.count = (int)count;
    if (size > YOKE_MAX_BATCH_ORDER || yoke_batch_recipe_length(&recipe) > 0.9 * UINT32_MAX)
        die(2, "%s is too large at size %d", workload, size);
    require_memory("this size", yoke_batch_recipe_length(&recipe) * (problem.solves ? 24 : 8));
    must(yoke_batch_shape_create(&recipe, &problem.shape));
    return problem;
}

static int choose_problems(struct problem problems[ROWS])
{
    int count = 0;
    for (const struct row *row = rows; row < rows + ROWS; row++)
        if ((!settings.workload || strcmp(settings.workload, row->workload) == 0) &&
            (!settings.size || settings.size == row->size) &&
            (!settings.quick || row->quick || settings.workload || settings.size))
            problems[count++] = read_problem(row->workload, row->size);
    if (!count)
        problems[count++] = read_problem(settings.workload ? settings.workload : rows->workload,
                                         settings.size ? settings.size : rows->size);
    return count;
}

static bool is_worth_padding(const struct yoke_batch_shape *shape)
{
    const double largest = shape->recipe.largest;
    return shape->recipe.orders != YOKE_ORDERS_FIXED &&
           largest * largest * shape->recipe.count * (double)shape->element_size <=
               MOST_PADDED_BYTES;
}

static const struct runner *faster_of(const struct runner *usual, const struct runner *optional)
{
    return optional->run && optional->seconds < usual->seconds ? optional : usual;
}

static void measure_problem(const struct problem *problem)
{
    const struct memory *memory = device_memory();
    const bool on_pointers = memory != &opencl_memory, on_host = memory == &host_memory;
    const bool cuda = can_use_cuda();
    enum { YOKE, DEVICE_DRIVEN, ON_HANDLES, GROUPED, PADDED, LAPACK, NARROW_LAPACK, RUNNERS };
    struct runner runners[RUNNERS] = {
        [YOKE] = {"yoke", on_pointers ? yoke_on_pointers : yoke_on_handles, .memory = memory},
        [DEVICE_DRIVEN] = {"device_driven_seconds", nullptr, .memory = memory},
        [ON_HANDLES] = {"starpu_data_seconds", nullptr, .memory = memory},
        [GROUPED] = {"cusolver", cuda ? cusolver_grouped : nullptr, .memory = &cuda_memory},
        [PADDED] = {"cusolver", nullptr, .memory = &cuda_memory},
        [LAPACK] = {"lapack", lapack_loop, .memory = &host_memory},
        [NARROW_LAPACK] = {"lapack", nullptr, .memory = &host_memory}};
    if (problem->shape.recipe.largest <= CONTENDED_ORDER)
        runners[NARROW_LAPACK].run = lapack_narrow_loop;
    if (!on_host)
        runners[DEVICE_DRIVEN].run =
            on_pointers ? yoke_on_pointers_unplanned : yoke_on_handles_unplanned;
    if (!on_host && on_pointers)
        runners[ON_HANDLES].run = yoke_on_handles;
    if (cuda && is_worth_padding(&problem->shape))
        runners[PADDED].run = cusolver_padded;

    /* A GPU that waited for the host's turns would start each of its own half asleep. */
    race_runners(problem, runners, settings.on_gpu ? LAPACK : RUNNERS);
    if (settings.on_gpu)
        race_runners(problem, &runners[LAPACK], RUNNERS - LAPACK);

    json_t *extras = json_object();
    for (int i = DEVICE_DRIVEN; i <= ON_HANDLES; i++)
        if (runners[i].run)
            json_object_set_new(extras, runners[i].name, json_real(runners[i].seconds));
    if (cuda)
        report_runners(problem, &runners[YOKE], faster_of(&runners[GROUPED], &runners[PADDED]),
                       extras);
    report_runners(problem, &runners[YOKE], faster_of(&runners[LAPACK], &runners[NARROW_LAPACK]),
                   extras);
    json_decref(extras);
}

void cholesky_batch_suite(void)
{
    struct problem problems[ROWS];
    const int count = choose_problems(problems);
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes = MAX(bytes, problems[i].shape.length * problems[i].shape.element_size);
    start_yoke((struct yoke_options){0});
    void *operand = operand_allocate(bytes);
    for (int i = 0; i < count; i++) {
        problems[i].operand = operand;
        problem_open(&problems[i]);
        measure_problem(&problems[i]);
        problem_close(&problems[i]);
    }
    operand_free(operand);
    must(yoke_shutdown());
}
