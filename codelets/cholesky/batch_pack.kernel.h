/* Copying members' triangles or sides between a batch and a parcel, a team to each. */

#include "batch_tile.h"

#define ACROSS 32
#define DOWN 4

YOKE_INLINE void copy_member(struct yoke_packing packing, int order, YOKE_GLOBAL const REAL *from,
                             int from_stride, YOKE_GLOBAL REAL *to, int to_stride, int x, int y)
{
    const bool is_whole = packing.moves_sides, upper = packing.call.factors.upper;
    for (int64_t j = y; j < (is_whole ? packing.call.sides.columns : order); j += DOWN)
        for (int64_t i = (is_whole || upper ? 0 : j) + x; i < (is_whole || !upper ? order : j + 1);
             i += ACROSS)
            to[j * to_stride + i] = from[j * from_stride + i];
}

/* `faults` keeps the first reason to leave each member alone. Only a solve reads `info`. */
#define COPY_COST YOKE_COST(0, nx *MEAN_ELEMENTS(given->packing.call.factors) * sizeof(REAL))

YOKE_KERNEL(yoke_pack_members, YOKE_IN(REAL, values), YOKE_IN(int64_t, starts),
            YOKE_IN(int, strides), YOKE_IN(int, orders), YOKE_IN(int, info), YOKE_IN(int, members),
            YOKE_OUT(REAL, packed), YOKE_IN(int64_t, packed_starts), YOKE_IN(int, planned_orders),
            YOKE_INOUT(int, faults), YOKE_VALUE(struct yoke_packing, packing),
            YOKE_TEAM(ACROSS, DOWN), COPY_COST)
{
    YOKE_TEAMS(place) {
        const int member = members[place], order = orders[member], stride = strides[member];
        const int64_t start = starts[member];
        const int fault = packing.call.sides.columns && info[member] ? info[member]
                          : order != planned_orders[place]           ? -2
                          : packing.moves_sides
                              ? yoke_sides_fault(packing.call.sides, order, start, stride)
                              : yoke_member_fault(packing.call.factors, order, start, stride);
        YOKE_LANES_2D(x, y) {
            if (!fault && order)
                copy_member(packing, order, values + start, stride, packed + packed_starts[place],
                            order, x, y);
            if (x == 0 && y == 0 && !faults[place])
                faults[place] = fault;
        }
    }
}

YOKE_KERNEL(yoke_unpack_members, YOKE_INOUT(REAL, values), YOKE_IN(int64_t, starts),
            YOKE_IN(int, strides), YOKE_OUT(int, info), YOKE_IN(int, members),
            YOKE_IN(REAL, packed), YOKE_IN(int64_t, packed_starts), YOKE_IN(int, planned_orders),
            YOKE_IN(int, faults), YOKE_IN(int, packed_info),
            YOKE_VALUE(struct yoke_packing, packing), YOKE_TEAM(ACROSS, DOWN), COPY_COST)
{
    YOKE_TEAMS(place) {
        const int member = members[place], order = planned_orders[place], fault = faults[place];
        YOKE_LANES_2D(x, y) {
            if (!fault && order)
                copy_member(packing, order, packed + packed_starts[place], order,
                            values + starts[member], strides[member], x, y);
            if (x == 0 && y == 0)
                info[member] = fault ? fault : packed_info[place];
        }
    }
}
