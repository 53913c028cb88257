/* One worker's graphs. Each has a table on the device, from which the kernels of a loop that varies
 * read their frames, so that new values and ranges need no new graph. */
#pragma once

#include "cuda/device.h"

#include <xxhash.h>

/* CUDA takes a copy this small into its command buffer, without waiting for the stream. */
enum { YOKE_GRAPH_TABLE_BYTES = 64 << 10 };

struct yoke_graph {
    XXH128_hash_t key;
    cudaGraphExec_t executable; /* NULL until it is built. */
    char *table;                /* On the device. */
    char *copy;                 /* What the table holds, once all that is queued has run. */
    size_t copied;
    uint64_t used_at;
};

/* On the current device. */
yoke_status yoke_graph_cache_create(struct yoke_graph_cache **cache);
void yoke_graph_cache_destroy(struct yoke_graph_cache *cache);

/* The graph with this key, or else an unbuilt one in place of the least recently used. */
struct yoke_graph *yoke_graph_cache_get(struct yoke_graph_cache *cache, XXH128_hash_t key);

struct yoke_loop_history {
    uint64_t name, launches;
    uint64_t frames;  /* A hash of its latest values and ranges. */
    bool varies;      /* Those have been seen to change. */
    uint32_t longest; /* Of the graphs built for it. */
};

/* What is known of the named loop, which may be nothing. */
struct yoke_loop_history *yoke_graph_cache_history(struct yoke_graph_cache *cache, uint64_t name);
