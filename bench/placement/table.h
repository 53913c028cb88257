/* The simulated suite's results, and how they are shown and judged. */
#pragma once

#include "placement/trial.h"

enum contestant {
    GREEDY,
    DEFAULT_POLICY,
    HAND_PLACED, /* This and the rest are the peers. */
    ROUND_ROBIN,
    MINMAX,
    LWS,
    DMDAS,
    MODULAR_HEFT,
    CONTESTANT_COUNT
};

extern const char *const contestant_names[CONTESTANT_COUNT];

struct row {
    struct subject subject;
    int gpus;
    double seconds[CONTESTANT_COUNT];
    double one_gpu_seconds; /* Greedy's. */
    double least_seconds;   /* No placement can take less. */
};

void report_row(const struct row *row);

/* Sums up the five workloads' rows on 4 and on 8 GPUs. Ends the program if a target is missed. */
void report_summary(const struct row *rows, int count);
