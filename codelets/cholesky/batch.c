/* Batches in StarPU's data: checking a call, and launching it on one device. */

#include "batch.h"

#include "tasks/workspace.h"

extern struct yoke_kernel yoke_factor_batch, yoke_factor_batch_f32, yoke_factor_batch_narrow,
    yoke_factor_batch_narrow_f32, yoke_solve_batch, yoke_solve_batch_f32;

struct launch {
    const struct yoke_batch_job *job;
    const struct yoke_device *device;
    bool is_pinned;
    starpu_data_handle_t bins;
    enum starpu_data_access_mode info_mode;
};

static yoke_status launch_solve(const struct launch *launch)
{
    const struct yoke_cholesky_batch *batch = &launch->job->batch;
    const struct yoke_matrices *factors = &batch->matrices, *sides = &launch->job->sides;
    return yoke_task_insert(
        KERNEL_FOR(factors->values, yoke_solve_batch),
        YOKE_RANGE(batch->count, howmany(launch->job->call.sides.columns, YOKE_SIDES_A_TEAM)),
        STARPU_R, factors->values, STARPU_R, factors->starts, STARPU_R, batch->orders, STARPU_R,
        factors->strides, STARPU_R, launch->bins, STARPU_RW, batch->info, STARPU_RW, sides->values,
        STARPU_R, sides->starts, STARPU_R, sides->strides, YOKE_ARG(launch->job->call),
        ON_DEVICE(launch->device, launch->is_pinned));
}

/* Factors the members at some places in the bins, if their orders are those that are `taken`. */
static yoke_status launch_factor(struct launch *launch, struct yoke_kernel *kernel, int first,
                                 int end, int taken)
{
    if (first == end)
        return YOKE_OK;
    const struct yoke_cholesky_batch *batch = &launch->job->batch;
    const enum starpu_data_access_mode info_mode = launch->info_mode;
    launch->info_mode = STARPU_RW;
    /* YOKE_CHECK wants all of a STARPU_W buffer written, and scratch cannot join a group. */
    const enum starpu_data_access_mode work_mode =
        yoke_machine.options.check ? STARPU_SCRATCH : STARPU_W;
    return yoke_task_insert(
        kernel, YOKE_BOUNDS(first, end, taken, taken + 1), STARPU_RW, batch->matrices.values,
        STARPU_R, batch->matrices.starts, STARPU_R, batch->orders, STARPU_R,
        batch->matrices.strides, STARPU_R, launch->bins, info_mode, batch->info, work_mode,
        yoke_workspace(launch->device, batch->info, YOKE_BATCH_WORK(batch->count)),
        YOKE_ARG(launch->job->call.factors), ON_DEVICE(launch->device, launch->is_pinned));
}

/* An override takes the whole batch, whatever the range, so it must be launched just once. */
static bool may_meet_override(const struct launch *launch)
{
    for (int i = 0; i < yoke_machine.device_count; i++) {
        const struct yoke_device *device = &yoke_machine.devices[i];
        if ((launch->is_pinned ? device == launch->device
                               : device->backend == launch->device->backend) &&
            yoke_override_find(device, yoke_factor_batch.name))
            return true;
    }
    return false;
}

static yoke_status launch_factors(struct launch *launch, const int *bins)
{
    const struct yoke_batch_call *call = &launch->job->call.factors;
    starpu_data_handle_t values = launch->job->batch.matrices.values;
    struct yoke_kernel *wide = KERNEL_FOR(values, yoke_factor_batch);
    struct yoke_kernel *narrow = KERNEL_FOR(values, yoke_factor_batch_narrow);
    if (may_meet_override(launch) || yoke_machine.options.check)
        return launch_factor(launch, wide, 0, call->count, YOKE_ALL_ORDERS);
    if (!bins && call->largest > YOKE_NARROW_ORDER) {
        YOKE_TRY(launch_factor(launch, wide, 0, call->count, YOKE_WIDE_ORDERS));
        return launch_factor(launch, narrow, 0, call->count, YOKE_NARROW_ORDERS);
    }
    int wide_count = 0;
    for (int bin = yoke_bin_of(YOKE_NARROW_ORDER) + 1; bins && bin < YOKE_BIN_COUNT; bin++)
        wide_count += bins[bin];
    YOKE_TRY(launch_factor(launch, wide, 0, wide_count, YOKE_ALL_ORDERS));
    return launch_factor(launch, narrow, wide_count, call->count, YOKE_ALL_ORDERS);
}

enum starpu_data_access_mode yoke_batch_info_mode(const struct yoke_cholesky_batch *batch)
{
    const bool has_contents = starpu_data_get_home_node(batch->info) >= 0;
    const bool is_longer = starpu_vector_get_nx(batch->info) > (size_t)batch->count;
    return has_contents && (is_longer || yoke_machine.options.check) ? STARPU_RW : STARPU_W;
}

yoke_status yoke_batch_submit(const struct yoke_batch_job *job, struct yoke_cholesky_plan *plan)
{
    const int *bins = plan ? plan->bins : nullptr;
    if (bins)
        YOKE_TRY(yoke_plan_share_bins(plan));
    struct launch launch = {.job = job,
                            .device = plan ? plan->devices[0] : yoke_machine.ranking[0],
                            .is_pinned = plan && plan->is_pinned,
                            .bins = bins ? plan->shared_bins : job->batch.orders,
                            .info_mode = yoke_batch_info_mode(&job->batch)};
    return job->call.sides.columns ? launch_solve(&launch) : launch_factors(&launch, bins);
}

