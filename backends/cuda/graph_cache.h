/* One worker's graphs. Each has a table on the device that its kernels read their frames from, so
 * that new values and ranges need no new graph. */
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
bool yoke_graph_cache_has(struct yoke_graph_cache *cache, XXH128_hash_t key);

/* Adds to the count of launches that the named loop has made, and returns it. */
uint64_t yoke_graph_cache_tally(struct yoke_graph_cache *cache, uint64_t loop, uint64_t launches);
