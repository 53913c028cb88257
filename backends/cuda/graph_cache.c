#include "cuda/graph_cache.h"

#include <stdlib.h>

enum { GRAPHS = 64, LOOPS = 256 };

struct yoke_graph_cache {
    uint64_t clock;
    char *tables;
    struct yoke_graph graphs[GRAPHS];
    struct yoke_loop_history loops[LOOPS];
    char copies[GRAPHS][YOKE_GRAPH_TABLE_BYTES];
};

yoke_status yoke_graph_cache_create(struct yoke_graph_cache **created)
{
    struct yoke_graph_cache *cache = *created = calloc(1, sizeof *cache);
    if (!cache)
        return yoke_fail_no_memory();
    YOKE_TRY(yoke_cuda_status(cudaMalloc((void **)&cache->tables, sizeof cache->copies),
                              "allocate scratch memory"));
    for (size_t i = 0; i < GRAPHS; i++) {
        cache->graphs[i].table = cache->tables + i * YOKE_GRAPH_TABLE_BYTES;
        cache->graphs[i].copy = cache->copies[i];
    }
    return YOKE_OK;
}

/* CUDA frees a graph that is in flight when it ends. */
static void clear(struct yoke_graph *graph)
{
    if (graph->executable)
        cudaGraphExecDestroy(graph->executable);
    graph->executable = nullptr;
}

void yoke_graph_cache_destroy(struct yoke_graph_cache *cache)
{
    if (!cache)
        return;
    for (int i = 0; i < GRAPHS; i++)
        clear(&cache->graphs[i]);
    cudaFree(cache->tables);
    free(cache);
}

static struct yoke_graph *find(struct yoke_graph_cache *cache, XXH128_hash_t key)
{
    for (struct yoke_graph *graph = cache->graphs; graph < cache->graphs + GRAPHS; graph++)
        if (graph->executable && graph->key.low64 == key.low64 && graph->key.high64 == key.high64)
            return graph;
    return nullptr;
}

struct yoke_graph *yoke_graph_cache_get(struct yoke_graph_cache *cache, XXH128_hash_t key)
{
    struct yoke_graph *graph = find(cache, key);
    if (!graph) {
        graph = cache->graphs;
        for (int i = 1; i < GRAPHS; i++)
            if (cache->graphs[i].used_at < graph->used_at)
                graph = &cache->graphs[i];
        clear(graph);
        graph->key = key;
    }
    graph->used_at = ++cache->clock;
    return graph;
}

struct yoke_loop_history *yoke_graph_cache_history(struct yoke_graph_cache *cache, uint64_t name)
{
    struct yoke_loop_history *history = &cache->loops[name % LOOPS];
    if (history->name != name)
        *history = (struct yoke_loop_history){.name = name};
    return history;
}
