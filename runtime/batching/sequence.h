/* A sequence: launches that a backend runs in order, on buffers that are already on its device.
 * A group is one, and so are a replay and a task with a single launch. */
#pragma once

#include "kernels/layout.h"

#include <stdint.h>
#include <string.h>

/* One copy of a buffer. */
struct yoke_binding {
    void *interface;  /* StarPU's, for wrapped codelets. */
    void *pointer;    /* Where memory has addresses. */
    uintptr_t memory; /* Where it has not: a handle, and an offset in bytes. */
    size_t offset;
    size_t element_size;
    struct yoke_shape shape;
};

/* A kernel with its buffers. A loop repeats a few of these. */
struct yoke_call {
    struct yoke_kernel_state *kernel;
    uint8_t slots[YOKE_MAX_BUFFERS]; /* For each buffer of the kernel, one of the bindings. */
    uint32_t frame, frame_size;      /* Of its latest launch, which the next may share. */
};

struct yoke_launch {
    uint32_t call;
    uint32_t frame; /* An offset into the frames. A wrapped codelet's holds StarPU's cl_arg. */
};

/* The bindings that a launch uses, as sets. */
struct yoke_footprint {
    uint64_t reads, writes;
    bool uses_scratch; /* Memory of the worker's, or of a library's, that no binding shows. */
};

struct yoke_sequence {
    struct yoke_binding *bindings;
    struct yoke_call *calls;
    struct yoke_launch *launches;
    char *frames;
    uint32_t call_count, length, frame_bytes;
    uint32_t call_capacity, launch_capacity, frame_capacity;

    /* Of a recording: the launches in a round, and if it may branch, a footprint for each. */
    uint32_t period;
    const struct yoke_footprint *footprints;
    /* Only for a task graph, which is a branched round with priorities that is run just once. */
    const int *priorities;
    const struct yoke_binding *stop; /* The replay's flag, or NULL. */
};

static inline const void *yoke_sequence_frame(const struct yoke_sequence *sequence, uint32_t launch)
{
    return sequence->frames + sequence->launches[launch].frame;
}

static inline const struct yoke_call *yoke_sequence_call(const struct yoke_sequence *sequence,
                                                         uint32_t launch)
{
    return &sequence->calls[sequence->launches[launch].call];
}

/* A single launch, which borrows all three. */
static inline struct yoke_sequence
yoke_sequence_of_one(struct yoke_call *call, struct yoke_binding *bindings, const void *frame)
{
    static struct yoke_launch only;
    return (struct yoke_sequence){.bindings = bindings,
                                  .calls = call,
                                  .launches = &only,
                                  .frames = (char *)frame,
                                  .call_count = 1,
                                  .length = 1};
}

/* Reads a frame's extents, and returns their product. */
static inline uint64_t yoke_frame_extents(const void *frame, unsigned extents[3])
{
    const struct yoke_range *range = frame;
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = (unsigned)(range->end[axis] - range->begin[axis]);
    return (uint64_t)extents[0] * extents[1] * extents[2];
}

/* Returns false if memory is short. Unless `frames_vary`, a new frame makes a new call. */
bool yoke_sequence_append(struct yoke_sequence *sequence, struct yoke_kernel_state *kernel,
                          const uint8_t *slots, int slot_count, const void *frame,
                          uint32_t frame_size, bool frames_vary);
/* Makes the launches so far a round, and repeats it up to `length`. */
bool yoke_sequence_repeat(struct yoke_sequence *sequence, uint32_t length);
bool yoke_sequence_is_full(const struct yoke_sequence *sequence);
size_t yoke_sequence_bytes(const struct yoke_sequence *sequence);
void yoke_sequence_free(struct yoke_sequence *sequence);

enum { YOKE_MAX_PERIOD = 512 };

/* From some launch on, `length` launches repeat their calls every `period`. If nothing repeats
 * there, both are 1. */
struct yoke_loop {
    uint32_t period, length;
};

struct yoke_loop yoke_sequence_find_loop(const struct yoke_sequence *sequence, uint32_t start);

/* Lists the fewest launches from `first` on that `launch` must wait for, the latest first, and
 * returns their count, which is YOKE_MAX_PERIOD at most. */
uint32_t yoke_sequence_predecessors(const struct yoke_sequence *sequence, uint32_t launch,
                                    uint32_t first, uint32_t *predecessors);
