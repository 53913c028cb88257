#include "cuda/batch.h"

#include "kernels/program.h"
#include "stats.h"
#include "support/util.h"

static XXH128_hash_t extend(XXH128_hash_t hash, const void *data, size_t size)
{
    const XXH128_hash_t chain[2] = {hash, XXH3_128bits(data, size)};
    return XXH3_128bits(chain, sizeof chain);
}

XXH128_hash_t yoke_launch_identify(const struct yoke_cuda_launcher *launcher, uint32_t launch)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    const struct yoke_call *call = yoke_sequence_call(sequence, launch);
    XXH128_hash_t hash = {call->kernel->id, 0};
    for (int i = 0; i < call->kernel->layout.buffer_count; i++) {
        const struct yoke_binding *binding = &sequence->bindings[call->slots[i]];
        const struct yoke_shape shape = binding->shape;
        const int64_t words[] = {(intptr_t)binding->pointer,
                                 (int64_t)binding->element_size,
                                 shape.nx,
                                 shape.ny,
                                 shape.nz,
                                 shape.ldy,
                                 shape.ldz};
        hash = extend(hash, words, sizeof words);
    }
    return yoke_kernel_is_called(call->kernel, launcher->device)
               ? extend(hash, yoke_sequence_frame(sequence, launch), call->frame_size)
               : hash;
}

size_t yoke_launch_table_bytes(const struct yoke_sequence *sequence, uint32_t launch)
{
    return roundup(yoke_sequence_call(sequence, launch)->kernel->layout.frame_size,
                   YOKE_FRAME_ALIGNMENT);
}

/* An extent that changes is rounded up, so that a shrinking range needs few graphs. */
static void find_envelope(const struct yoke_sequence *sequence, const struct yoke_batch *batch,
                          uint32_t place, unsigned envelope[3])
{
    yoke_frame_extents(yoke_sequence_frame(sequence, batch->start + place), envelope);
    for (uint32_t i = place + batch->period; i < batch->length; i += batch->period) {
        unsigned extents[3];
        yoke_frame_extents(yoke_sequence_frame(sequence, batch->start + i), extents);
        for (int axis = 0; axis < 3; axis++)
            if (extents[axis] != envelope[axis])
                envelope[axis] =
                    (unsigned)power_of_two_at_least(MAX(extents[axis], envelope[axis]));
    }
}

void yoke_batch_describe(const struct yoke_cuda_launcher *launcher, struct yoke_batch *batch)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    batch->key = (XXH128_hash_t){2 * batch->period + !sequence->footprints, batch->length};
    for (uint32_t place = 0; place < batch->period; place++) {
        const struct yoke_call *call = yoke_sequence_call(sequence, batch->start + place);
        unsigned envelope[3] = {0};
        if (!call->kernel->wrapped)
            find_envelope(sequence, batch, place, envelope);
        batch->geometries[place] = yoke_cuda_geometry(launcher, call, envelope);
        const XXH128_hash_t identity = yoke_launch_identify(launcher, batch->start + place);
        batch->key = extend(batch->key, &identity, sizeof identity);
        if (batch->steady)
            batch->key = extend(batch->key, yoke_sequence_frame(sequence, batch->start + place),
                                call->frame_size);
    }
    batch->key = extend(batch->key, batch->geometries, batch->period * sizeof *batch->geometries);
}

/* The last node of a launch, and whether the next to follow it may start early. */
struct tip {
    cudaGraphNode_t node;
    bool may_overlap;
};

/* Only a branch's own line overlaps: forks and joins wait in full. */
static void follow_predecessors(struct yoke_cuda_launcher *launcher, const struct yoke_batch *batch,
                                uint32_t launch, struct tip *tips, cudaGraphNode_t *nodes)
{
    uint32_t before[YOKE_MAX_PERIOD];
    const uint32_t count =
        yoke_sequence_predecessors(launcher->sequence, launch, batch->start, before);
    launcher->follows_own_kernel = count == 1 && tips[*before - batch->start].may_overlap;
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = tips[before[i] - batch->start].node;
        tips[before[i] - batch->start].may_overlap = false;
    }
    launcher->target.last = count ? nodes[0] : nullptr;
    launcher->target.joining = nodes + 1;
    launcher->target.joining_count = count ? count - 1 : 0;
}

