/* Batches in arrays of pointers. */

#include "batch.h"
#include "batching/recording.h"
#include "tasks/ordered.h"
#include "tasks/stream.h"

extern struct yoke_kernel yoke_factor_batch, yoke_factor_batch_f32, yoke_solve_batch,
    yoke_solve_batch_f32;

static_assert(sizeof(void *) == sizeof(int64_t), "the kernels read pointers as int64_t");

/* Each device has so many parcels under way, while the host packs or unpacks another. */
enum { PARCELS_AHEAD = 2 };

struct pointer_call {
    size_t element_size;
    enum yoke_triangle triangle;
    int count;
    const int *orders;
    char *const *matrices;
    const int *strides;
    int *info;
    bool is_solve;
    int columns;
    char *const *sides;
    const int *side_strides;
    struct yoke_batch_place place;
};

static struct yoke_batch_solve_call value_of(const struct pointer_call *call,
                                             const struct yoke_cholesky_plan *plan)
{
    return yoke_batch_value(call->count, call->triangle, plan, -1,
                            (struct yoke_batch_sides){-1, call->columns});
}

static starpu_data_handle_t borrow(const void *array, int count, size_t element_size)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)array, (uint32_t)count,
                                element_size);
    return yoke_ordered(handle);
}

/* The kernels take the pointers for starts, and `values` only tells them the precision. */
static struct yoke_matrices borrow_matrices(const struct pointer_call *call, double *unused,
                                            char *const *pointers, const int *strides)
{
    return (struct yoke_matrices){borrow(unused, 1, call->element_size),
                                  borrow(pointers, call->count, sizeof(int64_t)),
                                  borrow(strides, call->count, sizeof(int))};
}

static void give_back(const struct yoke_matrices *matrices)
{
    starpu_data_unregister(matrices->values);
    starpu_data_unregister(matrices->starts);
    starpu_data_unregister(matrices->strides);
}

static yoke_status run_in_place(const struct pointer_call *call)
{
    double unused[2] = {0, 0};
    struct yoke_batch_job job = {
        .batch = {call->count, call->triangle, borrow(call->orders, call->count, sizeof(int)),
                  borrow_matrices(call, &unused[0], call->matrices, call->strides),
                  borrow(call->info, call->count, sizeof(int))},
        .call = value_of(call, call->place.plan)};
    if (call->is_solve)
        job.sides = borrow_matrices(call, &unused[1], call->sides, call->side_strides);
    const yoke_status status = yoke_batch_submit(&job, call->place.plan);
    starpu_data_unregister(job.batch.info);
    starpu_data_unregister(job.batch.orders);
    give_back(&job.batch.matrices);
    if (call->is_solve)
        give_back(&job.sides);
    return status;
}

/* Copies the triangles or the sides of a parcel's members into it, or out of it. */
static void copy_members(const struct pointer_call *call, const struct yoke_deal *deal,
                         const struct yoke_parcel *parcel, bool sides, bool packs)
{
    starpu_data_handle_t vector =
        sides ? parcel->job.sides.values : parcel->job.batch.matrices.values;
    char *packed = yoke_batch_hold(vector, packs ? STARPU_W : STARPU_R);
    const size_t size = call->element_size;
    for (int i = 0; i < parcel->count; i++) {
        const int member = parcel->members[i];
        const size_t order = (size_t)deal->orders[member];
        const size_t stride = (size_t)(sides ? call->side_strides : call->strides)[member];
        char *matrix = (sides ? call->sides : call->matrices)[member];
        for (size_t j = 0; order && j < (sides ? (size_t)call->columns : order); j++) {
            const size_t first = !sides && call->triangle == YOKE_LOWER ? j : 0;
            const size_t end = !sides && call->triangle == YOKE_UPPER ? j + 1 : order;
            char *own = matrix + (j * stride + first) * size, *copy = packed + first * size;
            memcpy(packs ? copy : own, packs ? own : copy, (end - first) * size);
            packed += order * size;
        }
    }
    starpu_data_release(vector);
}

