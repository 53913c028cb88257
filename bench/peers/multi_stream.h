/* The placement workloads in hand-written CUDA. */
#pragma once

#include <yoke/workloads.h>

/* Runs the workload from its data on the host to its result there, and returns the seconds that
 * took. Device memory is allocated beforehand. NULL in a build without CUDA. */
[[gnu::weak]] double multi_stream_run(const char *name, const struct yoke_workload *workload);
