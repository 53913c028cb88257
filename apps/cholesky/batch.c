/* yoke cholesky-batch: the factors of many random matrices, each of its own order. */

#include "cholesky/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_DEVICES = 16 };

/* For the shape, the plan and the check. */
#define BYTES_PER_MEMBER 48.0
#define BYTES_PER_ROW 32.0

static const char *const size_names[] = {[YOKE_ORDERS_UNIFORM] = "uniform",
                                         [YOKE_ORDERS_SKEWED] = "skewed",
                                         [YOKE_ORDERS_FIXED] = "fixed",
                                         nullptr};

static struct {
    long count, largest;
    const char *sizes, *devices;
    bool device_driven;
} given = {3000, 128, .sizes = "uniform"};

static const struct app_option options[] = {
    {"count", "C", "how many matrices (default: 3000)", .number = &given.count,
     .most = YOKE_MAX_BATCH_COUNT},
    {"max-size", "N", "the largest order (default: 128)", .number = &given.largest, .least = 1,
     .most = YOKE_MAX_BATCH_ORDER},
    {"sizes", "S", "uniform (the default), skewed or fixed", .text = &given.sizes},
    {"device-driven", "", "make no plan: the device sorts the batch itself",
     .flag = &given.device_driven},
    {"devices", "I,J", "split the batch over these devices, as `yoke info` numbers them",
     .text = &given.devices},
    {0}};

struct job {
    struct yoke_cholesky_plan_options split;
    int *info;
};

static struct yoke_batch_shape make_shape(void)
{
    const struct yoke_batch_recipe recipe = make_recipe(
        (int)given.count, (int)given.largest, read_choice("sizes", given.sizes, size_names));
    const double length = yoke_batch_recipe_length(&recipe);
    const double most_rows = sqrt(length * recipe.count);
    const double held = yoke_is_simulated() ? 0 : length;
    require_memory("this batch", held * (double)element_size() + BYTES_PER_ROW * most_rows +
                                     BYTES_PER_MEMBER * recipe.count);
    struct yoke_batch_shape shape;
    must(yoke_batch_shape_create(&recipe, &shape));
    if (shape.length > UINT32_MAX)
        fail(EXIT_USAGE, "this batch has %zu entries, and a StarPU vector holds %u at most",
             shape.length, UINT32_MAX);
    return shape;
}

/* Keeps the copy out of the time. StarPU would wait for ever for a buffer that the device refuses,
 * and OpenCL promises a quarter of its memory for one, so a larger batch is left to the library. */
static void send_ahead(starpu_data_handle_t values)
{
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && strcmp(device.backend, yoke_backend_name()) != 0;)
        i++;
    if (!given.devices && starpu_data_get_size(values) <= device.memory / 4)
        starpu_data_fetch_on_node(values, device.memory_node, 0);
}

static double factor(const struct problem *problem, void *context)
{
    const struct job *job = context;
    const struct yoke_batch_shape *shape = &problem->shape;
    const size_t count = (size_t)MAX(shape->recipe.count, 1); /* StarPU has no empty vectors. */
    const struct yoke_cholesky_batch batch = {
        .count = shape->recipe.count,
        .triangle = shape->recipe.triangle,
        .orders = share_array(shape->orders, count, sizeof(int)),
        .matrices = {share_array(problem->values, MAX(shape->length, 1), shape->element_size),
                     share_array(shape->starts, count, sizeof(int64_t)),
                     share_array(shape->strides, count, sizeof(int))},
        .info = share_array(job->info, count, sizeof(int))};
    send_ahead(batch.matrices.values);

    const double began = yoke_seconds();
    struct yoke_cholesky_plan *plan = nullptr;
    if (!given.device_driven)
        must(yoke_cholesky_plan_create(batch.count, shape->orders, &job->split, &plan));
    must(yoke_cholesky_batch_factor(&batch, plan));
    must(yoke_wait());
    yoke_cholesky_plan_destroy(plan);
    const double seconds = yoke_seconds() - began;

    starpu_data_unregister(batch.orders);
    starpu_data_unregister(batch.matrices.values);
    starpu_data_unregister(batch.matrices.starts);
    starpu_data_unregister(batch.matrices.strides);
    starpu_data_unregister(batch.info);
    return seconds;
}

static void run(void)
{
    if (given.devices && given.device_driven)
        fail(EXIT_USAGE, "--devices needs a plan, so it does not go with --device-driven");
    int devices[MAX_DEVICES];
    struct job job = {.split.devices = devices};
    if (given.devices)
        job.split.device_count =
            read_numbers("devices", given.devices, "0,1", 1, MAX_DEVICES, devices);
    struct problem problem = problem_open(make_shape(), nullptr);
    job.info = zeroed_array((size_t)given.count, sizeof(int));

    json_t *result = problem_factor(&problem, factor, &job);
    int failed = 0, first = 0;
    for (int i = 0; i < given.count; i++)
        if (job.info[i] && !failed++)
            first = i;
    json_object_update_new(result, json_pack("{si si ss ss}", "count", (int)given.count, "max_size",
                                             (int)given.largest, "sizes", given.sizes, "driven_by",
                                             given.device_driven ? "device" : "host"));
    if (!yoke_is_simulated()) {
        json_object_set_new(result, "failed", json_integer(failed));
        add_checked(result, "residual", &problem, problem_residual(&problem, job.info));
    }
    problem_close(&problem);
    print_result(result);
    flush_results();
    if (failed)
        fail(EXIT_MATHEMATICS,
             "%d matrices were not factored; the first is number %d, with info %d", failed, first,
             job.info[first]);
    free(job.info);
}

const struct app cholesky_batch_app = {"cholesky-batch",
                                       "Factor many random matrices, each of its own order.",
                                       {options, problem_option_table},
                                       run,
                                       nullptr};
