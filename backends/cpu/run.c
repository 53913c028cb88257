/* A sequence on the CPU: a crew runs each launch together, with a barrier after it. */

#include "cpu/cpu.h"
#include "cpu/width.h"
#include "policies/crew.h"
#include "support/util.h"
#include "tasks/binding.h"

/* entry.h cuts a reduction into 256 pieces at most. */
enum { PARTIALS_BYTES = 256 * YOKE_MAX_REDUCTIONS * 8 };

enum { SHORT_SEQUENCE = 16, SMALL_RANGE = 1 << 14, BRIEF_RANGE = 1 << 20 };

struct slice {
    const struct yoke_device *device;
    const struct yoke_sequence *sequence;
    uint32_t start, end;
    pthread_t owner; /* The thread that StarPU gave the task to. */
    _Alignas(128) char partials[PARTIALS_BYTES];
};

static void run_launch(struct slice *slice, uint32_t launch, struct yoke_job *job, int rank,
                       int size)
{
    const struct yoke_sequence *sequence = slice->sequence;
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    if (call->kernel->wrapped) {
        if (pthread_equal(pthread_self(), slice->owner))
            yoke_call_wrapped(slice->device, sequence, launch);
        return;
    }
    void *buffers[YOKE_MAX_BUFFERS];
    struct yoke_shape shapes[YOKE_MAX_BUFFERS];
    for (int i = 0; i < call->kernel->layout.buffer_count; i++)
        buffers[i] = sequence->bindings[call->slots[i]].pointer;
    yoke_call_shapes(sequence, call, shapes);

    const struct yoke_cpu_program *program = call->kernel->programs[slice->device->index];
    const void *frame = yoke_sequence_frame(sequence, launch);
    program->share(buffers, shapes, frame, slice->partials, rank, size);
    if (program->finish) {
        yoke_crew_barrier(job, rank);
        if (rank == 0)
            program->finish(buffers, shapes, frame, slice->partials, rank, size);
    }
}

static void run_slice(void *argument, struct yoke_job *job, int rank, int size)
{
    struct slice *slice = argument;
    for (uint32_t launch = slice->start; launch < slice->end; launch++) {
        if (launch > slice->start)
            yoke_crew_barrier(job, rank);
        run_launch(slice, launch, job, rank, size);
    }
}

static uint64_t points_of(const struct yoke_call *call, const void *frame)
{
    unsigned extents[3];
    return call->kernel->wrapped ? 1 : yoke_frame_extents(frame, extents);
}

struct outline {
    uint64_t key;         /* Names the kernels and their rough sizes, in any order. */
    uint64_t most_points; /* In one launch, counting each lane of a team. */
    bool has_shared_work;
};

/* Hiring weighs on a short sequence, which is thus a loop of its own. */
static struct outline outline_of(const struct yoke_sequence *sequence)
{
    struct outline outline = {.key = sequence->length < SHORT_SEQUENCE};
    for (uint32_t i = 0; i < sequence->call_count; i++) {
        const struct yoke_call *call = &sequence->calls[i];
        const uint64_t points = points_of(call, sequence->frames + call->frame);
        outline.key += hash_word(hash_word(0, call->kernel->id), power_of_two_at_least(points));
        outline.has_shared_work |= !call->kernel->wrapped;
        const struct yoke_layout *layout = &call->kernel->layout;
        outline.most_points =
            MAX(outline.most_points,
                points * (uint64_t)(layout->team ? layout->lanes[0] * layout->lanes[1] : 1));
    }
    return outline;
}

yoke_status yoke_cpu_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    struct slice slice;
    slice.device = device;
    slice.sequence = sequence;
    slice.owner = pthread_self();
    const struct outline outline = outline_of(sequence);
    const bool looks_small =
        outline.most_points <= SMALL_RANGE && sequence->length >= SHORT_SEQUENCE;
    for (slice.start = 0; slice.start < sequence->length; slice.start = slice.end) {
        struct yoke_trial trial = yoke_width_choose(device->state, outline.key, looks_small);
        /* A slice that left out some of a loop's kernels would not compare with the next. */
        trial.launches =
            MIN(roundup(trial.launches, sequence->call_count), sequence->length - slice.start);
        slice.end = slice.start + trial.launches;
        for (uint32_t launch = slice.start; launch < slice.end; launch++)
            trial.points += (double)points_of(yoke_sequence_call(sequence, launch),
                                              yoke_sequence_frame(sequence, launch));
        const double began = seconds_now();
        trial.width = yoke_crew_run(outline.has_shared_work ? trial.width : 1,
                                    outline.most_points <= BRIEF_RANGE, run_slice, &slice);
        if (trial.launches >= sequence->call_count)
            yoke_width_record(device->state, outline.key, trial, seconds_now() - began);
    }
    return YOKE_OK;
}