struct yoke_batch_solve_call yoke_batch_value(int count, enum yoke_triangle triangle,
                                              const struct yoke_cholesky_plan *plan, int64_t room,
                                              struct yoke_batch_sides sides)
{
    return (struct yoke_batch_solve_call){{.room = room,
                                           .count = count,
                                           .upper = triangle == YOKE_UPPER,
                                           .largest = plan ? plan->largest : YOKE_LARGEST_ORDER,
                                           .is_binned = plan && plan->bins},
                                          sides};
}

yoke_status yoke_batch_check(int count, enum yoke_triangle triangle, int columns,
                             const struct yoke_cholesky_plan *plan)
{
    YOKE_TRY(yoke_require_running());
    if (count < 0 || count > YOKE_MAX_BATCH_COUNT)
        return yoke_fail(YOKE_INVALID, "a batch has from 0 to %d members, not %d",
                         YOKE_MAX_BATCH_COUNT, count);
    if ((unsigned)triangle > YOKE_UPPER)
        return yoke_fail(YOKE_INVALID, "a triangle is YOKE_LOWER or YOKE_UPPER, not %d", triangle);
    if (columns < 0)
        return yoke_fail(YOKE_INVALID, "the sides cannot have %d columns", columns);
    if (plan && plan->count != count)
        return yoke_fail(YOKE_INVALID, "the plan is for %d members, and the batch has %d",
                         plan->count, count);
    return YOKE_OK;
}

/* 0 for anything but a vector. */
static size_t element_size_of(starpu_data_handle_t handle)
{
    return handle && starpu_data_get_interface_id(handle) == STARPU_VECTOR_INTERFACE_ID
               ? starpu_vector_get_elemsize(handle)
               : 0;
}

static yoke_status check_list(const char *owner, const char *name, starpu_data_handle_t list,
                              size_t element_size, int count)
{
    if (element_size_of(list) != element_size)
        return yoke_fail(YOKE_INVALID, "the %s %s must be a StarPU vector of %s", owner, name,
                         element_size == sizeof(int) ? "ints" : "int64_t");
    if (starpu_vector_get_nx(list) < (size_t)count)
        return yoke_fail(YOKE_INVALID, "the %s %s has %zu elements, for %d members", owner, name,
                         (size_t)starpu_vector_get_nx(list), count);
    return YOKE_OK;
}

static yoke_status check_matrices(const char *owner, const struct yoke_matrices *matrices,
                                  int count)
{
    const size_t size = element_size_of(matrices->values);
    if (size != sizeof(double) && size != sizeof(float))
        return yoke_fail(YOKE_INVALID,
                         "the %s `values` must be a StarPU vector of doubles or floats", owner);
    YOKE_TRY(check_list(owner, "`starts`", matrices->starts, sizeof(int64_t), count));
    return check_list(owner, "`strides`", matrices->strides, sizeof(int), count);
}

static yoke_status check_data(const struct yoke_cholesky_batch *batch,
                              const struct yoke_matrices *sides)
{
    YOKE_TRY(check_list("batch's", "`orders`", batch->orders, sizeof(int), batch->count));
    YOKE_TRY(check_list("batch's", "`info`", batch->info, sizeof(int), batch->count));
    YOKE_TRY(check_matrices("batch's", &batch->matrices, batch->count));
    if (!sides)
        return YOKE_OK;
    YOKE_TRY(check_matrices("sides'", sides, batch->count));
    if (sides->values == batch->matrices.values ||
        element_size_of(sides->values) != element_size_of(batch->matrices.values))
        return yoke_fail(YOKE_INVALID,
                         "the sides need a vector of their own, in the factors' precision");
    return YOKE_OK;
}

/* `sides` is NULL for a factorisation. */
static yoke_status run(const struct yoke_cholesky_batch *batch, struct yoke_cholesky_plan *plan,
                       const struct yoke_matrices *sides, int columns)
{
    if (!batch)
        return yoke_fail(YOKE_INVALID, "the batch is NULL");
    YOKE_TRY(yoke_batch_check(batch->count, batch->triangle, columns, plan));
    if (!batch->count || (sides && !columns))
        return YOKE_OK;
    YOKE_TRY(check_data(batch, sides));
    const struct yoke_batch_job job = {
        *batch, sides ? *sides : (struct yoke_matrices){0},
        yoke_batch_value(
            batch->count, batch->triangle, plan, starpu_vector_get_nx(batch->matrices.values),
            (struct yoke_batch_sides){sides ? starpu_vector_get_nx(sides->values) : 0, columns})};
    return plan && plan->device_count > 1 ? yoke_batch_split(&job, plan)
                                          : yoke_batch_submit(&job, plan);
}

yoke_status yoke_cholesky_batch_factor(const struct yoke_cholesky_batch *batch,
                                       struct yoke_cholesky_plan *plan)
{
    return run(batch, plan, nullptr, 0);
}

yoke_status yoke_cholesky_batch_solve(const struct yoke_cholesky_batch *batch,
                                      struct yoke_cholesky_plan *plan,
                                      const struct yoke_matrices *sides, int columns)
{
    return sides ? run(batch, plan, sides, columns) : yoke_fail(YOKE_INVALID, "the sides are NULL");
}
