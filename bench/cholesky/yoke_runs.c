#include "yoke_runs.h"

#include "bench.h"
#include "peers/cusolver.h"

#include <sys/param.h>

static struct yoke_cholesky_plan *make_plan(const struct stage *stage)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    struct yoke_cholesky_plan *plan;
    must(yoke_cholesky_plan_create(shape->recipe.count, shape->orders, nullptr, &plan));
    return plan;
}

static yoke_status call_on_pointers(const struct stage *stage, const struct yoke_batch_place *place)
{
    const struct yoke_batch_recipe *recipe = &stage->problem->shape.recipe;
    void *const *a = stage->arrays;
    if (stage->problem->solves)
        return yoke_dpotrs_vbatched(recipe->triangle, a[ORDERS], 1, a[POINTERS], a[STRIDES],
                                    a[SIDE_POINTERS], a[ORDERS], a[INFO], recipe->count, place);
    if (recipe->floats)
        return yoke_spotrf_vbatched(recipe->triangle, a[ORDERS], a[POINTERS], a[STRIDES], a[INFO],
                                    recipe->count, place);
    return yoke_dpotrf_vbatched(recipe->triangle, a[ORDERS], a[POINTERS], a[STRIDES], a[INFO],
                                recipe->count, place);
}

static double time_on_pointers(const struct stage *stage, bool plans)
{
    const bool on_device = stage->memory != &host_memory;
    struct yoke_batch_place place = {on_device, .stream = on_device ? cuda_stream() : nullptr};
    const double began = yoke_seconds();
    place.plan = plans && on_device ? make_plan(stage) : nullptr;
    must(call_on_pointers(stage, &place));
    if (on_device)
        cuda_wait_for_stream();
    yoke_cholesky_plan_destroy(place.plan);
    return yoke_seconds() - began;
}

double yoke_on_pointers(const struct stage *stage, [[maybe_unused]] struct remarks *remarks)
{
    return time_on_pointers(stage, true);
}

double yoke_on_pointers_unplanned(const struct stage *stage,
                                  [[maybe_unused]] struct remarks *remarks)
{
    return time_on_pointers(stage, false);
}

static int node_of(const struct stage *stage)
{
    return stage->memory == &host_memory ? STARPU_MAIN_RAM : (int)device_node();
}

static void register_arrays(const struct stage *stage, starpu_data_handle_t handles[ARRAYS])
{
    const size_t real = stage->problem->shape.element_size;
    const size_t sizes[ARRAYS] = {[OPERAND] = real,           [FACTORS] = real,
                                  [ORDERS] = sizeof(int),     [STRIDES] = sizeof(int),
                                  [STARTS] = sizeof(int64_t), [SIDE_STARTS] = sizeof(int64_t),
                                  [INFO] = sizeof(int)};
    for (int i = 0; i < ARRAYS; i++)
        if (sizes[i] && stage->bytes[i])
            starpu_vector_data_register(&handles[i], node_of(stage), (uintptr_t)stage->arrays[i],
                                        (uint32_t)(stage->bytes[i] / sizes[i]), sizes[i]);
}

static double time_on_handles(const struct stage *stage, bool plans)
{
    const struct problem *problem = stage->problem;
    starpu_data_handle_t h[ARRAYS] = {0};
    register_arrays(stage, h);
    const struct yoke_cholesky_batch batch = {
        .count = problem->shape.recipe.count,
        .triangle = problem->shape.recipe.triangle,
        .orders = h[ORDERS],
        .matrices = {h[problem->solves ? FACTORS : OPERAND], h[STARTS], h[STRIDES]},
        .info = h[INFO]};
    const struct yoke_matrices sides = {h[OPERAND], h[SIDE_STARTS], h[ORDERS]};

    const double began = yoke_seconds();
    struct yoke_cholesky_plan *plan = plans ? make_plan(stage) : nullptr;
    must(problem->solves ? yoke_cholesky_batch_solve(&batch, plan, &sides, 1)
                         : yoke_cholesky_batch_factor(&batch, plan));
    must(yoke_wait());
    yoke_cholesky_plan_destroy(plan);
    const double seconds = yoke_seconds() - began;

    for (int i = 0; i < ARRAYS; i++)
        if (h[i])
            starpu_data_unregister(h[i]);
    return seconds;
}

double yoke_on_handles(const struct stage *stage, [[maybe_unused]] struct remarks *remarks)
{
    return time_on_handles(stage, true);
}

double yoke_on_handles_unplanned(const struct stage *stage,
                                 [[maybe_unused]] struct remarks *remarks)
{
    return time_on_handles(stage, false);
}

static double time_tiles(const struct stage *stage, int tile, struct remarks *remarks)
{
    const uint32_t n = (uint32_t)stage->problem->shape.recipe.largest;
    starpu_data_handle_t matrix;
    struct yoke_cholesky_report report;
    const double began = yoke_seconds();
    starpu_matrix_data_register(&matrix, node_of(stage), (uintptr_t)stage->arrays[OPERAND], n, n, n,
                                sizeof(double));
    must(yoke_cholesky_factor(matrix, &(struct yoke_cholesky_options){.tile = tile}, &report));
    starpu_data_unregister(matrix);
    const double seconds = yoke_seconds() - began;
    stage->memory->put(stage->arrays[INFO], &report.info, sizeof report.info);
    remarks->tile = report.tile;
    return seconds;
}

double yoke_by_tiles(const struct stage *stage, struct remarks *remarks)
{
    return time_tiles(stage, settings.tile, remarks);
}

double yoke_by_quarters(const struct stage *stage, struct remarks *remarks)
{
    return time_tiles(stage, howmany(stage->problem->shape.recipe.largest, 4), remarks);
}
