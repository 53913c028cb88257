/* How long tasks take, learnt as they run. Nothing is stored between runs. */
#pragma once

#include "policies/greedy/placement.h"

enum { YOKE_SAMPLES = 4 };

/* The tasks of one codelet, on data of about one size. */
struct yoke_task_class {
    uint64_t key;
    float flops, bytes; /* Of the first that came. The flops are 0 if it did not say. */
    float least;        /* On the fastest kind of site that has run one, or else a guess. */
    struct yoke_timing {
        float samples[YOKE_SAMPLES]; /* The latest first. */
        int count;
        int passed_over; /* The tasks that have gone elsewhere since one came here. */
    } timings[YOKE_MAX_KINDS];
};

/* It starts as zeros, but for the kinds. */
struct yoke_timings {
    int kinds;
    unsigned core_kinds;                  /* A bit for each kind that is the host's. */
    double core_flops;                    /* The best rate that a core has shown. */
    struct yoke_task_class classes[2048]; /* In a crowd, a new one pushes out an old one. */
};

struct yoke_task_class *yoke_timings_class(struct yoke_timings *timings, uintptr_t codelet,
                                           double flops, double bytes);

/* Gives a task's length on each kind. */
void yoke_timings_estimate(const struct yoke_timings *timings, const struct yoke_task_class *class,
                           double seconds[]);

/* What has been measured on that kind by now, or else the earlier estimate. */
double yoke_timings_revise(const struct yoke_task_class *class, int kind, double seconds);

void yoke_timings_note_choice(struct yoke_task_class *class, int kind);
void yoke_timings_note_time(struct yoke_timings *timings, struct yoke_task_class *class, int kind,
                            double seconds);
