/* What every backend's entry points build on: the arguments of one launch, and the call to the
 * kernel's body. It follows the user's text, and the lists that kernels/text.c writes:
 *
 *   YOKE_BUFFERS(X)     X(index, type)
 *   YOKE_VALUES(X)      X(type, name)
 *   YOKE_LOCALS(X)      X(type, name, extents)
 *   YOKE_REDUCTIONS(X)  X(type, name, operation, buffer index, element)
 *   YOKE_ARGUMENTS      the body's arguments, from `context`, `frame`, `own` and `lane`
 */

#define YOKE_VALUE_FIELD(type, name) type user_##name;
#define YOKE_BUFFER_FIELD(index, type) YOKE_GLOBAL type *buffer_##index;
#define YOKE_LOCAL_FIELD(type, name, extents) YOKE_SHARED type(*user_##name) extents;
#define YOKE_ACCUMULATOR_FIELD(type, name, rest...) type user_##name[YOKE_PRIVATE_COPIES];

/* What may change from one launch to the next. */
struct yoke_frame {
    struct yoke_range range;
    YOKE_VALUES(YOKE_VALUE_FIELD)
};

struct yoke_shapes {
    struct yoke_shape of[YOKE_SHAPE_COUNT ? YOKE_SHAPE_COUNT : 1];
};

struct yoke_context {
    YOKE_BUFFERS(YOKE_BUFFER_FIELD)
    YOKE_LOCALS(YOKE_LOCAL_FIELD)
    struct yoke_shapes shapes;
};

/* Each lane's running totals. */
struct yoke_accumulators {
    YOKE_REDUCTIONS(YOKE_ACCUMULATOR_FIELD)
    char never_empty;
};

/* For an entry point: declares the local arrays, and points `context` at them. */
#define YOKE_BIND_LOCAL(type, name, extents)     \
    YOKE_LOCAL_STORAGE type user_##name extents; \
    context.user_##name = &user_##name;

YOKE_INLINE unsigned yoke_extent(const struct yoke_frame *frame, int axis)
{
    return frame->range.end[axis] - frame->range.begin[axis];
}

YOKE_INLINE uint64_t yoke_volume(const struct yoke_frame *frame)
{
    return (uint64_t)yoke_extent(frame, 0) * yoke_extent(frame, 1) * yoke_extent(frame, 2);
}

/* `inner` promises that x is at neither end of its row, which lets a row be vectorised. */
YOKE_INLINE struct yoke_point yoke_locate(const struct yoke_frame *frame, int x, int y, int z,
                                          bool inner)
{
    const int *begin = frame->range.begin, *end = frame->range.end;
    const struct yoke_point point = {
        {x, y, z},
        {inner ? x - 1 : max(x - 1, begin[0]), max(y - 1, begin[1]), max(z - 1, begin[2])},
        {inner ? x + 1 : min(x + 1, end[0] - 1), min(y + 1, end[1] - 1), min(z + 1, end[2] - 1)}};
    return point;
}

YOKE_INLINE void yoke_visit_point(const struct yoke_context *context,
                                  const struct yoke_frame *frame, struct yoke_accumulators *own,
                                  int lane, struct yoke_point point)
{
    YOKE_BODY(point YOKE_ARGUMENTS);
}

YOKE_INLINE void yoke_visit(const struct yoke_context *context, const struct yoke_frame *frame,
                            struct yoke_accumulators *own, int lane, int x, int y, int z,
                            bool inner)
{
    yoke_visit_point(context, frame, own, lane, yoke_locate(frame, x, y, z, inner));
}

/* Visits the point or team at this place in the range's row-major order. */
YOKE_INLINE void yoke_visit_nth(const struct yoke_context *context, const struct yoke_frame *frame,
                                struct yoke_accumulators *own, uint64_t place)
{
    const int *begin = frame->range.begin;
    const uint64_t row = place / yoke_extent(frame, 0);
    yoke_visit(context, frame, own, 0, begin[0] + (int)(place % yoke_extent(frame, 0)),
               begin[1] + (int)(row % yoke_extent(frame, 1)),
               begin[2] + (int)(row / yoke_extent(frame, 1)), false);
}

#if YOKE_REDUCTION_COUNT
#include "reduction.h"
#endif
