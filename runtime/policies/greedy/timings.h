/* How long tasks take, learnt as they run. Nothing is stored between runs. */
#pragma once

#include "policies/greedy/placement.h"

/* Of one codelet, on data of about one size, on one kind of site. */
struct yoke_timing {
    float samples[3]; /* The latest first. */
    int count;
    int passed_over; /* The tasks that have gone elsewhere since one came here. */
};

struct yoke_task_class {
    uint64_t key;
    float flops, bytes; /* Of the first that came. The flops are 0 if it did not say. */
    float least; /* The latest estimate, on the kind where it is least. */
    struct yoke_timing timings[YOKE_MAX_KINDS];
};

/* It never grows: in a crowd, a new class pushes out an old one. */
struct yoke_timings {
    struct yoke_task_class classes[2048];
};

struct yoke_task_class *yoke_task_class_of(struct yoke_timings *timings, uintptr_t codelet, double flops, double bytes);

/* `cores` has a bit for each kind that is the host's. */
void yoke_task_class_estimate(struct yoke_task_class *class, int kinds,
                              unsigned cores, double seconds[]);

void yoke_task_class_note_choice(struct yoke_task_class *class, int kind);
void yoke_task_class_note_time(struct yoke_task_class *class, int kind, double seconds);
