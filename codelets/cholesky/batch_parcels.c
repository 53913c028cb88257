/* Cutting a batch into parcels, and dealing them out by cost. */

#include "batch.h"
#include "support/counting_sort.h"

/* More would balance better, and cost more tasks. */
enum { PARCELS_A_DEVICE = 4 };

/* Small enough that one parcel travels while the next is packed. */
enum { PARCEL_BYTES = 32 << 20 };

/* Rough rates, a second: of a core or a multiprocessor on these kernels, of a core's copies, and of
 * the link to a device. Only their ratios matter. */
#define CORE_FLOPS 30e9
#define MULTIPROCESSOR_FLOPS 80e9
#define CORE_BYTES 5e9
#define LINK_BYTES 20e9

/* What a member takes in lists, beside its matrices. */
enum { LISTED_BYTES = 32 };

static void add_member(const struct yoke_deal *deal, int place, struct yoke_cost *cost)
{
    const double order = deal->orders[deal->members[place]];
    const double columns = (double)deal->call.sides.columns;
    cost->flops += order * order * (deal->call.sides.columns ? 2 * columns : order / 3);
    cost->bytes += order * (order + columns) * (double)deal->element_size + LISTED_BYTES;
}

static double seconds_on(const struct yoke_device *device, struct yoke_cost cost)
{
    const double units = device->teams.units;
    return cost.flops / (units * (device->accelerator ? MULTIPROCESSOR_FLOPS : CORE_FLOPS)) +
           2 * cost.bytes / (device->accelerator ? LINK_BYTES : units * CORE_BYTES);
}

static struct yoke_cost parcel_limit(const struct yoke_deal *deal,
                                     const struct yoke_device *const *devices, int device_count)
{
    struct yoke_cost total = {0, 0};
    for (int place = 0; place < deal->call.factors.count; place++)
        add_member(deal, place, &total);
    const int parts = device_count > 1 ? device_count * PARCELS_A_DEVICE : 1;
    struct yoke_cost limit = {total.flops / parts, MIN(total.bytes / parts, PARCEL_BYTES)};
    for (int i = 0; i < device_count; i++)
        if (devices[i]->memory_node != STARPU_MAIN_RAM)
            limit.bytes = MIN(limit.bytes, (double)devices[i]->memory / YOKE_PARCELS_IN_MEMORY);
    return limit;
}

/* Takes one member at least. Returns where the next parcel starts. */
static int fill_parcel(const struct yoke_deal *deal, int first, struct yoke_cost limit,
                       struct yoke_cost *cost)
{
    int end = first;
    for (struct yoke_cost grown = {0, 0}; end < deal->call.factors.count; end++) {
        add_member(deal, end, &grown);
        if (end > first && (grown.flops > limit.flops || grown.bytes > limit.bytes))
            break;
        *cost = grown;
    }
    return end;
}

yoke_status yoke_deal_out(struct yoke_deal *deal, const struct yoke_device *const *devices,
                          int device_count)
{
    const struct yoke_batch_call *call = &deal->call.factors;
    if (!(deal->members = malloc((size_t)call->count * sizeof *deal->members)))
        return yoke_fail_no_memory();
    const int largest = yoke_find_extremes(deal->orders, call->count).most;
    if (largest * deal->call.sides.columns > YOKE_MAX_EXTENT)
        return yoke_fail(YOKE_INVALID, "a member's sides have over %d entries", YOKE_MAX_EXTENT);
    AUTO_FREE int *tallies =
        yoke_sort_descending(deal->orders, call->count, largest, deal->members);
    if (!tallies)
        return yoke_fail_no_memory();

    const struct yoke_cost limit = parcel_limit(deal, devices, device_count);
    double busy[YOKE_MAX_DEVICES] = {0};
    for (int first = 0, end; first < call->count; first = end) {
        struct yoke_cost cost = {0, 0};
        end = fill_parcel(deal, first, limit, &cost);
        int best = 0;
        for (int i = 1; i < device_count; i++)
            if (busy[i] + seconds_on(devices[i], cost) <
                busy[best] + seconds_on(devices[best], cost))
                best = i;
        busy[best] += seconds_on(devices[best], cost);
        if (!reserve(&deal->parcels, &deal->capacity, deal->count + 1, sizeof *deal->parcels))
            return yoke_fail_no_memory();
        deal->parcels[deal->count++] = (struct yoke_parcel){
            .device = devices[best], .count = end - first, .members = deal->members + first};
    }
    return YOKE_OK;
}

void yoke_deal_free(struct yoke_deal *deal)
{
    for (uint32_t i = 0; i < deal->count; i++)
        yoke_parcel_close(&deal->parcels[i]);
    free(deal->parcels);
    free(deal->members);
}

/* Matrices back to back, which are square if `columns` is 0. Returns their entries in all. */
static int64_t lay_out(const int *orders, int count, int64_t columns, size_t element_size,
                       int64_t *starts, struct yoke_matrices *matrices)
{
    int64_t room = 0;
    for (int i = 0; i < count; i++) {
        starts[i] = room;
        room += orders[i] * (columns ? columns : orders[i]);
    }
    matrices->values = yoke_batch_vector(nullptr, (size_t)room, element_size);
    matrices->starts = yoke_batch_vector(starts, (size_t)count, sizeof *starts);
    return room;
}

yoke_status yoke_parcel_open(const struct yoke_deal *deal, struct yoke_parcel *parcel)
{
    const int count = parcel->count;
    AUTO_FREE int *orders = malloc((size_t)count * sizeof *orders);
    AUTO_FREE int64_t *starts = malloc((size_t)count * sizeof *starts);
    if (!orders || !starts)
        return yoke_fail_no_memory();
    for (int i = 0; i < count; i++)
        orders[i] = deal->orders[parcel->members[i]];
    const struct yoke_cholesky_plan_options options = {&parcel->device->index, 1};
    YOKE_TRY(yoke_cholesky_plan_create(count, orders, &options, &parcel->plan));

    struct yoke_batch_job *job = &parcel->job;
    job->batch = (struct yoke_cholesky_batch){
        .count = count,
        .triangle = deal->call.factors.upper ? YOKE_UPPER : YOKE_LOWER,
        .orders = yoke_batch_vector(orders, (size_t)count, sizeof(int)),
        .info = yoke_batch_zeros(count)};
    job->batch.matrices.strides = job->sides.strides = job->batch.orders;
    const int64_t room =
        lay_out(orders, count, 0, deal->element_size, starts, &job->batch.matrices);
    struct yoke_batch_sides sides = {0, deal->call.sides.columns};
    if (sides.columns)
        sides.room = lay_out(orders, count, sides.columns, deal->element_size, starts, &job->sides);
    job->call = yoke_batch_value(count, job->batch.triangle, parcel->plan, room, sides);
    return YOKE_OK;
}

void yoke_parcel_close(struct yoke_parcel *parcel)
{
    const struct yoke_batch_job *job = &parcel->job;
    const starpu_data_handle_t handles[] = {job->batch.orders,          job->batch.info,
                                            job->batch.matrices.values, job->batch.matrices.starts,
                                            job->sides.values,          job->sides.starts};
    for (int i = 0; i < COUNT_OF(handles); i++)
        yoke_batch_drop(handles[i]);
    yoke_cholesky_plan_destroy(parcel->plan);
    *parcel = (struct yoke_parcel){0};
}
