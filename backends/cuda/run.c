/* A sequence on CUDA: its loops are cut into batches, and the rest is launched directly. */

#include "batching/model.h"
#include "cuda/batch.h"
#include "cuda/streams.h"
#include "kernels/program.h"
#include "stats.h"
#include "support/util.h"

enum {
    SHORTEST_LOOP = 32, /* Fewer launches than this do not repay a graph. */
    FIRST_BATCH = 16,
    COVER_PER_NODE = 12, /* The shortest launches that run while one node is added to a graph. */
};

static yoke_status launch_directly(struct yoke_cuda_launcher *launcher, uint32_t start,
                                   uint32_t end)
{
    for (uint32_t launch = start; launch < end; launch++)
        YOKE_TRY(yoke_cuda_launch_directly(launcher, launch));
    return YOKE_OK;
}

/* A graph is found by its buffers' addresses, which a custom kind of data does not show. */
static bool can_capture(const struct yoke_sequence *sequence, uint32_t launch)
{
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    for (int i = 0; i < call->kernel->layout.buffer_count; i++)
        if (!sequence->bindings[call->slots[i]].element_size)
            return false;
    return !call->kernel->escapes_capture;
}

/* What one period says of its loop, whichever launch it starts at. */
struct outline {
    uint64_t name, frames;
    uint32_t first; /* Batches start at this place in the period, so that groups share graphs. */
    size_t table_bytes;
    bool capturable;
};

static struct outline outline_of(const struct yoke_cuda_launcher *launcher, uint32_t start,
                                 uint32_t period)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    struct outline outline = {.capturable = true};
    uint64_t least = UINT64_MAX;
    for (uint32_t place = 0; place < period; place++) {
        const uint64_t identity = yoke_launch_identify(launcher, start + place).low64;
        outline.name += identity;
        outline.frames +=
            XXH3_64bits_withSeed(yoke_sequence_frame(sequence, start + place),
                                 yoke_sequence_call(sequence, start + place)->frame_size, identity);
        outline.first = identity < least ? place : outline.first;
        least = MIN(least, identity);
        outline.table_bytes += yoke_launch_table_bytes(sequence, start + place);
        outline.capturable &= can_capture(sequence, start + place);
    }
    return outline;
}

static bool frames_repeat(const struct yoke_sequence *sequence, uint32_t start,
                          struct yoke_loop loop)
{
    for (uint32_t launch = start + loop.period; launch < start + loop.length; launch++) {
        const void *frame = yoke_sequence_frame(sequence, launch);
        const void *earlier = yoke_sequence_frame(sequence, launch - loop.period);
        if (frame != earlier &&
            memcmp(frame, earlier, yoke_sequence_call(sequence, launch)->frame_size) != 0)
            return false;
    }
    return true;
}

/* The device must not run dry while a graph is built. So a loop starts on a short one, and replays
 * that until enough is `queued` to cover the building of the one that the model asks for. */
static uint32_t next_length(struct yoke_batch_model model, const struct yoke_loop_history *history,
                            uint32_t period, uint32_t queued, uint32_t left, uint32_t fitting)
{
    const uint32_t fixed = (uint32_t)yoke_machine.options.batch;
    const uint32_t wanted =
        yoke_batch_size(model, fixed, history->launches, period, MIN(left, fitting));
    if (fixed || wanted <= history->longest)
        return wanted;
    if (history->launches < SHORTEST_LOOP)
        return 0;
    if (!history->longest)
        return yoke_batch_size(model, 0, history->launches, period,
                               MIN(wanted, MAX(FIRST_BATCH, period)));
    /* Groups that are too short to give cover still get the graph, once it is overdue. */
    const bool can_cover = queued + left >= (COVER_PER_NODE + 2) * wanted;
    const bool is_time =
        can_cover ? queued >= COVER_PER_NODE * wanted : wanted >= 4 * history->longest;
    return is_time ? wanted : history->longest;
}

static yoke_status run_loop(struct yoke_cuda_launcher *launcher, uint32_t start,
                            struct yoke_loop loop)
{
    const struct outline outline = outline_of(launcher, start, loop.period);
    struct yoke_loop_history *history =
        yoke_graph_cache_history(launcher->worker->graphs, outline.name);
    if (!history->varies && ((history->launches && history->frames != outline.frames) ||
                             !frames_repeat(launcher->sequence, start, loop))) {
        history->varies = true;
        history->longest = 0;
    }
    history->frames = outline.frames;
    history->launches += loop.length;

    struct yoke_batch batch;
    batch.period = loop.period;
    batch.start = start + (launcher->sequence->period ? 0 : outline.first);
    batch.steady = !history->varies;
    const uint32_t end = start + loop.length;
    const uint32_t fitting =
        (uint32_t)(YOKE_GRAPH_TABLE_BYTES / MAX(outline.table_bytes, 1)) * loop.period;
    bool queued = outline.capturable;
    YOKE_TRY(launch_directly(launcher, start, batch.start));
    while (queued &&
           (batch.length = next_length(launcher->device->batch_model, history, loop.period,
                                       batch.start - start, end - batch.start, fitting))) {
        history->longest = MAX(history->longest, batch.length);
        yoke_batch_describe(launcher, &batch);
        YOKE_TRY(yoke_batch_replay(launcher, &batch, &queued));
        batch.start += queued ? batch.length : 0;
    }
    YOKE_COUNT(fallbacks[YOKE_FALLBACK_CAPTURE], !queued);
    return launch_directly(launcher, batch.start, end);
}

yoke_status yoke_cuda_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    const struct yoke_cuda_device *state = device->state;
    struct yoke_cuda_launcher launcher = {
        .device = device,
        .worker = &state->workers[starpu_worker_get_id() - device->first_worker],
        .sequence = sequence,
        .target.stream = starpu_cuda_get_local_stream()};
    if (sequence->priorities)
        return yoke_streams_run(&launcher);
    for (uint32_t start = 0; start < sequence->length;) {
        const struct yoke_loop loop = yoke_sequence_find_loop(sequence, start);
        YOKE_TRY(loop.length > 1 ? run_loop(&launcher, start, loop)
                                 : launch_directly(&launcher, start, start + 1));
        start += loop.length;
    }
    return YOKE_OK;
}
