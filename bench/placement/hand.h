/* The `hand-placed` peer of the five workloads. */
#pragma once

#include "placement/trial.h"

#include <yoke/workloads.h>

/* All the GPUs, or half of them. */
enum { WORKLOAD_TACTICS = 2, CHOLESKY_TACTICS = 1 };

/* Follows the trial's tactic. The placement lasts until the process ends. */
struct yoke_workload_placement place_by_hand(const struct yoke_workload *workload,
                                             const struct trial *trial);
