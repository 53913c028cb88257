/** @file
 * Counters that show whether a loop was batched, and why not.
 */
#ifndef YOKE_STATS_H
#define YOKE_STATS_H

#include "status.h"

#include <stdint.h>
#include <stdio.h>

YOKE_PUBLIC_BEGIN

/** Why a kernel ran as a task of its own, a group ended early, or a graph was not used. */
enum yoke_fallback {
    YOKE_FALLBACK_POLICY,      /**< The scheduler is one of StarPU's. */
    YOKE_FALLBACK_CHECK,       /**< YOKE_CHECK is on. */
    YOKE_FALLBACK_MODE,        /**< An access mode beyond R, W and RW. */
    YOKE_FALLBACK_OPTION,      /**< A callback, a tag or another option of one task. */
    YOKE_FALLBACK_CONSISTENCY, /**< A handle has sequential consistency off. */
    YOKE_FALLBACK_CONTEXT,     /**< Another scheduling context exists. */
    YOKE_FALLBACK_TASK_LIMIT,  /**< STARPU_LIMIT_MAX_SUBMITTED_TASKS is set. */
    YOKE_FALLBACK_BACKLOG,     /**< Thousands of groups are blocked. */
    YOKE_FALLBACK_OTHER_TASK,  /**< A task outside the group used its data. */
    YOKE_FALLBACK_HOST_ACCESS, /**< An acquire, an unregister or the like. */
    YOKE_FALLBACK_CAPTURE,     /**< A wrapped codelet could not be captured in a graph. */
    YOKE_FALLBACK_COUNT
};

/** Totals since yoke_init(). */
struct yoke_stats {
    uint64_t kernels;       /**< Launches that have run. */
    uint64_t tasks;         /**< The StarPU tasks that ran them. */
    uint64_t groups;        /**< Those of the tasks that were open to several launches. */
    uint64_t graph_builds;  /**< Batches that missed the graph cache. */
    uint64_t graph_hits;    /**< Batches that it served. */
    uint64_t graph_kernels; /**< Launches that ran inside a graph. */
    uint64_t largest_batch;
    uint64_t bytes_moved; /**< Between memory nodes, by StarPU's bus counters, which this resets. */
    uint64_t compilations;
    uint64_t cache_loads; /**< Compilations that the disk cache saved. */
    uint64_t compile_microseconds;
    uint64_t fallbacks[YOKE_FALLBACK_COUNT];
};

/** The counters now. Call yoke_wait() first to include all that was submitted. */
struct yoke_stats yoke_stats_read(void);

/** Writes the counters in words. With YOKE_STATS=1, yoke_shutdown() does so on stderr. */
void yoke_stats_print(FILE *stream);

YOKE_PUBLIC_END
#endif