static yoke_status send(const struct pointer_call *call, const struct yoke_deal *deal,
                        struct yoke_parcel *parcel)
{
    YOKE_TRY(yoke_parcel_open(deal, parcel));
    copy_members(call, deal, parcel, false, true);
    if (call->is_solve)
        copy_members(call, deal, parcel, true, true);
    return yoke_batch_submit(&parcel->job, parcel->plan);
}

/* After a kernel has failed, the caller's matrices are worth more than the parcel's. */
static yoke_status receive(const struct pointer_call *call, const struct yoke_deal *deal,
                           struct yoke_parcel *parcel)
{
    const int *info = yoke_batch_hold(parcel->job.batch.info, STARPU_R);
    const yoke_status status = yoke_take_deferred_failure();
    for (int i = 0; status == YOKE_OK && i < parcel->count; i++)
        if (info[i])
            call->info[parcel->members[i]] = info[i];
    starpu_data_release(parcel->job.batch.info);
    if (status == YOKE_OK)
        copy_members(call, deal, parcel, call->is_solve, false);
    yoke_parcel_close(parcel);
    return status;
}

static yoke_status pass_parcels(const struct pointer_call *call, const struct yoke_deal *deal,
                                uint32_t ahead)
{
    for (uint32_t i = 0; i < deal->count + ahead; i++) {
        if (i < deal->count)
            YOKE_TRY(send(call, deal, &deal->parcels[i]));
        if (i >= ahead)
            YOKE_TRY(receive(call, deal, &deal->parcels[i - ahead]));
    }
    return YOKE_OK;
}

/* Gives faulty members their `info`. Those that are left out get order 0. */
static void screen(const struct pointer_call *call, struct yoke_batch_solve_call value, int *orders)
{
    for (int i = 0; i < call->count; i++) {
        const int order = call->orders[i], stride = call->strides[i];
        const int64_t start = (int64_t)call->matrices[i];
        if (!call->is_solve)
            call->info[i] = yoke_member_fault(value.factors, order, start, stride);
        else if (!call->info[i])
            call->info[i] = yoke_solve_fault(value, order, start, stride, (int64_t)call->sides[i],
                                             call->side_strides[i]);
        orders[i] = call->info[i] ? 0 : order;
    }
}

static yoke_status run_in_parcels(const struct pointer_call *call,
                                  const struct yoke_device *const *devices, int device_count)
{
    AUTO_FREE int *orders = malloc((size_t)call->count * sizeof *orders);
    if (!orders)
        return yoke_fail_no_memory();
    struct yoke_deal deal = {.call = value_of(call, call->place.plan),
                             .element_size = call->element_size,
                             .orders = orders};
    screen(call, deal.call, orders);
    yoke_status status = yoke_deal_out(&deal, devices, device_count);
    if (status == YOKE_OK)
        status = pass_parcels(call, &deal, (uint32_t)device_count * PARCELS_AHEAD);
    yoke_deal_free(&deal);
    return status;
}

static yoke_status run_on_host_memory(const struct pointer_call *call)
{
    if (!yoke_may_wait() || yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "a call on the host's arrays waits, so it has no place in a "
                                       "task, a callback or a recording");
    const struct yoke_cholesky_plan *plan = call->place.plan;
    const struct yoke_device *const *devices = plan ? plan->devices : yoke_machine.ranking;
    const int device_count = plan ? plan->device_count : 1;
    /* YOKE_CHECK runs a kernel several times on copies of its buffers, and pointers escape that. */
    if (device_count > 1 || devices[0]->memory_node != STARPU_MAIN_RAM ||
        yoke_machine.options.check)
        return run_in_parcels(call, devices, device_count);
    YOKE_TRY(run_in_place(call));
    return yoke_take_deferred_failure();
}

