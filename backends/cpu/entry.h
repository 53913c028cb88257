/* How the threads of a crew cover a launch's range: each takes one stretch of it. */

#include "language/launch.h"

/* Where the given one of `parts` stretches starts. Cuts fall between rows or vectors when that
 * costs little balance. */
static uint64_t yoke_cut(const struct yoke_frame *frame, uint64_t part, uint64_t parts)
{
    const uint64_t volume = yoke_volume(frame), nx = yoke_extent(frame, 0);
    if (part == 0 || part == parts)
        return part ? volume : 0;
    const uint64_t share = volume / parts, cut = share * part + volume % parts * part / parts;
    const uint64_t grain = YOKE_IS_TEAM || !share ? 1
                           : share >= 16 * nx     ? nx
                           : share >= 256         ? 16
                                                  : 1;
    return cut - cut % grain;
}

YOKE_INLINE void yoke_visit_run(const struct yoke_context *context, const struct yoke_frame *frame,
                                struct yoke_accumulators *own, int x, int end, int y, int z,
                                bool inner)
{
#if YOKE_REDUCTION_COUNT
    /* Each lane of a vector has its own totals, so no sum needs reordering. */
    for (; end - x >= YOKE_LANE_COUNT; x += YOKE_LANE_COUNT)
        YOKE_LANES(lane)
            yoke_visit(context, frame, own, lane, x + lane, y, z, inner);
    const int rest = end - x;
    YOKE_INDEPENDENT
    for (int lane = 0; lane < rest; lane++)
        yoke_visit(context, frame, own, lane, x + lane, y, z, inner);
#else
    YOKE_INDEPENDENT
    for (; x < end; x++)
        yoke_visit(context, frame, own, 0, x, y, z, inner);
#endif
}

/* The two ends of a row are visited apart where they may need a test that the rest does not. */
YOKE_INLINE void yoke_visit_rows(const struct yoke_context *context, const struct yoke_frame *frame,
                                 struct yoke_accumulators *own, int from, int to, int y, int y_end,
                                 int z)
{
    const int left = frame->range.begin[0], right = frame->range.end[0] - 1;
    const bool one_row = yoke_volume(frame) == yoke_extent(frame, 0);
    if (left < 0 || left >= right || (one_row && !YOKE_USES_NEIGHBORS)) {
        for (; y < y_end; y++)
            yoke_visit_run(context, frame, own, from, to, y, z, false);
        return;
    }
    const int first = max(from, left + 1), end = min(to, right);
    for (; y < y_end; y++) {
        if (from == left)
            yoke_visit(context, frame, own, 0, left, y, z, false);
        yoke_visit_run(context, frame, own, first, end, y, z, true);
        if (to > right)
            yoke_visit(context, frame, own, 0, right, y, z, false);
    }
}

YOKE_INLINE void yoke_visit_stretch(const struct yoke_context *context,
                                    const struct yoke_frame *frame, struct yoke_accumulators *own,
                                    uint64_t place, uint64_t end)
{
#if YOKE_IS_TEAM
    for (; place < end; place++)
        yoke_visit_nth(context, frame, own, place);
#else
    if (place >= end)
        return;
    const int *begin = frame->range.begin;
    const uint64_t nx = yoke_extent(frame, 0), ny = yoke_extent(frame, 1);
    int x = place % nx, y = place / nx % ny, z = place / nx / ny;
    while (place < end) {
        const int count = min(nx - x, end - place);
        const int rows = count == nx ? min(ny - y, (end - place) / nx) : 1;
        yoke_visit_rows(context, frame, own, begin[0] + x, begin[0] + x + count, begin[1] + y,
                        begin[1] + y + rows, begin[2] + z);
        place += (uint64_t)count * rows;
        x = 0;
        if ((y += rows) == ny)
            y = 0, z++;
    }
#endif
}

#define YOKE_BIND_BUFFER(index, type) context.buffer_##index = buffers[index];
#define YOKE_UNPACK()                                                             \
    struct yoke_context context;                                                  \
    struct yoke_frame frame;                                                      \
    __builtin_memcpy(&frame, packed_frame, sizeof frame);                         \
    __builtin_memcpy(&context.shapes, shapes, YOKE_SHAPE_COUNT * sizeof *shapes); \
    YOKE_BUFFERS(YOKE_BIND_BUFFER)                                                \
    YOKE_LOCALS(YOKE_BIND_LOCAL)

#if YOKE_REDUCTION_COUNT
static int yoke_count_pieces(const struct yoke_frame *frame)
{
    const uint64_t volume = yoke_volume(frame);
    return min(YOKE_IS_TEAM ? volume : (volume + 511) / 512, 256);
}

void yoke_finish(void *const *buffers, const struct yoke_shape *shapes, const void *packed_frame,
                 void *partials, int rank, int size)
{
    YOKE_UNPACK();
    struct yoke_totals tree[YOKE_LANE_COUNT];
    yoke_reduction_finish(&context, &frame, tree, partials, yoke_count_pieces(&frame));
}
#endif

void yoke_share(void *const *buffers, const struct yoke_shape *shapes, const void *packed_frame,
                void *partials, int rank, int size)
{
    YOKE_UNPACK();
#if YOKE_REDUCTION_COUNT
    const int pieces = yoke_count_pieces(&frame);
    for (int piece = pieces * rank / size; piece < pieces * (rank + 1) / size; piece++) {
        struct yoke_accumulators own;
        struct yoke_totals tree[YOKE_LANE_COUNT];
        yoke_reduction_reset(&own);
        yoke_visit_stretch(&context, &frame, &own, yoke_cut(&frame, piece, pieces),
                           yoke_cut(&frame, piece + 1, pieces));
        yoke_reduction_end_piece(&own, tree, (struct yoke_totals *)partials + piece);
    }
#else
    yoke_visit_stretch(&context, &frame, NULL, yoke_cut(&frame, rank, size),
                       yoke_cut(&frame, rank + 1, size));
#endif
}
