/* Counting, from any thread. */
#pragma once

#include "yoke/stats.h"

extern struct yoke_stats yoke_counters;

#define YOKE_COUNT(counter, amount) \
    __atomic_fetch_add(&yoke_counters.counter, (uint64_t)(amount), __ATOMIC_RELAXED)

void yoke_count_batch(uint64_t launches);
void yoke_stats_reset(void);