/* Stops, with no executable, at a host function that cannot be captured. */
static yoke_status fill(struct yoke_cuda_launcher *launcher, const struct yoke_batch *batch,
                        struct yoke_graph *graph)
{
    AUTO_FREE struct tip *tips = calloc(batch->length, sizeof *tips);
    if (!tips)
        return yoke_fail_no_memory();
    cudaGraphNode_t predecessors[YOKE_MAX_PERIOD];
    const char *table = graph->table;
    for (uint32_t i = 0; i < batch->length; i++) {
        const uint32_t launch = batch->start + i;
        follow_predecessors(launcher, batch, launch, tips, predecessors);
        YOKE_TRY(yoke_cuda_launch(launcher, launch, batch->geometries[i % batch->period],
                                  batch->steady ? nullptr : table));
        tips[i] = (struct tip){launcher->target.last, launcher->follows_own_kernel};
        table += yoke_launch_table_bytes(launcher->sequence, launch);
        if (yoke_sequence_call(launcher->sequence, launch)->kernel->escapes_capture)
            return YOKE_OK;
    }
    YOKE_COUNT(graph_builds, 1);
    return yoke_cuda_status(cudaGraphInstantiate(&graph->executable, launcher->target.graph, 0),
                            "build a graph");
}

static yoke_status build(struct yoke_cuda_launcher launcher, const struct yoke_batch *batch,
                         struct yoke_graph *graph)
{
    YOKE_TRY(yoke_cuda_status(cudaGraphCreate(&launcher.target.graph, 0), "begin a graph"));
    const yoke_status status = fill(&launcher, batch, graph);
    cudaGraphDestroy(launcher.target.graph);
    return status;
}

static yoke_status update_table(const struct yoke_cuda_launcher *launcher,
                                const struct yoke_batch *batch, struct yoke_graph *graph)
{
    const struct yoke_sequence *sequence = launcher->sequence;
    bool changed = false;
    size_t offset = 0;
    for (uint32_t launch = batch->start; launch < batch->start + batch->length; launch++) {
        const void *frame = yoke_sequence_frame(sequence, launch);
        const size_t size = yoke_sequence_call(sequence, launch)->kernel->layout.frame_size;
        changed = changed || memcmp(graph->copy + offset, frame, size) != 0;
        if (changed)
            memcpy(graph->copy + offset, frame, size);
        offset += yoke_launch_table_bytes(sequence, launch);
    }
    if (!changed && offset <= graph->copied)
        return YOKE_OK;
    /* The source is pageable, so CUDA has read it by the time this returns. */
    const cudaError_t error = cudaMemcpyAsync(graph->table, graph->copy, offset,
                                              cudaMemcpyHostToDevice, launcher->target.stream);
    graph->copied = error ? 0 : offset;
    return yoke_cuda_status(error, "send a graph its values");
}

yoke_status yoke_batch_replay(struct yoke_cuda_launcher *launcher, const struct yoke_batch *batch,
                              bool *queued)
{
    struct yoke_graph *graph = yoke_graph_cache_get(launcher->worker->graphs, batch->key);
    if (graph->executable)
        YOKE_COUNT(graph_hits, 1);
    else
        YOKE_TRY(build(*launcher, batch, graph));
    *queued = graph->executable != nullptr;
    if (!*queued)
        return YOKE_OK;
    if (!batch->steady)
        YOKE_TRY(update_table(launcher, batch, graph));
    yoke_count_batch(batch->length);
    launcher->follows_own_kernel = false;
    return yoke_cuda_status(cudaGraphLaunch(graph->executable, launcher->target.stream),
                            "launch a graph");
}
