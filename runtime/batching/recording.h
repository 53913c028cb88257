/* A recorded round: its launches as they were inserted, and the same as a sequence. */
#pragma once

#include "tasks/arguments.h"
#include "yoke/record.h"

struct yoke_recording {
    atomic_int owners; /* The program, and each replay that has not ended. */
    enum yoke_order order;
    struct yoke_arguments *launches;
    uint32_t length, capacity;

    /* If one task can run the round: that task's accesses, and many rounds back to back. */
    bool is_whole;
    struct yoke_arguments whole;
    struct yoke_sequence sequence;
    struct yoke_footprint footprints[YOKE_MAX_PERIOD];
    int priorities[YOKE_MAX_PERIOD];
    bool has_priorities;
};

/* What this thread is recording, or NULL. */
extern thread_local struct yoke_recording *yoke_current_recording;

yoke_status yoke_recording_add(struct yoke_recording *recording,
                               const struct yoke_arguments *arguments);

/* Records what `submit` inserts. `*recording` is set only on success. */
yoke_status yoke_record(yoke_status (*submit)(void *context), void *context, enum yoke_order order,
                        struct yoke_recording **recording);

/* Widens a request to cover a later access. Returns its place there, or -1 if there is no room. */
int yoke_request_cover(struct yoke_request *request, struct yoke_access access);
