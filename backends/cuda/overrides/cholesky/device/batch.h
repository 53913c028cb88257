/* The entry points for a batch. The first factors the small members where they lie in the batch,
 * while its first team lays out a queue of the large ones. The second stays until that is empty. */

#include "queue.h"

/* The members of a convoy advance together, a job at a time, so that a job's inputs are well under
 * way when it starts. Only small members stay in the cache meanwhile. */
INLINE int convoy_size(const Bin &bin, int side, int warps)
{
    constexpr int MOST_BYTES = 200 << 10;
    if (bin.sharing == BY_BLOCKS)
        return bin.members;
    return sizeof(REAL) * SIDE * SIDE * side * side <= MOST_BYTES ? warps / 2 : 1;
}

struct Member {
    Matrix matrix;
    int order, fault;
};

INLINE Member read_member(const batch_arguments &batch, int index)
{
    const int64_t start = batch.starts[index];
    const int order = batch.orders[index], stride = batch.strides[index];
    return {{batch.call.room < 0 ? (REAL *)start : (REAL *)batch.values + start, stride},
            order,
            yoke_member_fault(batch.call, order, start, stride)};
}

INLINE Matrix matrix_in_lane(Matrix matrix, int lane)
{
    return {(REAL *)__shfl_sync(WARP, (int64_t)matrix.origin, lane),
            __shfl_sync(WARP, matrix.stride, lane)};
}

/* Each run of DEPTH lanes has a matrix of that order at most. */
INLINE int factor_tiny(Matrix matrix, int order, Panel panel)
{
    const int own = LANE % DEPTH, top = LANE - own;
    REAL row[DEPTH];
    UNROLLED(column, 0, DEPTH)
        row[column] = column <= own && own < order ? *matrix.at(own, column) : 0;
    factor_panel(row, panel, top);
    UNROLLED(column, 0, DEPTH)
        if (column <= own && own < order)
            *matrix.at(own, column) = row[column];
    return __ffs(failed_lanes(panel) >> top & ((1 << order) - 1));
}

extern "C" __global__ void __launch_bounds__(TEAM_WARPS *SIDE, TEAMS_A_UNIT)
    factor_small(const __grid_constant__ batch_arguments batch)
{
    __shared__ __align__(16) Panel panels[TEAM_WARPS];
    release_successor();
    const int team = (int)blockIdx.x - (batch.warps > 0), warp = threadIdx.x / SIDE;
    if (team < 0)
        return lay_out_queue(batch);

    const int index = (team * TEAM_WARPS + warp) * batch.pack + LANE / DEPTH;
    const bool exists = LANE / DEPTH < batch.pack && index < batch.call.count;
    const Member member = exists ? read_member(batch, index) : Member{};
    const int order = member.fault || member.order > SIDE ? 0 : member.order;
    const int widest = __reduce_max_sync(WARP, order);
    int minor = widest && widest <= DEPTH ? factor_tiny(member.matrix, order, panels[warp]) : 0;
    for (int slot = 0; widest > DEPTH && slot < batch.pack; slot++) {
        const bool is_own = LANE / DEPTH == slot;
        const int side = __reduce_max_sync(WARP, is_own ? order : 0);
        const Matrix matrix = matrix_in_lane(member.matrix, slot * DEPTH);
        Block block;
        block.load(matrix, side, side, true);
        const int found = factor_block(block, panels[warp], matrix, side);
        minor = is_own ? found : minor;
    }
    if (exists && LANE % DEPTH == 0)
        batch.info[index] = member.fault ? member.fault : minor;
}

extern "C" __global__ void __launch_bounds__(TEAM_WARPS *SIDE, TEAMS_A_UNIT)
    factor_large(const __grid_constant__ batch_arguments batch)
{
    __shared__ Bin bins[YOKE_BIN_COUNT];
    Queue *const queue = (Queue *)batch.work;
    await_predecessor();
    if (threadIdx.x < YOKE_BIN_COUNT)
        bins[threadIdx.x] = queue->bins[threadIdx.x];
    __syncthreads();
    const int tickets = uniform(bins[0].first_ticket);
    if (blockIdx.x * TEAM_WARPS >= tickets)
        return;

    for (int ticket; (ticket = take_ticket(queue->tickets)) < tickets;) {
        const int number = __reduce_min_sync(WARP, bins[LANE].first_ticket <= ticket ? LANE : SIDE);
        const Bin bin = bins[number];
        const Sharing sharing = (Sharing)uniform(bin.sharing);
        const int side = blocks_a_side(number), turn = ticket - bin.first_ticket;
        const int jobs = count_jobs(sharing, side), convoy = convoy_size(bin, side, batch.warps);
        const int first = turn / jobs / convoy * convoy, size = min(convoy, bin.members - first);
        const int job = (turn - first * jobs) / size, rank = first + (turn - first * jobs) % size;

        const int index = queue->rest[bin.first_member + rank];
        const Member member = read_member(batch, index);
        const int order = uniform(member.fault ? 0 : member.order);
        int *flags = queue->rest + batch.call.count + bin.first_flag +
                     rank * (sharing == BY_BLOCKS ? side * FLAG_PITCH : 1);
        do_job(member.matrix, {order}, sharing, place_of_job(sharing, side, uniform(job)), flags,
               &batch.info[index], 0);
    }
}
