#include "batching/sequence.h"

#include "support/util.h"

/* Starting a group costs tens of microseconds, which these make negligible. */
enum { MAX_LAUNCHES = 32768, MAX_FRAME_BYTES = 1 << 20, MAX_CALLS = 256 };

static bool has_frame(const struct yoke_sequence *sequence, const struct yoke_call *call,
                      const void *frame, uint32_t size)
{
    return call->frame_size == size && memcmp(sequence->frames + call->frame, frame, size) == 0;
}

bool yoke_sequence_append(struct yoke_sequence *sequence, struct yoke_kernel_state *kernel,
                          const uint8_t *slots, int slot_count, const void *frame,
                          uint32_t frame_size, bool frames_vary)
{
    const uint32_t padded_size = roundup(frame_size, YOKE_FRAME_ALIGNMENT);
    if (!reserve(&sequence->launches, &sequence->launch_capacity, sequence->length + 1,
                 sizeof *sequence->launches) ||
        !reserve(&sequence->calls, &sequence->call_capacity, sequence->call_count + 1,
                 sizeof *sequence->calls) ||
        !reserve(&sequence->frames, &sequence->frame_capacity, sequence->frame_bytes + padded_size,
                 1))
        return false;

    /* In a loop, the call that follows the last one is the likeliest. */
    uint32_t index = sequence->length ? sequence->launches[sequence->length - 1].call : 0;
    struct yoke_call *call = nullptr;
    for (uint32_t tried = 0; !call && tried < sequence->call_count; tried++) {
        index = index + 1 < sequence->call_count ? index + 1 : 0;
        struct yoke_call *known = &sequence->calls[index];
        if (known->kernel == kernel && memcmp(known->slots, slots, (size_t)slot_count) == 0 &&
            (frames_vary || has_frame(sequence, known, frame, frame_size)))
            call = known;
    }
    if (!call) {
        call = &sequence->calls[index = sequence->call_count++];
        *call = (struct yoke_call){.kernel = kernel};
        memcpy(call->slots, slots, (size_t)slot_count);
    }
    if (!has_frame(sequence, call, frame, frame_size)) {
        call->frame = sequence->frame_bytes;
        call->frame_size = frame_size;
        memcpy(sequence->frames + call->frame, frame, frame_size);
        sequence->frame_bytes += padded_size;
    }
    sequence->launches[sequence->length++] = (struct yoke_launch){index, call->frame};
    return true;
}

bool yoke_sequence_repeat(struct yoke_sequence *sequence, uint32_t length)
{
    sequence->period = sequence->length;
    if (!reserve(&sequence->launches, &sequence->launch_capacity, length,
                 sizeof *sequence->launches))
        return false;
    for (; sequence->length < length; sequence->length++)
        sequence->launches[sequence->length] =
            sequence->launches[sequence->length - sequence->period];
    return true;
}

bool yoke_sequence_is_full(const struct yoke_sequence *sequence)
{
    return sequence->length == MAX_LAUNCHES || sequence->call_count == MAX_CALLS ||
           sequence->frame_bytes + YOKE_MAX_FRAME > MAX_FRAME_BYTES;
}

size_t yoke_sequence_bytes(const struct yoke_sequence *sequence)
{
    return sequence->launch_capacity * sizeof *sequence->launches +
           sequence->call_capacity * sizeof *sequence->calls + sequence->frame_capacity;
}

void yoke_sequence_free(struct yoke_sequence *sequence)
{
    free(sequence->calls);
    free(sequence->launches);
    free(sequence->frames);
    *sequence = (struct yoke_sequence){0};
}

/* Takes the period that reaches furthest, so that a loop of loops counts as one. */
struct yoke_loop yoke_sequence_find_loop(const struct yoke_sequence *sequence, uint32_t start)
{
    const struct yoke_launch *launches = sequence->launches + start;
    const uint32_t rest = sequence->length - start;
    if (sequence->period)
        return (struct yoke_loop){sequence->period, rest};
    struct yoke_loop best = {1, 1};
    for (uint32_t period = 1; period <= MIN(rest / 2, YOKE_MAX_PERIOD) && best.length < rest;
         period++) {
        /* A multiple of a period that fits in its loop stops where that does. */
        if (period % best.period == 0 && period + best.period <= best.length)
            continue;
        uint32_t length = period;
        while (length < rest && launches[length].call == launches[length - period].call)
            length++;
        if (length >= 2 * period && length > best.length)
            best = (struct yoke_loop){period, length};
    }
    return best;
}

static bool clash(struct yoke_footprint a, struct yoke_footprint b)
{
    return a.writes & (b.reads | b.writes) || a.reads & b.writes ||
           (a.uses_scratch && b.uses_scratch);
}

/* Walks back, with the joint footprint of the launches already known to come first. Each launch
 * follows its own last run, so nothing further back than a round needs an edge. */
uint32_t yoke_sequence_predecessors(const struct yoke_sequence *sequence, uint32_t launch,
                                    uint32_t first, uint32_t *predecessors)
{
    const uint32_t period = sequence->footprints ? MAX(sequence->period, 1) : 1;
    const struct yoke_footprint *footprints =
        sequence->footprints ? sequence->footprints : &(struct yoke_footprint){0};
    struct yoke_footprint ancestors = {0};
    uint32_t count = 0;
    for (uint32_t back = 1; back <= MIN(period, launch - first); back++) {
        const struct yoke_footprint earlier = footprints[(launch - back) % period];
        if (!clash(earlier, ancestors)) {
            if (back < period && !clash(earlier, footprints[launch % period]))
                continue;
            predecessors[count++] = launch - back;
        }
        ancestors.reads |= earlier.reads;
        ancestors.writes |= earlier.writes;
        ancestors.uses_scratch |= earlier.uses_scratch;
    }
    return count;
}
