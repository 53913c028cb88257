/* What the batch kernels, their overrides and the host agree on.
 *
 *   yoke_factor_batch(values, starts, orders, strides, bins, info, work; struct yoke_batch_call)
 *
 * `bins` is YOKE_BIN_COUNT counts, and then the members' indices with the last bin's first. `work`
 * is YOKE_BATCH_WORK(count) ints that start undefined. */
#pragma once

enum {
    YOKE_BIN_COUNT = 32,
    YOKE_BIN_STEP = 32, /* Orders up to this one are small, and lie in bin 0. */
    YOKE_EVEN_BINS = 16,
    YOKE_LARGEST_ORDER = 32768,
};

#define YOKE_BATCH_WORK(count) (2 * (count) + 32768)

struct yoke_batch_call {
    int64_t room; /* The elements in `values`, or -1 if `starts` holds addresses. */
    int count, upper;
    int largest;   /* No order is over this, which without a plan is YOKE_LARGEST_ORDER. */
    int is_binned; /* If not, `bins` is never read. */
};

/* The largest order in a bin. Bins rise by YOKE_BIN_STEP, and then double. */
static inline int yoke_bin_top(int bin)
{
    return bin < YOKE_EVEN_BINS ? (bin + 1) * YOKE_BIN_STEP
                                : YOKE_EVEN_BINS * YOKE_BIN_STEP << (bin - YOKE_EVEN_BINS + 1);
}

static inline int yoke_bin_of(int order)
{
    int bin =
        order < YOKE_EVEN_BINS * YOKE_BIN_STEP ? (order - 1) / YOKE_BIN_STEP : YOKE_EVEN_BINS - 1;
    while (yoke_bin_top(bin) < order)
        bin++;
    return bin;
}

/* The `info` of a member that must not be touched, or 0. */
static inline int yoke_member_fault(struct yoke_batch_call call, int order, int64_t start,
                                    int stride)
{
    if (order < 0 || order > call.largest)
        return -2;
    if (stride < order)
        return -4;
    const int64_t span = (int64_t)(order - 1) * stride + order;
    return order && (call.room < 0 ? !start : start < 0 || start > call.room - span) ? -3 : 0;
}
