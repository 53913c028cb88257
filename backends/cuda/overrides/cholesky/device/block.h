/* A warp finishes one block of the factor: it subtracts the products of all the panels to its left,
 * and then factors or solves it, a panel at a time. Warps share no barrier. Each waits only for
 * the blocks that it is about to fetch, on a flag that counts a row's finished columns. */
#pragma once

#include "panel.h"

constexpr int POLL_NANOSECONDS = 20;

/* A view of one row's flag. Rows that finish in order may share a flag, as `base` tells them
 * apart. */
template <bool IN_TEAM> struct Progress {
    int *flag = nullptr;
    int base = 0, seen = 1 << 30;

    static INLINE Progress of_row(int *flag, int row)
    {
        return {flag, row << 16, 0};
    }
    INLINE void await(int columns)
    {
        while (seen < base + columns) {
            seen = uniform(load_acquiring<IN_TEAM>(flag));
            if (seen < base + columns)
                __nanosleep(POLL_NANOSECONDS);
        }
    }
    INLINE void publish(int columns) const
    {
        __syncwarp();
        if (LANE == 0)
            store_releasing<IN_TEAM>(flag, base + columns);
    }
};

/* A row of blocks. */
template <bool IN_TEAM> struct Strip {
    Matrix matrix;
    int rows;
    Progress<IN_TEAM> progress;
};

/* The first block takes what SIDE leaves over, where it costs the least. */
struct Cuts {
    int order;

    INLINE int count() const
    {
        return (order + SIDE - 1) / SIDE;
    }
    INLINE int start(int block) const
    {
        return max(order - (count() - block) * SIDE, 0);
    }
    INLINE int width(int block) const
    {
        return start(block + 1) - start(block);
    }
};

struct Stage {
    Panel own, pivots;
};

INLINE Stage *own_stages()
{
    return (Stage *)kept_shared((Stage *)team_memory + threadIdx.x / SIDE * STAGES);
}

/* Finishes the j-th panel of the block at `corner`. Returns the block's failed pivots in it. */
template <bool IS_DIAGONAL>
INLINE unsigned finish_panel(Block &block, int j, Panel own, const Panel pivots, Matrix corner,
                             int rows, int columns)
{
    const int top = DEPTH * j;
    REAL row[DEPTH];
    block.take_rows(j, own, row);
    if (IS_DIAGONAL)
        factor_panel(row, own, top);
    else
        solve_panel(row, own, pivots, top);
    if (top + DEPTH < columns)
        block.subtract(own, IS_DIAGONAL ? own : pivots, j + 1, IS_DIAGONAL);
    for_each_move(corner.from(0, top), [&](int turn, int2 place, REAL *element) {
        if (place.x < rows && top + place.y < (IS_DIAGONAL ? place.x + 1 : columns))
            __stcg(element, UPPER ? own[place.y][place.x] : row[turn]);
    });
    const unsigned failed = IS_DIAGONAL ? failed_lanes(own) & 0xffU << top : 0;
    __syncwarp();
    return failed;
}

/* Returns the order of the block's first minor that fails, or 0. */
INLINE int factor_block(Block &block, Panel panel, Matrix corner, int order)
{
    unsigned failed = 0;
    UNROLLED(j, 0, Block::CELLS)
        if (DEPTH * j < order)
            failed |= finish_panel<true>(block, j, panel, panel, corner, order, order);
    return __ffs(failed) <= order ? __ffs(failed) : 0;
}

/* Finishes the block of `own` that starts at column `first`, under the diagonal block of `pivots`.
 * On the diagonal the two are the same, and the result is that of factor_block(). */
