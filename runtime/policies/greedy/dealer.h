/* Ready tasks wait here, in a line for each site, and are dealt to workers. The caller locks. */
#pragma once

#include "policies/greedy/future.h"
#include "policies/greedy/loads.h"
#include "policies/greedy/rules.h"
#include "policies/heap.h"

/* It starts as zeros. */
struct yoke_dealer {
    struct yoke_model model;
    struct yoke_sites sites;
    struct yoke_loads loads;
    struct yoke_heap lines[YOKE_MAX_SITES];
    _Atomic uint32_t awaited; /* The sites whose lines are not empty. */
    uint64_t turns;
    double now;
    struct yoke_future future;
};

/* On a worker, as it starts a task. Returns whether that had data to wait for. */
bool yoke_dealer_see_start(struct yoke_dealer *dealer, struct starpu_task *task);
/* And as it ends one. Returns whether it was dealt from here. */
bool yoke_dealer_see_end(struct yoke_dealer *dealer, struct starpu_task *task);

/* What the caller is to push to the queue core. */
struct yoke_deal {
    struct starpu_task *task;
    int worker;
};

/* Once, when the workers have started. */
void yoke_dealer_survey(struct yoke_dealer *dealer);

/* Comes before each of the calls below. */
void yoke_dealer_look(struct yoke_dealer *dealer);

/* The seconds that the task's data would take to reach the nearest accelerator. */
double yoke_dealer_least_copies(struct yoke_dealer *dealer, struct starpu_task *task);

/* Puts a ready task in a line. If it cannot, or there is a `rule`, it deals the task at once, and
 * returns true. */
bool yoke_dealer_place(struct yoke_dealer *dealer, struct starpu_task *task,
                       const struct yoke_rule *rule, struct yoke_deal *deal);

/* Deals a task to one of the `hopeful` sites, if it can. Those that it finds nothing for leave. */
bool yoke_dealer_next(struct yoke_dealer *dealer, uint32_t *hopeful, struct yoke_deal *deal);
