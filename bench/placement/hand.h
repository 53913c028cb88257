/* The `hand-placed` peer of the five workloads. */
#pragma once

#include "placement/trial.h"

#include <yoke/workloads.h>

/* A worker for each task, by the trial's tactic. */
const int *place_by_hand(const struct yoke_workload *workload, const struct trial *trial);
