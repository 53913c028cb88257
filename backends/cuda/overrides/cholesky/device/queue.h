/* The queue of a batch's large members, which one team lays out in `work`. Its jobs come bin by
 * bin, the largest first. That is sooner than a plan's bins would reach the device. */
#pragma once

#include "block.h"

/* A member with no more blocks a side is one warp's. */
constexpr int ALONE_SIDE = 2;

struct Bin {
    int members, first_member;
    int first_ticket, first_flag;
    Sharing sharing;
};

struct Queue {
    int tickets[SIDE]; /* The first is the counter, alone in its line. */
    Bin bins[YOKE_BIN_COUNT];
    int rest[1]; /* The members, and then the flags. */
};

constexpr int SPARE_FLAGS = YOKE_BATCH_WORK(0) - sizeof(Queue) / sizeof(int);

INLINE int blocks_a_side(int bin)
{
    return yoke_bin_top(bin) / SIDE;
}

/* The sum over the lanes after this one. */
template <typename Number> INLINE Number sum_above(Number own)
{
    Number sum = own;
    for (int distance = 1; distance < SIDE; distance *= 2) {
        const Number other = __shfl_down_sync(WARP, sum, distance);
        sum += LANE + distance < SIDE ? other : 0;
    }
    return sum - own;
}

/* On a warp, with a lane for each bin. A matrix is shared by blocks if its last row would take one
 * warp longer than the whole batch takes them all. Bin 0 is left empty, and so has the totals. */
INLINE Bin lay_out_bin(int members, int warps)
{
    const int side = members ? blocks_a_side(LANE) : 0;
    const float products = (float)members * side * side * side / 6;
    const float all_products = __shfl_sync(WARP, sum_above(products), 0);
    const int64_t rows = (int64_t)members * side;
    const bool flags_fit = (sum_above(rows) + rows) * FLAG_PITCH <= SPARE_FLAGS;
    const Sharing sharing = side <= ALONE_SIDE ? ALONE
                            : side > 4 && side * side / 2 > all_products / warps && flags_fit
                                ? BY_BLOCKS
                                : BY_ROWS;
    const int flags = sharing == BY_BLOCKS ? rows * FLAG_PITCH : sharing == BY_ROWS ? members : 0;
    return {members, sum_above(members), sum_above(members * count_jobs(sharing, side)),
            sum_above(flags), sharing};
}

/* Calls visit(member, bin) for each large member. One team reads them all, several at a time. */
template <typename Visit> INLINE void for_each_large(const batch_arguments &batch, Visit visit)
{
    constexpr int AT_ONCE = 24, LANES = TEAM_WARPS * SIDE;
    for (int first = threadIdx.x; first < batch.call.count; first += AT_ONCE * LANES) {
        int orders[AT_ONCE];
        UNROLLED(i, 0, AT_ONCE)
            orders[i] = first + i * LANES < batch.call.count ? batch.orders[first + i * LANES] : 0;
        UNROLLED(i, 0, AT_ONCE)
            if (orders[i] > SIDE && orders[i] <= batch.call.largest)
                visit(first + i * LANES, yoke_bin_of(orders[i]));
    }
}

INLINE void lay_out_queue(const batch_arguments &batch)
{
    __shared__ int counts[YOKE_BIN_COUNT];
    Queue *const queue = (Queue *)batch.work;
    const int self = threadIdx.x;
    if (self < YOKE_BIN_COUNT)
        counts[self] = 0;
    __syncthreads();
    for_each_large(batch, [](int, int bin) { atomicAdd(&counts[bin], 1); });
    __syncthreads();
    if (self < YOKE_BIN_COUNT) {
        queue->tickets[self] = 0;
        counts[self] = (queue->bins[self] = lay_out_bin(counts[self], batch.warps)).first_member;
    }
    __syncthreads();
    const Bin totals = queue->bins[0];
    for (int i = self; i < totals.first_flag; i += blockDim.x)
        queue->rest[batch.call.count + i] = 0;
    if (totals.first_member)
        for_each_large(
            batch, [&](int member, int bin) { queue->rest[atomicAdd(&counts[bin], 1)] = member; });
}
