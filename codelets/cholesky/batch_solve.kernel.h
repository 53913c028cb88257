/* The portable solve with a batch's factors: a team to a member and a few of its sides. It goes
 * down L and then up Lᵀ by square tiles, with a lane to each row. */

#include "batch_tile.h"

#define SIDE 32
#define PITCH (SIDE + 1)

#define FOR_SIDES(s) \
    YOKE_UNROLL      \
    for (int s = 0; s < YOKE_SIDES_A_TEAM; s++)

struct sides {
    YOKE_GLOBAL REAL *entries;
    int order, stride, count;
};

YOKE_INLINE REAL read_side(struct sides b, int row, int side)
{
    return row < b.order && side < b.count ? b.entries[(int64_t)side * b.stride + row] : 0;
}

/* Takes unknown k's part out of a row of the tile, or of its transpose. */
YOKE_INLINE void eliminate(REAL rest[YOKE_SIDES_A_TEAM], YOKE_SHARED const REAL *tile,
                           bool transposed, YOKE_SHARED const REAL *known, int row, int k)
{
    const REAL entry = tile[transposed ? row * PITCH + k : k * PITCH + row];
    FOR_SIDES(s)
        rest[s] -= entry * known[k * YOKE_SIDES_A_TEAM + s];
}

YOKE_KERNEL(yoke_solve_batch, YOKE_IN(REAL, values), YOKE_IN(int64_t, starts), YOKE_IN(int, orders),
            YOKE_IN(int, strides), YOKE_IN(int, bins), YOKE_INOUT(int, info),
            YOKE_INOUT(REAL, sides), YOKE_IN(int64_t, side_starts), YOKE_IN(int, side_strides),
            YOKE_VALUE(struct yoke_batch_solve_call, call), YOKE_TEAM(SIDE),
            YOKE_LOCAL(REAL, tile, [SIDE * PITCH]),
            YOKE_LOCAL(REAL, known, [SIDE * YOKE_SIDES_A_TEAM]))
{
    YOKE_PRIVATE(REAL, rest)[YOKE_SIDES_A_TEAM];
    YOKE_PRIVATE(REAL, inverse);
    YOKE_TEAMS_2D(place, group) {
        const int member = member_at(call.factors, bins, place), order = orders[member];
        const int fault = yoke_solve_fault(call, order, starts[member], strides[member],
                                           side_starts[member], side_strides[member]);
        YOKE_LANES(lane)
            if (fault && lane == 0 && group == 0 && !info[member])
                info[member] = fault;
        if (fault || !order || info[member])
            continue;
        const struct triangle l = {matrix_at(values, call.factors.room, starts[member]), order,
                                   strides[member], call.factors.upper};
        const int first_side = group * YOKE_SIDES_A_TEAM;
        const struct sides b = {matrix_at(sides, call.sides.room, side_starts[member]) +
                                    (int64_t)first_side * side_strides[member],
                                order, side_strides[member], (int)call.sides.columns - first_side};

        const int blocks = (order + SIDE - 1) / SIDE;
        for (int turn = 0; turn < 2 * blocks; turn++) {
            const bool back = turn >= blocks;
            const int step = back ? -1 : 1, solved = back ? turn - blocks : turn;
            const int top = (back ? blocks - 1 - solved : solved) * SIDE;
            const int height = min(order - top, SIDE);

            /* The last tile is the diagonal's, which is still there when the way back begins. */
            for (int away = solved; away >= 0; away--) {
                const int other = top - step * away * SIDE;
                const struct window window = {max(top, other), min(top, other), SIDE, SIDE, PITCH};
                YOKE_LANES(lane) {
                    if (turn != blocks)
                        fetch_tile(l, window, tile, lane, SIDE);
                    FOR_SIDES(s) {
                        if (away == solved)
                            YOKE_OWN(rest)[s] = read_side(b, top + lane, s);
                        if (away)
                            known[lane * YOKE_SIDES_A_TEAM + s] = read_side(b, other + lane, s);
                    }
                }
                YOKE_LANES(lane) {
                    if (!away)
                        YOKE_OWN(inverse) = 1 / tile[lane * PITCH + lane];
                    else
                        for (int k = 0; k < SIDE; k++)
                            eliminate(YOKE_OWN(rest), tile, back, known, lane, k);
                }
            }

            for (int done = 0; done < height; done++) {
                const int next = back ? height - 1 - done : done;
                YOKE_LANES(lane) {
                    if (done && (lane - next) * step >= 0)
                        eliminate(YOKE_OWN(rest), tile, back, known, lane, next - step);
                    if (lane == next) {
                        FOR_SIDES(s)
                            known[lane * YOKE_SIDES_A_TEAM + s] =
                                YOKE_OWN(rest)[s] * YOKE_OWN(inverse);
                    }
                }
            }
            YOKE_LANES(lane)
                for (int s = 0; lane < height && s < min(b.count, YOKE_SIDES_A_TEAM); s++)
                    b.entries[(int64_t)s * b.stride + top + lane] =
                        known[lane * YOKE_SIDES_A_TEAM + s];
        }
    }
}
