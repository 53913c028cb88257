/** @file
 * The kernel language: C, and the macros below. A kernel file includes nothing to get them.
 *
 *     YOKE_KERNEL(scale, YOKE_IN(float, x), YOKE_OUT(float, y), YOKE_VALUE(float, factor))
 *     {
 *         YOKE_FOR(i) y[i] = factor * x[i];
 *     }
 *
 * Each backend puts a small prelude before this file, which supplies:
 * - YOKE_DEVICE, defined wherever kernel text is compiled, to hide host code in shared headers;
 * - YOKE_GLOBAL and YOKE_SHARED, for a helper's pointers into a buffer and into a local array;
 * - YOKE_CONSTANT, for a table at file scope: `YOKE_CONSTANT float weights[9] = {...};`
 * - YOKE_UNROLL, before a loop whose length is a constant;
 * - YOKE_INDEPENDENT, before a loop that a CPU may vectorise, as no turn reads what another writes;
 * - YOKE_PREFETCH(address), which has a CPU fetch that cache line; any address will do;
 * - the names of <math.h>, which follow their argument's type, <stdint.h> and <stdbool.h>;
 *   min, max and printf;
 * - atomics on buffers, which return the old value: yoke_atomic_add_int, _min_int, _max_int,
 *   _add_float, _add_double, and yoke_atomic_cas_int(pointer, expected, desired).
 *   Those on ints also work on local arrays.
 */
#ifndef YOKE_LANGUAGE_H
#define YOKE_LANGUAGE_H

#include "language/stage.h"
#include "language/types.h"

/** @name Kernels and their parameters
 * @{ */

#ifndef YOKE_KERNEL
/** Begins a kernel. Its body runs once for each point of the range, in any order and at the same
 * time; with YOKE_TEAM, once for each team. Helpers are `static inline` functions. */
#define YOKE_KERNEL(name, parameters...) \
    YOKE_INLINE void yoke_body_##name(const struct yoke_point yoke_at, parameters)
#define YOKE_PARAMETER(declaration, description, cost, member...) YOKE_UNWRAP declaration
#endif

/** A buffer that is only read. */
#define YOKE_IN(type, name) YOKE_BUFFER(YOKE_PARAMETER_IN, const, type, name)
/** A buffer that is only written. Under STARPU_W, elements left unwritten are undefined. */
#define YOKE_OUT(type, name) YOKE_BUFFER(YOKE_PARAMETER_OUT, , type, name)
/** A buffer that is read and written. */
#define YOKE_INOUT(type, name) YOKE_BUFFER(YOKE_PARAMETER_INOUT, , type, name)

/** A number or a struct, passed by value. It may change at every launch at no extra cost. */
#define YOKE_VALUE(type, name)                                                              \
    YOKE_PARAMETER((const type name), (YOKE_DESCRIBE(YOKE_PARAMETER_VALUE, type, name)), 0, \
                   type name;)

/** The work of one launch, as expressions in the range's extents `nx`, `ny` and `nz`, and in
 * the kernel's values, as `given->name`. */
#define YOKE_COST(flop_count, byte_count)                                \
    YOKE_PARAMETER((const int yoke_cost), (.kind = YOKE_PARAMETER_COST), \
                   (cost.flops = (flop_count), cost.bytes = (byte_count)))

/** @} @name Flat kernels
 * @{ */

/** Names the point's indices, as ints, for the statement that follows. */
#define YOKE_FOR(x) YOKE_WITH_POINT(YOKE_AXIS(x, 0))
#define YOKE_FOR_2D(x, y) YOKE_WITH_POINT(YOKE_AXIS(x, 0), YOKE_AXIS(y, 1))
#define YOKE_FOR_3D(x, y, z) YOKE_WITH_POINT(YOKE_AXIS(x, 0), YOKE_AXIS(y, 1), YOKE_AXIS(z, 2))

/** The index before or after @p x, a name from YOKE_FOR, or x itself at the range's edge.
 * The CPU vectorises these, which it cannot do for every clamp written by hand. */
#define YOKE_PREVIOUS(x) (+yoke_previous_##x)
#define YOKE_NEXT(x) (+yoke_next_##x)

/** A loop whose length depends on the data, and a read whose index does. They mean what the
 * plain C means, and mark the kernel's irregular work. */
#define YOKE_LOOP(i, first, end) for (int i = (first), yoke_end_##i = (end); i < yoke_end_##i; i++)
#define YOKE_GATHER(buffer, index) ((buffer)[index])

/** @} @name Matrices and blocks
 * A tile's strides differ from one device to the next, so a kernel that takes strided data lists
 * YOKE_SHAPE(buffer) among its parameters, and indexes with YOKE_AT. The insert passes nothing
 * more. Without it, strided data is refused.
 * @{ */

