/** @file
 * Five task graphs for studying placement, after Di Dio Lavore et al. (GrCUDA, CF 2025).
 *
 * Each starts from generated data in the host's memory, and ends with its result there.
 * docs/commands.md says what they compute.
 */
#ifndef YOKE_WORKLOADS_H
#define YOKE_WORKLOADS_H

#include <yoke/yoke.h>

YOKE_PUBLIC_BEGIN

enum { YOKE_WORKLOAD_MAX_PARTS = 1024 };

struct yoke_workload_spec {
    const char *name; /**< "vec", "black-scholes", "ml", "cg" or "mul". */
    long size;        /**< 0 takes one that runs in a moment; in a simulation, the paper's least. */
    int parts;        /**< 0 takes the paper's. */
};

struct yoke_workload_info {
    const char *name;
    long paper_sizes[2]; /**< The least and the greatest. */
};

/** Describes the @p index-th workload, or returns false past the last. Needs no yoke_init(). */
bool yoke_workload_at(int index, struct yoke_workload_info *info);

struct yoke_workload;

/** Generates a workload's data in pinned memory, and compiles its kernels. A simulation has
 * no data. */
yoke_status yoke_workload_create(const struct yoke_workload_spec *spec,
                                 struct yoke_workload **workload);

/** Call it before yoke_shutdown(). NULL is ignored. */
void yoke_workload_destroy(struct yoke_workload *workload);

struct yoke_workload_shape {
    long size;
    int parts;
    int tasks; /**< Those of a loop count once. */
    size_t input_bytes, result_bytes;
};

struct yoke_workload_shape yoke_workload_shape(const struct yoke_workload *workload);

/** The part that a task works on, or -1 if it joins them. Tasks count in the order submitted. */
int yoke_workload_part_of(const struct yoke_workload *workload, int task);

/** The host's copy of an input or of the result, with its parts end to end; or NULL if none has
 * that name. codelets/workloads/ has the names and the types. */
void *yoke_workload_data(const struct yoke_workload *workload, const char *name);

/** Runs the graph, and gives the @p seconds from its first task's submission until the result is on
 * the host. No device has any data at the start.
 *
 * With NULL for @p workers the scheduler places the tasks. Otherwise it has a worker for each.
 * Inputs are then prefetched in the order of their readers, and what a task writes leaves at once
 * for its readers' devices. */
yoke_status yoke_workload_run(struct yoke_workload *workload, const int *workers, double *seconds);

struct yoke_workload_verdict {
    double total; /**< The sum of the result's elements. */
    double error; /**< The largest, as a share of the largest value. Infinite for a NaN. */
    double tolerance;
};

/** Compares the result with the host's own, which it works out in doubles at the first call. It
 * then spoils the result, so that each run is judged alone. A simulation has nothing to check. */
yoke_status yoke_workload_check(struct yoke_workload *workload,
                                struct yoke_workload_verdict *verdict);

YOKE_PUBLIC_END
#endif
