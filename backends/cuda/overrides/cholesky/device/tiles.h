/* The entry points for one tile. */

#include "block.h"

extern "C" __global__ void __launch_bounds__(TEAM_WARPS *SIDE, TEAMS_A_UNIT)
    factor_tile(const tile_arguments call)
{
    const Cuts cuts = {call.order};
    for (int job; (job = take_ticket(call.flags)) < count_jobs(BY_BLOCKS, cuts.count());)
        do_job({(REAL *)call.factor, call.factor_stride}, cuts, BY_BLOCKS,
               place_of_job(BY_BLOCKS, cuts.count(), job), call.flags + FLAG_PITCH, call.info,
               call.first);
}

/* A team has a row of blocks, which its warps take in turn. */
extern "C" __global__ void __launch_bounds__(TEAM_WARPS *SIDE, TEAMS_A_UNIT)
    solve_tile(const tile_arguments call)
{
    __shared__ int flag;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    const Matrix factor = {(REAL *)call.factor, call.factor_stride};
    const Cuts cuts = {call.order};
    const int top = blockIdx.x * SIDE;
    const Strip<true> own = {Matrix{(REAL *)call.tile, call.tile_stride}.from(top, 0),
                             min(call.rows - top, SIDE), Progress<true>::of_row(&flag, 0)};
    for (int j = uniform(threadIdx.x / SIDE); j < cuts.count(); j += TEAM_WARPS) {
        finish_block<false>(own, {factor.from(cuts.start(j), 0), cuts.width(j)}, cuts.start(j));
        own.progress.publish(cuts.start(j + 1));
    }
}
