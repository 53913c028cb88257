/* Timing the contenders on one Cholesky problem, and reporting. */
#pragma once

#include "stage.h"

#include <jansson.h>

/* What a run has to say beside its time. */
struct remarks {
    char variant[96];
    int tile;
};

/* Works on a stage that has just been restored, and returns the seconds that count. */
typedef double cholesky_run(const struct stage *stage, struct remarks *remarks);

struct runner {
    const char *name;
    cholesky_run *run; /* Or NULL, for one that stays out. */
    const struct memory *memory;

    /* The outcome. */
    double seconds, residual, compile_seconds;
    struct remarks remarks;
};

/* After a warm-up the runners take turns. Every run's `info` is checked, and the last's answer. */
void race_runners(const struct problem *problem, struct runner *runners, int count);

/* `extras` are further keys, or NULL. Those that end in _seconds are shown as times. */
void report_runners(const struct problem *problem, const struct runner *yoke,
                    const struct runner *peer, json_t *extras);
