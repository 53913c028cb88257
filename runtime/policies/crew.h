/* A crew: the CPU worker that runs a task, and idle ones that help it for a moment.
 *
 * A StarPU parallel task would wait for workers that are busy with something else, sleep on two
 * barriers, and keep its width to the end. A crew takes whoever is free now. */
#pragma once

#include "policies/workers.h"

typedef void (*yoke_crew_work)(void *argument, struct yoke_job *job, int rank, int size);

/* Runs `work` on up to `wanted` threads, the caller's among them, and returns how many. Ranks
 * follow the workers' order, so each core tends to get the same share of the data again. Work
 * that `is_brief` does without the core of a thread that is busy submitting. */
int yoke_crew_run(int wanted, bool is_brief, yoke_crew_work work, void *argument);

/* Waits for all of the crew, and orders their memory accesses. */
void yoke_crew_barrier(struct yoke_job *job, int rank);

/* On an idle worker: does its part of a job, if it has been hired. */
void yoke_crew_serve(struct yoke_worker *worker);
