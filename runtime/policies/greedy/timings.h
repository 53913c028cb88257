/* How long tasks take, learnt as they run. Nothing is stored between runs. */
#pragma once

#include "policies/greedy/placement.h"

/* Of one codelet, on data of one size, on one kind of site. */
struct yoke_timing {
    float samples[3]; /* The latest first. */
    int count;
    int passed_over; /* The tasks that have gone elsewhere since one came here. */
};

struct yoke_task_class {
    uint64_t key;
    float least; /* The latest estimate, on the kind where it is least. */
    struct yoke_timing timings[YOKE_MAX_KINDS];
};

/* Classes that clash push each other out, so the table never grows. */
struct yoke_timings {
    struct yoke_task_class classes[2048];
};

struct yoke_task_class *yoke_task_class_of(struct yoke_timings *timings, uint64_t key);

/* `flops` is 0 where the task does not say. `cores` has a bit for each kind that is the host's. */
void yoke_task_class_estimate(struct yoke_task_class *class, double flops, double bytes, int kinds,
                              unsigned cores, double seconds[]);

void yoke_task_class_note_choice(struct yoke_task_class *class, int kind);
void yoke_task_class_note_time(struct yoke_task_class *class, int kind, double seconds);