/* The device sorts a batch sooner than a plan's bins would reach it. */
static yoke_status run_on_stream(const struct pointer_call *call)
{
    struct yoke_stream stream;
    YOKE_TRY(yoke_stream_find(call->place.device, call->place.stream, &stream));
    struct yoke_batch_solve_call value = value_of(call, call->place.plan);
    value.factors.is_binned = false;
    const bool is_float = call->element_size == sizeof(float);
    const void *unused = call->orders;
    if (call->is_solve)
        return yoke_stream_launch(
            stream, is_float ? &yoke_solve_batch_f32 : &yoke_solve_batch,
            yoke_range_make(0, call->count, 0, howmany(call->columns, YOKE_SIDES_A_TEAM), 0, 1),
            (const void *[]){unused, call->matrices, call->orders, call->strides, unused,
                             call->info, unused, call->sides, call->side_strides},
            &value, 0);
    const size_t work =
        value.factors.largest > YOKE_BIN_STEP ? YOKE_BATCH_WORK((size_t)call->count) : 0;
    return yoke_stream_launch(
        stream, is_float ? &yoke_factor_batch_f32 : &yoke_factor_batch,
        yoke_range_make(0, call->count, YOKE_ALL_ORDERS, YOKE_ALL_ORDERS + 1, 0, 1),
        (const void *[]){unused, call->matrices, call->orders, call->strides, unused, call->info,
                         nullptr},
        &value.factors, work * sizeof(int));
}

static yoke_status run(struct pointer_call call, const struct yoke_batch_place *place)
{
    if (place)
        call.place = *place;
    YOKE_TRY(yoke_batch_check(call.count, call.triangle, call.columns, call.place.plan));
    if (!call.count || (call.is_solve && !call.columns))
        return YOKE_OK;
    if (!call.orders || !call.matrices || !call.strides || !call.info ||
        (call.is_solve && (!call.sides || !call.side_strides)))
        return yoke_fail(YOKE_INVALID, "one of the batch's arrays is NULL");
    return call.place.on_device ? run_on_stream(&call) : run_on_host_memory(&call);
}

static yoke_status factor(size_t element_size, enum yoke_triangle triangle, const int *orders,
                          const void *matrices, const int *strides, int *info, int count,
                          const struct yoke_batch_place *place)
{
    return run((struct pointer_call){element_size, triangle, count, orders, matrices, strides, info,
                                     .is_solve = false},
               place);
}

static yoke_status solve(size_t element_size, enum yoke_triangle triangle, const int *orders,
                         int columns, const void *factors, const int *strides, const void *sides,
                         const int *side_strides, int *info, int count,
                         const struct yoke_batch_place *place)
{
    return run((struct pointer_call){element_size, triangle, count, orders, factors, strides, info,
                                     .is_solve = true, columns, sides, side_strides},
               place);
}

yoke_status yoke_dpotrf_vbatched(enum yoke_triangle triangle, const int *orders,
                                 double *const *matrices, const int *strides, int *info, int count,
                                 const struct yoke_batch_place *place)
{
    return factor(sizeof(double), triangle, orders, matrices, strides, info, count, place);
}

yoke_status yoke_spotrf_vbatched(enum yoke_triangle triangle, const int *orders,
                                 float *const *matrices, const int *strides, int *info, int count,
                                 const struct yoke_batch_place *place)
{
    return factor(sizeof(float), triangle, orders, matrices, strides, info, count, place);
}

yoke_status yoke_dpotrs_vbatched(enum yoke_triangle triangle, const int *orders, int columns,
                                 double *const *factors, const int *strides, double *const *sides,
                                 const int *side_strides, int *info, int count,
                                 const struct yoke_batch_place *place)
{
    return solve(sizeof(double), triangle, orders, columns, factors, strides, sides, side_strides,
                 info, count, place);
}

yoke_status yoke_spotrs_vbatched(enum yoke_triangle triangle, const int *orders, int columns,
                                 float *const *factors, const int *strides, float *const *sides,
                                 const int *side_strides, int *info, int count,
                                 const struct yoke_batch_place *place)
{
    return solve(sizeof(float), triangle, orders, columns, factors, strides, sides, side_strides,
                 info, count, place);
}