#define YOKE_SHAPE(buffer)                                        \
    YOKE_PARAMETER((const struct yoke_shape yoke_shape_##buffer), \
                   (.kind = YOKE_PARAMETER_SHAPE, .name = #buffer), 0)

/** The struct yoke_shape of the copy in use. */
#define YOKE_SHAPE_OF(buffer) yoke_shape_##buffer
#define YOKE_AT(buffer, x, y) (buffer)[(long)(y) * yoke_shape_##buffer.ldy + (x)]
#define YOKE_AT_3D(buffer, x, y, z) \
    (buffer)[(long)(z) * yoke_shape_##buffer.ldz + (long)(y) * yoke_shape_##buffer.ldy + (x)]

/** @} @name Team kernels
 * The range counts teams, each of a fixed number of lanes that share local arrays. The body is a
 * series of YOKE_LANES loops, with a barrier after each. Inside one, no lane may read what
 * another writes, and `continue` is the only way out.
 *
 * Code outside those loops may run once or on every lane. It may compute and branch on values
 * that the whole team shares, but it may not store to a buffer or a local array, nor read an
 * element that the next loop writes. No warp width is assumed.
 * @{ */

/** Makes this a team kernel: YOKE_TEAM(lanes) or YOKE_TEAM(lanes_x, lanes_y).
 * Where the text defines YOKE_TEAMS_A_UNIT, CUDA spares registers so that so many fit a unit. */
#define YOKE_TEAM(sides...) YOKE_TEAM_PADDED(sides, 1, 1)

/** An array that a team shares: YOKE_LOCAL(float, tile, [32][33]). It starts undefined. */
#define YOKE_LOCAL(type, name, bounds)                                                   \
    YOKE_PARAMETER((YOKE_SHARED type name bounds),                                       \
                   (YOKE_DESCRIBE(YOKE_PARAMETER_LOCAL, type, name), .extents = #bounds, \
                    .bytes = sizeof(type bounds)),                                       \
                   0)

/** Names the team's indices for the statement that follows. */
#define YOKE_TEAMS(x) YOKE_WITH_TEAM(x = yoke_at.index[0])
#define YOKE_TEAMS_2D(x, y) YOKE_WITH_TEAM(x = yoke_at.index[0], y = yoke_at.index[1])
#define YOKE_TEAMS_3D(x, y, z) \
    YOKE_WITH_TEAM(x = yoke_at.index[0], y = yoke_at.index[1], z = yoke_at.index[2])

/** Runs the statement that follows on each lane. */
#define YOKE_LANES(lane) YOKE_EACH_LANE(lane)
#define YOKE_LANES_2D(x, y) YOKE_EACH_LANE_2D(x, y)

/** Shares out the indices from 0 up to each extent among the lanes, with a barrier after. This is
 * the fast way to fill or empty a local array: a GPU's accesses coalesce, and a CPU's run in order.
 * Which lane takes an index is unknown, so YOKE_OWN and YOKE_REDUCE do not compile inside. */
#define YOKE_SPREAD(i, count) YOKE_EACH_INDEX(i, yoke_row, count, 1)
#define YOKE_SPREAD_2D(x, y, nx, ny) YOKE_EACH_INDEX(x, y, nx, ny)

/** Gives each lane the indices `first + lane`, that plus @p stride, and so on below @p end, with a
 * barrier after the last. YOKE_OWN works inside. A GPU's lanes each run through their own with no
 * pause, and a CPU takes them in order. The stride is the team's lanes at least. */
#define YOKE_SWEEP(i, first, end, stride) YOKE_EACH_TURN(i, first, end, stride)

/** Makes all the teams of a launch run at once, so that they can meet. This needs a device whose
 * yoke_team_limits has `can_meet`, and no more teams than `units`. It rules out reductions. */
#define YOKE_TOGETHER \
    YOKE_PARAMETER((const int yoke_needs_YOKE_TOGETHER), (.kind = YOKE_PARAMETER_TOGETHER), 0)

/** Between two loops, waits for all the teams, and then shows each what the others have written.
 * @p counter is a YOKE_INOUT(unsigned, ...) that starts as 0, and serves any number of launches. */
#define YOKE_MEET(counter) ((void)yoke_needs_YOKE_TOGETHER, yoke_meet(counter))

/** Declares a variable that each lane keeps from one loop to the next, as YOKE_OWN(name).
 * For an array, add its bounds: `YOKE_PRIVATE(float, row)[4];` */
#define YOKE_PRIVATE(type, name) type name[YOKE_PRIVATE_COPIES]
#define YOKE_OWN(name) (name)[yoke_lane]

/** @} @name Reductions
 * Each takes a handle in the insert, and writes its first element, or with _AT the element that
 * the int value @p index names. Later kernels read the result on the device.
 *
 * On one device, the same range and data give the same bits in every run. A NaN reaches the
 * result, of min and max too. An empty range gives 0, or the type's far end.
 * @{ */

#define YOKE_SUM(type, name) YOKE_REDUCTION(YOKE_OPERATION_SUM, type, name, 0)
#define YOKE_MIN(type, name) YOKE_REDUCTION(YOKE_OPERATION_MIN, type, name, 0)
#define YOKE_MAX(type, name) YOKE_REDUCTION(YOKE_OPERATION_MAX, type, name, 0)
#define YOKE_SUM_AT(type, name, index) YOKE_REDUCTION(YOKE_OPERATION_SUM, type, name, #index)
#define YOKE_MIN_AT(type, name, index) YOKE_REDUCTION(YOKE_OPERATION_MIN, type, name, #index)
#define YOKE_MAX_AT(type, name, index) YOKE_REDUCTION(YOKE_OPERATION_MAX, type, name, #index)

/** Contributes @p value to the reduction @p name, from inside YOKE_FOR or YOKE_LANES. */
#define YOKE_REDUCE(name, value)                                                     \
    do {                                                                             \
        __typeof__(+*yoke_total_##name) yoke_term = (value);                         \
        YOKE_COMBINE(yoke_operation_##name, YOKE_OWN(yoke_total_##name), yoke_term); \
    } while (0)

/** @} */

/* The rest serves the macros above. OpenCL C has no __VA_ARGS__, but its compilers take GNU's
 * named form. */

struct yoke_point {
    int index[3], previous[3], next[3];
};

/* Where lanes are a loop, it hides this with its own counter. */
enum { yoke_lane = 0 };

/* YOKE_TEAM hides this type and declares yoke_needs_YOKE_TEAM, so that a loop of the wrong kind
 * does not compile. */
typedef int yoke_needs_a_flat_kernel;

#ifndef yoke_meet
#define yoke_meet(counter) (void)(counter)
#endif

#define YOKE_LANE_COUNT (YOKE_LANES_X * YOKE_LANES_Y)
#define YOKE_UNWRAP(rest...) rest
#define YOKE_AXIS(x, axis)                                               \
    x = yoke_at.index[axis], yoke_previous_##x = yoke_at.previous[axis], \
    yoke_next_##x = yoke_at.next[axis]
#define YOKE_WITH_POINT(rest...) \
    for (yoke_needs_a_flat_kernel yoke_once = 1, rest; yoke_once; yoke_once = 0)
#define YOKE_WITH_TEAM(rest...) \
    for (int yoke_once = yoke_needs_YOKE_TEAM, rest; yoke_once; yoke_once = 0)

#define YOKE_BUFFER(kind, qualifier, type, name)                      \
    YOKE_PARAMETER((YOKE_GLOBAL qualifier type * YOKE_RESTRICT name), \
                   (YOKE_DESCRIBE(kind, type, name)), 0)
#define YOKE_TEAM_PADDED(x, y, rest...)                                                  \
    YOKE_PARAMETER((const int yoke_needs_YOKE_TEAM, const int yoke_needs_a_flat_kernel), \
                   (.kind = YOKE_PARAMETER_TEAM, .lanes = {x, y}), 0)
#define YOKE_REDUCTION(how, type, name, index)                                               \
    YOKE_PARAMETER((type * yoke_total_##name, const int yoke_operation_##name),              \
                   (YOKE_DESCRIBE(YOKE_PARAMETER_REDUCTION, type, name), .operation = (how), \
                    .element = (index)),                                                     \
                   0)
#define YOKE_IS_FLOATING(type) ((type)0.5f != 0)
#define YOKE_IS_SIGNED(type) ((type) - 1 < 0)
#define YOKE_HIGHEST(type)  \
    (YOKE_IS_FLOATING(type) \
         ? (type)INFINITY   \
         : (type)(~(uint64_t)0 >> (64 - 8 * sizeof(type) + YOKE_IS_SIGNED(type))))
#define YOKE_LOWEST(type) (YOKE_IS_SIGNED(type) ? (type)(-YOKE_HIGHEST(type) - 1) : (type)0)
#define YOKE_IDENTITY(how, type)                        \
    ((how) == YOKE_OPERATION_SUM   ? (type)0            \
     : (how) == YOKE_OPERATION_MIN ? YOKE_HIGHEST(type) \
                                   : YOKE_LOWEST(type))
#define YOKE_COMBINE(how, total, term)                                                 \
    ((total) = (how) == YOKE_OPERATION_SUM ? (total) + (term)                          \
               : ((how) == YOKE_OPERATION_MIN ? (term) < (total) : (term) > (total)) | \
                       ((term) != (term))                                              \
                   ? (term)                                                            \
                   : (total))

#endif
