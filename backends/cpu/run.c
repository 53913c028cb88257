/* A sequence on the CPU: a crew runs each launch together, with a barrier after it. */

#include "cpu/cpu.h"
#include "cpu/width.h"
#include "kernels/kernel.h"
#include "policies/crew.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"

/* entry.h cuts a reduction into 256 pieces at most. */
enum { PARTIALS_BYTES = 256 * YOKE_MAX_REDUCTIONS * 8 };

enum { SHORT_SEQUENCE = 16, SMALL_RANGE = 1 << 14, BRIEF_RANGE = 1 << 20, WARY_PIECES = 128 };

/* A team that declares its cost counts as the light points that would take as long. */
#define FLOPS_OF_A_POINT 16

/* About what it takes to wake a crew. */
#define WARY_SECONDS 60e-6

struct slice {
    const struct yoke_device *device;
    const struct yoke_sequence *sequence;
    uint32_t start, end;
    int pieces_done; /* Of WARY_PIECES, if the slice is one launch that its owner has begun. */
    pthread_t owner; /* The thread that StarPU gave the task to. */
    alignas(128) char partials[PARTIALS_BYTES];
};

static void call_entry(struct slice *slice, uint32_t launch, yoke_cpu_entry entry, int part,
                       int parts)
{
    const struct yoke_sequence *sequence = slice->sequence;
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    void *buffers[YOKE_MAX_BUFFERS];
    struct yoke_shape shapes[YOKE_MAX_BUFFERS];
    for (int i = 0; i < call->kernel->layout.buffer_count; i++)
        buffers[i] = sequence->bindings[call->slots[i]].pointer;
    yoke_call_shapes(sequence, call, shapes);
    entry(buffers, shapes, yoke_sequence_frame(sequence, launch), slice->partials, part, parts);
}

/* NULL for a wrapped codelet. */
static const struct yoke_cpu_program *program_of(const struct slice *slice, uint32_t launch)
{
    return yoke_sequence_call(slice->sequence, launch)->kernel->programs[slice->device->index];
}

static void run_launch(struct slice *slice, uint32_t launch, struct yoke_job *job, int rank,
                       int size)
{
    const struct yoke_cpu_program *program = program_of(slice, launch);
    if (!program) {
        if (pthread_equal(pthread_self(), slice->owner))
            yoke_call_wrapped(slice->device, slice->sequence, launch);
        return;
    }
    if (slice->pieces_done) {
        const int left = WARY_PIECES - slice->pieces_done;
        for (int i = left * rank / size; i < left * (rank + 1) / size; i++)
            call_entry(slice, launch, program->share, slice->pieces_done + i, WARY_PIECES);
    } else {
        call_entry(slice, launch, program->share, rank, size);
    }
    if (program->finish) {
        yoke_crew_barrier(job, rank);
        if (rank == 0)
            call_entry(slice, launch, program->finish, rank, size);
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

/* A small range may still be heavy. So each of a new loop's launches is begun alone, in pieces,
 * and gets a crew only if it lasts. Returns whether none did. */
static bool run_warily(struct slice *slice, uint32_t launches)
{
    bool alone = true;
    for (slice->start = 0; slice->start < launches; slice->start++) {
        const struct yoke_cpu_program *program = program_of(slice, slice->start);
        const double deadline = seconds_now() + WARY_SECONDS;
        while (program && slice->pieces_done < WARY_PIECES && seconds_now() < deadline)
            call_entry(slice, slice->start, program->share, slice->pieces_done++, WARY_PIECES);
        const bool lasts = program && slice->pieces_done < WARY_PIECES;
        slice->end = slice->start + 1;
        yoke_crew_run(lasts ? slice->device->workers : 1, false, run_slice, slice);
        slice->pieces_done = 0;
        alone &= !lasts;
    }
    return alone;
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
        if (layout->team) {
            const double flops =
                yoke_launch_cost(call->kernel->kernel, sequence->frames + call->frame).flops;
            outline.most_points = MAX(outline.most_points, (uint64_t)(flops / FLOPS_OF_A_POINT));
        }
    }
    return outline;
}

static void run_in_crews(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    struct slice slice;
    slice.device = device;
    slice.sequence = sequence;
    slice.owner = pthread_self();
    const struct outline outline = outline_of(sequence);
    slice.start = slice.pieces_done = 0;
    if (outline.most_points <= SMALL_RANGE && yoke_width_is_new(device->state, outline.key))
        yoke_width_begin(device->state, outline.key, run_warily(&slice, sequence->call_count));
    const uint32_t round = sequence->period ? sequence->period : MAX(sequence->call_count, 1);
    const int *stop = sequence->stop ? sequence->stop->pointer : &(int){0};
    for (; slice.start < sequence->length; slice.start = slice.end) {
        struct yoke_trial trial = yoke_width_choose(device->state, outline.key);
        /* A slice that left out some of a loop's kernels would not compare with the next. */
        trial.launches = MIN(roundup(trial.launches, round), sequence->length - slice.start);
        slice.end = slice.start + trial.launches;
        for (uint32_t launch = slice.start; launch < slice.end; launch++)
            trial.points += (double)points_of(yoke_sequence_call(sequence, launch),
                                              yoke_sequence_frame(sequence, launch));
        const double began = seconds_now();
        trial.width = yoke_crew_run(outline.has_shared_work ? trial.width : 1,
                                    outline.most_points <= BRIEF_RANGE, run_slice, &slice);
        /* Once a flag is set, kernels return at once, which says nothing of the width. */
        if (trial.launches >= round && !*stop)
            yoke_width_record(device->state, outline.key, trial, seconds_now() - began);
    }
}

/* An override hires its own crew, so a sequence that has one is run launch by launch. */
yoke_status yoke_cpu_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    bool has_override = false;
    for (uint32_t i = 0; i < sequence->call_count; i++)
        has_override |= sequence->calls[i].kernel->overrides[device->index] != nullptr;
    if (!has_override)
        run_in_crews(device, sequence);
    for (uint32_t launch = 0; has_override && launch < sequence->length; launch++) {
        struct yoke_call call = *yoke_sequence_call(sequence, launch);
        call.frame = 0;
        const struct yoke_sequence single =
            yoke_sequence_of_one(&call, sequence->bindings, yoke_sequence_frame(sequence, launch));
        if (call.kernel->overrides[device->index])
            YOKE_TRY(yoke_override_call(device, &single, 0, nullptr, nullptr));
        else
            run_in_crews(device, &single);
    }
    return YOKE_OK;
}