template <bool IS_DIAGONAL, bool IN_TEAM>
INLINE int finish_block(Strip<IN_TEAM> own, Strip<IN_TEAM> pivots, int first)
{
    const Matrix corner = own.matrix.from(0, first);
    const int columns = pivots.rows, end = IS_DIAGONAL ? first : first + columns;
    Block block;
    block.load(corner, own.rows, columns, IS_DIAGONAL);

    Stage *const stages = own_stages();
    const int begin = -(-first & (DEPTH - 1));
    int next = begin, filling = 0, ready = 0;
    const auto fetch_next = [&] {
        if (next < first) {
            own.progress.await(next + DEPTH);
            fetch_panel(stages[filling].own, own.matrix.from(0, next), {own.rows, -next, DEPTH});
        }
        if (!IS_DIAGONAL && next < end) {
            pivots.progress.await(min(next + DEPTH, end));
            fetch_panel(stages[filling].pivots, pivots.matrix.from(0, next),
                        {columns, -next, first - next});
        }
        end_copy_group();
        next += DEPTH;
        filling = filling + 1 < STAGES ? filling + 1 : 0;
    };
    const auto take_stage = [&]() -> Stage & {
        fetch_next();
        await_copy_groups<STAGES - 1>();
        __syncwarp();
        Stage &stage = stages[ready];
        ready = ready + 1 < STAGES ? ready + 1 : 0;
        return stage;
    };

#pragma unroll 1
    for (int i = 1; i < STAGES; i++)
        fetch_next();
    for (int column = begin; column < first; column += DEPTH) {
        const Stage &stage = take_stage();
        block.subtract(stage.own, IS_DIAGONAL ? stage.own : stage.pivots, 0, IS_DIAGONAL);
        __syncwarp();
    }
    if (IS_DIAGONAL)
        return factor_block(block, stages->own, corner, columns);
    UNROLLED(j, 0, Block::CELLS)
        if (DEPTH * j < columns) {
            Stage &stage = take_stage();
            finish_panel<false>(block, j, stage.own, stage.pivots, corner, own.rows, columns);
        }
    return 0;
}

/* How the warps share a matrix. One that is alone needs no flags; rows need one among them; and
 * single blocks need one for each row. */
enum Sharing { ALONE, BY_ROWS, BY_BLOCKS };

INLINE int count_jobs(Sharing sharing, int side)
{
    return sharing == ALONE ? 1 : sharing == BY_ROWS ? side : side * (side + 1) / 2;
}

/* The first block of a job, among `side` a side. No job needs a later one. */
INLINE int2 place_of_job(Sharing sharing, int side, int job)
{
    int column = 0;
    for (; sharing == BY_BLOCKS && job >= side; column++)
        job -= side - column - 1;
    return {job, column};
}

/* Does the job that starts at block `place`. A minor that fails goes to `info`, which starts at 0,
 * with `rows_before` added. */
INLINE void do_job(Matrix matrix, Cuts cuts, Sharing sharing, int2 place, int *flags, int *info,
                   int rows_before)
{
    const auto progress_of = [&](int row) {
        return Progress<false>::of_row(flags + (sharing == BY_BLOCKS ? row * FLAG_PITCH : 0), row);
    };
    const auto strip_of = [&](int row, bool is_awaited) {
        return Strip<false>{matrix.from(cuts.start(row), 0), cuts.width(row),
                            is_awaited ? progress_of(row) : Progress<false>{}};
    };
    for (int i = place.x, j = place.y; i < cuts.count();) {
        const Strip<false> own = strip_of(i, sharing == BY_BLOCKS);
        if (j < i) {
            finish_block<false>(own, strip_of(j, sharing != ALONE), cuts.start(j));
        } else {
            const int minor = finish_block<true>(own, own, cuts.start(j));
            /* Diagonal blocks finish in order, so the first to get here is the first to fail. */
            if (LANE == 0 && minor)
                atomicCAS(info, 0, rows_before + cuts.start(i) + minor);
            __syncwarp();
        }
        if (sharing == BY_BLOCKS || (sharing == BY_ROWS && j + 1 >= i && i + 1 < cuts.count()))
            progress_of(i).publish(cuts.start(j + 1));
        if (sharing == BY_BLOCKS || (sharing == BY_ROWS && j == i))
            return;
        if (j++ == i)
            i++, j = 0;
    }
}

/* Jobs are handed out in order, so a warp only ever waits for one that is running. */
INLINE int take_ticket(int *counter)
{
    return __reduce_max_sync(WARP, count_if(LANE == 0, counter));
}
