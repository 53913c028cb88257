/* A kernel's CUDA entry points: small or large, with its frame by value or in device memory.
 * Graphs use the latter, so that new values need no new graph.
 *
 * A small launch starts while its predecessor still runs (programmatic dependent launch), and
 * waits for it on the device. Its inputs are thus not constant for its whole life, which rules
 * out the read-only cache. A large launch makes the opposite choice, if it has inputs. */

#include "language/simt.h"
#include "shared_memory.h"

#if YOKE_LOCAL_BYTES > YOKE_MOST_STATIC_BYTES
#define YOKE_LOCAL_MEMBER(type, name, extents) type user_##name extents;
extern __shared__ struct yoke_dynamic_locals {
    YOKE_LOCALS(YOKE_LOCAL_MEMBER)
} yoke_locals[];
#undef YOKE_BIND_LOCAL
#define YOKE_BIND_LOCAL(type, name, extents) context.user_##name = &yoke_locals->user_##name;
#endif

struct yoke_launch {
    void *partials;
    int releases_early; /* 1 if the grid leaves room for its successor, or 0. */
    unsigned first_groups[2];
    struct yoke_shapes shapes;
};

#define YOKE_FIRST_GROUPS(large) \
    large ? launch.first_groups[0] : 0, large ? launch.first_groups[1] : 0

/* Reads each cache line of an argument now, while the thread has nothing better to do. */
template <typename T> YOKE_INLINE int yoke_touch(const T &argument)
{
    const int *words = (const int *)&argument;
    int sum = words[sizeof(T) / sizeof(int) - 1];
    YOKE_UNROLL
    for (unsigned i = 0; i < sizeof(T) / sizeof(int); i += 16)
        sum |= words[i];
    return sum;
}

/* Lanes pass data through written buffers, where `restrict` would let values outlive a barrier. */
template <typename T> struct yoke_pointer {
    typedef T *type;
};
template <typename T> struct yoke_pointer<const T> {
    typedef const T *__restrict__ type;
};

#define YOKE_PLAIN_POINTER(index, type) type *buffer_##index,
#if YOKE_IS_TEAM
#define YOKE_RESTRICTED_POINTER(index, T) yoke_pointer<T>::type buffer_##index,
#else
#define YOKE_RESTRICTED_POINTER(index, type) type *__restrict__ buffer_##index,
#endif
#define YOKE_BIND_BUFFER(index, type) context.buffer_##index = buffer_##index;
#define YOKE_TOUCH_BUFFER(index, type) | (int)(uint64_t)buffer_##index

#if YOKE_IS_TEAM && defined(YOKE_TEAMS_A_UNIT)
#define YOKE_BLOCK_BOUND __launch_bounds__(YOKE_LANE_COUNT, YOKE_TEAMS_A_UNIT)
#elif YOKE_IS_TEAM || YOKE_REDUCTION_COUNT
#define YOKE_BLOCK_BOUND __launch_bounds__(YOKE_LANE_COUNT)
#else
#define YOKE_BLOCK_BOUND
#endif

#define YOKE_ENTRY(name, POINTER, frame_parameter, frame_value, overlaps, work)                    \
    extern "C" __global__ void YOKE_BLOCK_BOUND name(                                              \
        YOKE_BUFFERS(POINTER) const struct yoke_launch launch, frame_parameter)                    \
    {                                                                                              \
        const struct yoke_frame frame = frame_value;                                               \
        struct yoke_context context;                                                               \
        void *partials = launch.partials;                                                          \
        context.shapes = launch.shapes;                                                            \
        YOKE_BUFFERS(YOKE_BIND_BUFFER)                                                             \
        YOKE_LOCALS(YOKE_BIND_LOCAL)                                                               \
        if (overlaps)                                                                              \
            yoke_release_successor(launch.releases_early & (1 | yoke_touch(launch) |               \
                                                            yoke_touch(frame.range)                \
                                                                YOKE_BUFFERS(YOKE_TOUCH_BUFFER))); \
        work;                                                                                      \
    }
#define YOKE_ENTRIES(name, POINTER, overlaps, work)                                 \
    YOKE_ENTRY(name, POINTER, const struct yoke_frame value, value, overlaps, work) \
    YOKE_ENTRY(name##_in_graph, POINTER, const struct yoke_frame *row, *row, overlaps, work)

YOKE_ENTRIES(yoke_small, YOKE_PLAIN_POINTER, true, YOKE_COVER(false))
#if YOKE_IS_TEAM && !YOKE_REDUCTION_COUNT
/* Teams are placed alike at any size, so the small entries serve, and compiling takes half as long.
 */
#elif YOKE_INPUT_COUNT
YOKE_ENTRIES(yoke_large, YOKE_RESTRICTED_POINTER, false, YOKE_COVER(true))
#else
YOKE_ENTRIES(yoke_large, YOKE_PLAIN_POINTER, false, yoke_await(true); YOKE_COVER(true))
#endif
#if YOKE_REDUCTION_COUNT
YOKE_ENTRIES(yoke_finish, YOKE_PLAIN_POINTER, true, YOKE_FINISH())
#endif
