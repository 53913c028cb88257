/* The tasks that workers have been given, and from those, how busy each site is. */
#pragma once

#include "policies/greedy/survey.h"

enum { YOKE_MOST_GIVEN = 8 };

struct yoke_given_task {
    struct starpu_task *task;
    uint64_t class;
    int priority;
    double seconds, lands_at, started_at; /* The last is negative until it starts. */
};

struct yoke_loads {
    double link_free_at[YOKE_MAX_SITES];
    double usual_seconds; /* Stands for a task that was placed by others. */
    struct yoke_worker_load {
        int count;
        struct yoke_given_task tasks[YOKE_MOST_GIVEN];
    } workers[STARPU_NMAXWORKERS];
};

/* Brings all that changes with time up to date in the model's sites. */
void yoke_loads_refresh(const struct yoke_loads *loads, const struct yoke_survey_of_sites *survey,
                        double now, struct yoke_model *model);

/* The site's least busy worker that can run the task, or YOKE_ANY_WORKER. */
int yoke_loads_choose_worker(const struct yoke_survey_of_sites *survey, int site, struct starpu_task *task);

/* A worker that has too many already keeps no account of it. */
void yoke_loads_add(struct yoke_loads *loads, int worker, struct yoke_given_task task);
/* NULL if there is no account of it. */
struct yoke_given_task *yoke_loads_find(struct yoke_loads *loads, int worker, const struct starpu_task *task);
void yoke_loads_remove(struct yoke_loads *loads, int worker, struct yoke_given_task *task);

/* Whether all that the site has yet to start is less urgent. */
bool yoke_loads_yield_to(const struct yoke_loads *loads, const struct yoke_survey_of_sites *survey, int site, int priority);
