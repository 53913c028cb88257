/* yoke workload: one of five task graphs, placed by the scheduler. */

#include "app.h"

#include <math.h>
#include <yoke/workloads.h>

#define NAMES "vec, black-scholes, ml, cg or mul"

static struct {
    const char *name;
    long size, parts, repeats;
} given = {.repeats = 1};

static const struct app_option options[] = {
    {"size", "N", "elements, calls in a part, rows, or the matrix's order", .number = &given.size,
     .least = 1, .most = YOKE_MAX_EXTENT},
    {"parts", "P", "cut it into so many (default: 16, and 24 for black-scholes)",
     .number = &given.parts, .least = 1, .most = YOKE_WORKLOAD_MAX_PARTS},
    {"repeat", "R", "run R times, and report the best time", .number = &given.repeats, .least = 1,
     .most = 1000000},
    {0}};

/* Keeps the verdict with the largest error. */
static void check(struct yoke_workload *workload, struct yoke_workload_verdict *worst)
{
    struct yoke_workload_verdict verdict;
    must(yoke_workload_check(workload, &verdict));
    if (!(verdict.error <= verdict.tolerance))
        fail(EXIT_MATHEMATICS, "%s: the result is wrong: its error is %.3g, and may be %.3g",
             given.name, verdict.error, verdict.tolerance);
    if (verdict.error >= worst->error)
        *worst = verdict;
}

static void run(void)
{
    if (!given.name)
        fail(EXIT_USAGE, "name a workload: " NAMES);
    start_runtime();
    struct yoke_workload *workload;
    must(yoke_workload_create(
        &(struct yoke_workload_spec){given.name, given.size, (int)given.parts}, &workload));
    double best = INFINITY;
    struct yoke_workload_verdict worst = {0};
    for (long repeat = 0; repeat < given.repeats; repeat++) {
        double seconds;
        must(yoke_workload_run(workload, nullptr, &seconds));
        best = fmin(best, seconds);
        if (!yoke_is_simulated())
            check(workload, &worst);
    }

    const struct yoke_workload_shape shape = yoke_workload_shape(workload);
    json_t *result = begin_result(best);
    json_object_update_new(result,
                           json_pack("{ss sI si sI}", "workload", given.name, "size",
                                     (json_int_t)shape.size, "parts", shape.parts, "bytes_moved",
                                     (json_int_t)yoke_stats_read().bytes_moved));
    if (!yoke_is_simulated())
        json_object_update_new(result,
                               json_pack("{sf sf}", "total", worst.total, "error", worst.error));
    yoke_workload_destroy(workload);
    must(yoke_shutdown());
    print_result(result);
}

const struct app workload_app = {"workload",
                                 "Run a task graph for placement: " NAMES ".",
                                 {options},
                                 run,
                                 &(const struct app_operand){"NAME", &given.name}};
