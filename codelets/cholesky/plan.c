/* Plans. One is often made for a single call of some tens of microseconds, so it does no work that
 * the call will not use. */

#include "batch.h"
#include "support/counting_sort.h"

static_assert((int)YOKE_MAX_BATCH_ORDER == (int)YOKE_LARGEST_ORDER, "the kernels' limit differs");

static yoke_status find_devices(struct yoke_cholesky_plan *plan, const int *indices)
{
    for (int i = 0; i < plan->device_count; i++)
        YOKE_TRY(
            yoke_machine_find_device(plan->is_pinned ? &indices[i] : nullptr, &plan->devices[i]));
    return YOKE_OK;
}

static yoke_status find_largest(struct yoke_cholesky_plan *plan, const int *orders)
{
    const struct yoke_extremes extremes = yoke_find_extremes(orders, plan->count);
    plan->largest = MAX(extremes.most, 0);
    if (extremes.least >= 0 && extremes.most <= YOKE_MAX_BATCH_ORDER)
        return YOKE_OK;
    int member = 0;
    while (orders[member] >= 0 && orders[member] <= YOKE_MAX_BATCH_ORDER)
        member++;
    return yoke_fail(YOKE_INVALID, "orders go from 0 to %d, and orders[%d] is %d",
                     YOKE_MAX_BATCH_ORDER, member, orders[member]);
}

static yoke_status fill_bins(struct yoke_cholesky_plan *plan, const int *orders)
{
    if (!(plan->bins = malloc(((size_t)plan->count + YOKE_BIN_COUNT) * sizeof *plan->bins)))
        return yoke_fail_no_memory();
    AUTO_FREE int *at_least =
        yoke_sort_descending(orders, plan->count, plan->largest, plan->bins + YOKE_BIN_COUNT);
    if (!at_least)
        return yoke_fail_no_memory();
    for (int bin = 0, left = plan->count; bin < YOKE_BIN_COUNT; bin++) {
        const int above = at_least[MIN(yoke_bin_top(bin), plan->largest) + 1];
        plan->bins[bin] = left - above;
        left = above;
    }
    return YOKE_OK;
}

/* An override sorts for itself, and a GPU is done with narrow members sooner than their list would
 * reach it. */
static bool has_use_for_bins(const struct yoke_device *device, int largest)
{
    return !yoke_override_find(device, "yoke_factor_batch") &&
           (!device->accelerator || largest > YOKE_NARROW_ORDER);
}

static yoke_status fill(struct yoke_cholesky_plan *plan, const int *orders, const int *devices)
{
    YOKE_TRY(find_devices(plan, devices));
    YOKE_TRY(find_largest(plan, orders));
    if (!plan->count)
        return YOKE_OK;
    if (plan->device_count > 1) {
        const size_t bytes = (size_t)plan->count * sizeof *orders;
        if (!(plan->orders = malloc(bytes)))
            return yoke_fail_no_memory();
        memcpy(plan->orders, orders, bytes);
        return YOKE_OK;
    }
    return has_use_for_bins(plan->devices[0], plan->largest) ? fill_bins(plan, orders) : YOKE_OK;
}

yoke_status yoke_cholesky_plan_create(int count, const int *orders,
                                      const struct yoke_cholesky_plan_options *options,
                                      struct yoke_cholesky_plan **made)
{
    YOKE_TRY(yoke_batch_check(count, YOKE_LOWER, 0, nullptr));
    if (!made || (count && !orders))
        return yoke_fail(YOKE_INVALID, "a plan needs orders, and a place to go");
    const int named = options ? options->device_count : 0;
    if (named < 0 || named > YOKE_MAX_DEVICES || (named && !options->devices))
        return yoke_fail(YOKE_INVALID, "a plan takes a list of %d devices at most",
                         YOKE_MAX_DEVICES);
    const int device_count = MAX(named, 1);
    struct yoke_cholesky_plan *plan =
        malloc(sizeof *plan + (size_t)device_count * sizeof(struct yoke_device *));
    if (!plan)
        return yoke_fail_no_memory();
    *plan = (struct yoke_cholesky_plan){
        .count = count, .is_pinned = named, .device_count = device_count};
    const yoke_status status = fill(plan, orders, named ? options->devices : nullptr);
    if (status == YOKE_OK)
        *made = plan;
    else
        yoke_cholesky_plan_destroy(plan);
    return status;
}

yoke_status yoke_plan_share_bins(struct yoke_cholesky_plan *plan)
{
    if (plan->shared_bins)
        return YOKE_OK;
    if (!yoke_may_wait())
        return yoke_fail(YOKE_INVALID, "a plan's first call has no place in a task or a callback");
    plan->shared_bins =
        yoke_batch_vector(plan->bins, (size_t)plan->count + YOKE_BIN_COUNT, sizeof *plan->bins);
    return YOKE_OK;
}

void yoke_cholesky_plan_destroy(struct yoke_cholesky_plan *plan)
{
    if (!plan)
        return;
    yoke_batch_drop(plan->shared_bins);
    free(plan->bins);
    free(plan->orders);
    free(plan);
}
