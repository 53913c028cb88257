/* The tasks that workers have been given, and from those, how busy each site is. */
#pragma once

#include "policies/greedy/sites.h"
#include "policies/greedy/timings.h"

enum { YOKE_MOST_GIVEN = 8 };

struct yoke_given_task {
    struct starpu_task *task;
    struct yoke_task_class *class;
    bool is_critical;
    double seconds;
    double lands_at;   /* 0 if it needs no copy. */
    double started_at; /* 0 until it starts. */
};

struct yoke_loads {
    double usual_seconds; /* Stands for a task that was placed by others. */
    struct yoke_worker_load {
        int count;
        struct yoke_given_task tasks[YOKE_MOST_GIVEN];
    } workers[STARPU_NMAXWORKERS];
};

/* Brings all that changes with time up to date in the model's sites. */
void yoke_loads_refresh(const struct yoke_loads *loads, const struct yoke_sites *sites, double now,
                        struct yoke_model *model);

/* A worker that has too many already keeps no account of it. */
void yoke_loads_add(struct yoke_loads *loads, int worker, struct yoke_given_task task);
/* NULL if there is no account of it. */
struct yoke_given_task *yoke_loads_find(struct yoke_loads *loads, int worker,
                                        const struct starpu_task *task);
void yoke_loads_remove(struct yoke_loads *loads, int worker, struct yoke_given_task *task);
