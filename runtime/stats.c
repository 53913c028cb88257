#include "stats.h"

#include "machine.h"

#include <inttypes.h>
#include <string.h>

struct yoke_stats yoke_counters;

static const char *const fallback_reasons[YOKE_FALLBACK_COUNT] = {
    [YOKE_FALLBACK_POLICY] = "not grouped: the scheduler is one of StarPU's",
    [YOKE_FALLBACK_CHECK] = "not grouped: YOKE_CHECK is on",
    [YOKE_FALLBACK_MODE] = "not grouped: an access mode beyond R, W and RW",
    [YOKE_FALLBACK_OPTION] = "not grouped: a callback, a tag or another task option",
    [YOKE_FALLBACK_CONSISTENCY] = "not grouped: a handle has sequential consistency off",
    [YOKE_FALLBACK_CONTEXT] = "not grouped: another scheduling context exists",
    [YOKE_FALLBACK_TASK_LIMIT] = "not grouped: STARPU_LIMIT_MAX_SUBMITTED_TASKS is set",
    [YOKE_FALLBACK_BACKLOG] = "not grouped: too many groups are blocked",
    [YOKE_FALLBACK_OTHER_TASK] = "group ended: a task outside it used its data",
    [YOKE_FALLBACK_HOST_ACCESS] = "group ended: an acquire, an unregister or the like",
    [YOKE_FALLBACK_CAPTURE] = "no graph: a wrapped codelet could not be captured",
};

void yoke_count_batch(uint64_t launches)
{
    YOKE_COUNT(graph_kernels, launches);
    uint64_t largest = __atomic_load_n(&yoke_counters.largest_batch, __ATOMIC_RELAXED);
    while (largest < launches &&
           !__atomic_compare_exchange_n(&yoke_counters.largest_batch, &largest, launches, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void yoke_stats_reset(void)
{
    memset(&yoke_counters, 0, sizeof yoke_counters);
}

struct yoke_stats yoke_stats_read(void)
{
    for (int bus = 0; yoke_machine.running && bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info traffic;
        starpu_bus_get_profiling_info(bus, &traffic);
        YOKE_COUNT(bytes_moved, traffic.transferred_bytes);
    }
    struct yoke_stats stats;
    for (size_t i = 0; i < sizeof stats / sizeof(uint64_t); i++)
        ((uint64_t *)&stats)[i] = __atomic_load_n((uint64_t *)&yoke_counters + i, __ATOMIC_RELAXED);
    return stats;
}

void yoke_stats_print(FILE *stream)
{
    const struct yoke_stats stats = yoke_stats_read();
    fprintf(stream, "yoke: %" PRIu64 " kernels in %" PRIu64 " tasks, of which %" PRIu64 " groups\n",
            stats.kernels, stats.tasks, stats.groups);
    fprintf(stream,
            "yoke: graph cache: %" PRIu64 " hits, %" PRIu64 " builds; %" PRIu64
            " kernels in batches of up to %" PRIu64 "\n",
            stats.graph_hits, stats.graph_builds, stats.graph_kernels, stats.largest_batch);
    fprintf(stream, "yoke: %" PRIu64 " bytes moved\n", stats.bytes_moved);
    fprintf(stream, "yoke: %" PRIu64 " compilations in %.2f s, %" PRIu64 " from the disk cache\n",
            stats.compilations, 1e-6 * (double)stats.compile_microseconds, stats.cache_loads);
    for (int i = 0; i < YOKE_FALLBACK_COUNT; i++)
        if (stats.fallbacks[i])
            fprintf(stream, "yoke: fallback x%" PRIu64 ": %s\n", stats.fallbacks[i],
                    fallback_reasons[i]);
}
