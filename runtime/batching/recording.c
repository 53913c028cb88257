#include "batching/recording.h"

#include "support/error.h"
#include "support/util.h"

/* A replay waits for the device after so many launches, which bounds what a driver has queued. */
enum { LAUNCHES_AHEAD = 4096 };

thread_local struct yoke_recording *yoke_current_recording;

yoke_status yoke_record_begin(enum yoke_order order)
{
    YOKE_TRY(yoke_require_running());
    if (yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "this thread is recording already");
    struct yoke_recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return yoke_fail_no_memory();
    recording->owners = 1;
    recording->order = order;
    yoke_current_recording = recording;
    return YOKE_OK;
}

yoke_status yoke_recording_add(struct yoke_recording *recording,
                               const struct yoke_arguments *arguments)
{
    if (arguments->task)
        return yoke_fail(YOKE_INVALID,
                         "kernel %s: a callback, a tag or the like cannot be recorded",
                         arguments->kernel->layout.name);
    if (!reserve(&recording->launches, &recording->capacity, recording->length + 1,
                 sizeof *arguments))
        return yoke_fail_no_memory();
    recording->launches[recording->length++] = *arguments;
    return YOKE_OK;
}

int yoke_request_cover(struct yoke_request *request, struct yoke_access access)
{
    for (int slot = 0; slot < request->count; slot++) {
        struct yoke_access *known = &request->accesses[slot];
        if (known->handle == access.handle) {
            /* Data that is written first need not be valid before. */
            known->mode |= known->mode == YOKE_WRITE ? access.mode & ~YOKE_READ : access.mode;
            return slot;
        }
    }
    if (request->count == YOKE_MAX_BUFFERS)
        return -1;
    request->accesses[request->count] = access;
    return request->count++;
}

/* Adds one launch to the task's accesses, and gives its slots. Returns false if it does not fit. */
static bool gather(struct yoke_recording *recording, uint32_t index, uint8_t *slots)
{
    const struct yoke_arguments *launch = &recording->launches[index];
    struct yoke_request *whole = &recording->whole.request;
    const struct yoke_placement placement = launch->request.placement;
    struct yoke_footprint *footprint = &recording->footprints[index];
    footprint->uses_scratch = launch->kernel->uses_scratch;
    for (int i = 0; i < launch->request.count; i++) {
        const int slot = yoke_request_cover(whole, launch->request.accesses[i]);
        if (slot < 0)
            return false;
        slots[i] = (uint8_t)slot;
        *(launch->request.accesses[i].mode == YOKE_READ ? &footprint->reads : &footprint->writes) |=
            UINT64_C(1) << slot;
    }
    whole->placement.where &= placement.where & launch->kernel->where;
    whole->placement.priority = MAX(whole->placement.priority, placement.priority);
    recording->priorities[index] = placement.priority;
    recording->has_priorities |= placement.priority != STARPU_DEFAULT_PRIO;
    return placement.worker == whole->placement.worker;
}

static yoke_status make_sequence(struct yoke_recording *recording)
{
    if (!recording->length || recording->length > YOKE_MAX_PERIOD)
        return YOKE_OK;
    struct yoke_sequence *sequence = &recording->sequence;
    yoke_arguments_begin(&recording->whole, recording->launches->kernel);
    recording->whole.request.placement = recording->launches->request.placement;
    for (uint32_t i = 0; i < recording->length; i++) {
        const struct yoke_arguments *launch = &recording->launches[i];
        uint8_t slots[YOKE_MAX_BUFFERS];
        if (!gather(recording, i, slots))
            return YOKE_OK;
        if (!yoke_sequence_append(sequence, launch->kernel, slots, launch->request.count,
                                  launch->frame, launch->frame_size, false))
            return yoke_fail_no_memory();
    }
    if (!yoke_sequence_repeat(sequence, LAUNCHES_AHEAD))
        return yoke_fail_no_memory();
    sequence->footprints = recording->order == YOKE_BRANCHED ? recording->footprints : nullptr;
    recording->is_whole = true;
    return YOKE_OK;
}

yoke_status yoke_record_end(struct yoke_recording **recorded)
{
    struct yoke_recording *recording = yoke_current_recording;
    yoke_current_recording = nullptr;
    if (!recording)
        return yoke_fail(YOKE_INVALID, "this thread is not recording");
    const yoke_status status = recorded
                                   ? make_sequence(recording)
                                   : yoke_fail(YOKE_INVALID, "a recording needs a place to go");
    if (status == YOKE_OK)
        *recorded = recording;
    else
        yoke_recording_destroy(recording);
    return status;
}

yoke_status yoke_record(yoke_status (*submit)(void *context), void *context, enum yoke_order order,
                        struct yoke_recording **recording)
{
    YOKE_TRY(yoke_record_begin(order));
    const yoke_status status = submit(context);
    if (status == YOKE_OK)
        return yoke_record_end(recording);
    yoke_recording_destroy(yoke_current_recording);
    yoke_current_recording = nullptr;
    return status;
}

void yoke_recording_destroy(struct yoke_recording *recording)
{
    if (!recording || --recording->owners)
        return;
    yoke_sequence_free(&recording->sequence);
    free(recording->launches);
    free(recording);
}
