/* A kernel's OpenCL entry points. A buffer comes as a cl_mem and an offset into it, since StarPU
 * keeps the pieces of partitioned data inside their parent. */

#include "language/simt.h"

struct yoke_launch {
    uint64_t offsets[YOKE_BUFFER_COUNT];
    struct yoke_shapes shapes;
};

/* A kernel's parameter may hold no bool or size_t, so the frame comes as words. */
struct yoke_frame_words {
    unsigned of[sizeof(struct yoke_frame) / sizeof(unsigned)];
};
union yoke_either_frame {
    struct yoke_frame_words words;
    struct yoke_frame frame;
};

#if YOKE_REDUCTION_COUNT
#define YOKE_SCRATCH , __global void *partials
#else
#define YOKE_SCRATCH
#endif

#define YOKE_FIRST_GROUPS(large) 0, 0
#define YOKE_POINTER(index, type) __global type *YOKE_RESTRICT buffer_##index,
#define YOKE_BIND_BUFFER(index, type) \
    context.buffer_##index = buffer_##index + launch.offsets[index];

#if YOKE_IS_TEAM || YOKE_REDUCTION_COUNT
#define YOKE_GROUP_SIZE __attribute__((reqd_work_group_size(YOKE_LANES_X, YOKE_LANES_Y, 1)))
#else
#define YOKE_GROUP_SIZE
#endif

#define YOKE_ENTRY(name, work)                                                                     \
    __kernel YOKE_GROUP_SIZE void name(YOKE_BUFFERS(YOKE_POINTER) const struct yoke_launch launch, \
                                       const struct yoke_frame_words words YOKE_SCRATCH)           \
    {                                                                                              \
        const union yoke_either_frame either = {words};                                            \
        const struct yoke_frame frame = either.frame;                                              \
        struct yoke_context context;                                                               \
        context.shapes = launch.shapes;                                                            \
        YOKE_BUFFERS(YOKE_BIND_BUFFER)                                                             \
        YOKE_LOCALS(YOKE_BIND_LOCAL)                                                               \
        work;                                                                                      \
    }

/* A reduction's large form serves every range. */
YOKE_ENTRY(yoke_small, YOKE_COVER(YOKE_REDUCTION_COUNT > 0))
#if YOKE_REDUCTION_COUNT
YOKE_ENTRY(yoke_finish, YOKE_FINISH())
#elif !YOKE_IS_TEAM && !YOKE_ON_CORES
YOKE_ENTRY(yoke_large, YOKE_COVER(true))
#endif
