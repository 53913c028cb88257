/* A sequence on CUDA: its loops are cut into batches, and the rest is launched directly. */

#include "batching/model.h"
#include "cuda/batch.h"
#include "kernels/program.h"
#include "stats.h"
#include "support/util.h"

static yoke_status launch_directly(struct yoke_cuda_launcher *launcher, uint32_t start, uint32_t end)
{
    for (uint32_t launch = start; launch < end; launch++) {
        const struct yoke_call *call = yoke_sequence_call(launcher->sequence, launch);
        unsigned extents[3] = {0};
        if (!call->kernel->wrapped)
            yoke_frame_extents(yoke_sequence_frame(launcher->sequence, launch), extents);
        YOKE_TRY(yoke_cuda_launch(launcher, launch, yoke_cuda_geometry(launcher, call, extents), NULL));
    }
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
    uint64_t name;
    uint32_t first; /* Batches start at this place in the period, so that groups share graphs. */
    size_t table_bytes;
    bool capturable;
};

static struct outline outline_of(const struct yoke_sequence *sequence, uint32_t start,
                                 uint32_t period)
{
    struct outline outline = {.capturable = true};
    uint64_t least = UINT64_MAX;
    for (uint32_t place = 0; place < period; place++) {
        const uint64_t identity = yoke_launch_identify(sequence, start + place).low64;
        outline.name += identity;
        outline.first = identity < least ? place : outline.first;
        least = MIN(least, identity);
        outline.table_bytes += yoke_launch_table_bytes(sequence, start + place);
        outline.capturable &= can_capture(sequence, start + place);
    }
    return outline;
}

static yoke_status run_loop(struct yoke_cuda_launcher *launcher, uint32_t start,
                            struct yoke_loop loop)
{
    const uint32_t end = start + loop.length;
    const struct outline outline = outline_of(launcher->sequence, start, loop.period);
    const uint64_t expected =
        yoke_graph_cache_tally(launcher->worker->graphs, outline.name, loop.length);
    const uint32_t fitting =
        (uint32_t)(YOKE_GRAPH_TABLE_BYTES / MAX(outline.table_bytes, 1)) * loop.period;

    struct yoke_batch batch;
    batch.period = loop.period;
    batch.start = start + outline.first;
    YOKE_TRY(launch_directly(launcher, start, batch.start));
    bool queued = outline.capturable;
    while (queued) {
        batch.length = yoke_batch_size(launcher->device->batch_model, (uint32_t)yoke_machine.options.batch,
                                       expected, loop.period, MIN(end - batch.start, fitting));
        if (!batch.length)
            break;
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
        .stream = starpu_cuda_get_local_stream()};
    for (uint32_t start = 0; start < sequence->length;) {
        const struct yoke_loop loop = yoke_sequence_find_loop(sequence, start);
        YOKE_TRY(loop.length > 1 ? run_loop(&launcher, start, loop)
                                 : launch_directly(&launcher, start, start + 1));
        start += loop.length;
    }
    return YOKE_OK;
}
