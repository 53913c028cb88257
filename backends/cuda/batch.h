/* A batch: whole periods of a loop, replayed as one cached graph. */
#pragma once

#include "cuda/graph_cache.h"
#include "cuda/launch.h"

struct yoke_batch {
    uint32_t start, period, length;
    bool steady; /* Its frames repeat too, so they are part of the graph, which is a little faster.
                  */
    struct yoke_geometry geometries[YOKE_MAX_PERIOD]; /* Each serves its call in every period. */
    XXH128_hash_t key;
};

/* Names all that a graph fixes of a launch, apart from its grid. */
XXH128_hash_t yoke_launch_identify(const struct yoke_cuda_launcher *launcher, uint32_t launch);

/* The room that a launch takes in a graph's table. */
size_t yoke_launch_table_bytes(const struct yoke_sequence *sequence, uint32_t launch);

/* Fills in the geometries and the key. */
void yoke_batch_describe(const struct yoke_cuda_launcher *launcher, struct yoke_batch *batch);

/* Queues the batch, unless a wrapped codelet in it turns out not to be capturable. */
yoke_status yoke_batch_replay(struct yoke_cuda_launcher *launcher, const struct yoke_batch *batch,
                              bool *queued);
