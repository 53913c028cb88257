/* The Cholesky factor of one dense matrix. */

#include "bench.h"
#include "failure.h"
#include "peers/cusolver.h"
#include "peers/lapack.h"
#include "yoke_runs.h"

#include <string.h>
#include <sys/param.h>

enum { SMALLEST = 2048, MANY_CORES = 8 };

/* The matrix is where the device works; or in the host's memory; or there, and too large. */
enum { IN_PLACE, FROM_HOST, CAPPED, WORKLOADS };
static const char *const names[WORKLOADS] = {"cholesky", "cholesky-from-host", "cholesky-capped"};

static bool is_chosen(int workload)
{
    return (workload == IN_PLACE || device_memory() != &host_memory) &&
           (!settings.workload || strcmp(settings.workload, names[workload]) == 0);
}

static int largest_size(void)
{
    const bool opencl = device_memory() == &opencl_memory;
    if (settings.on_gpu)
        return settings.quick ? 8192 : opencl ? 16384 : 32768;
    if (opencl)
        return settings.quick ? 1024 : 2048;
    return settings.quick ? 4096 : settings.cores >= MANY_CORES ? 16384 : 8192;
}

static void report_with_tile(const struct problem *problem, const struct runner *yoke,
                             const struct runner *peer)
{
    json_t *extras = json_pack("{si}", "tile", yoke->remarks.tile);
    report_runners(problem, yoke, peer, extras);
    json_decref(extras);
}

/* Returns Yoke's outcome. */
static struct runner measure_workload(struct problem *problem, int workload)
{
    struct runner runners[] = {
        {"yoke", yoke_by_tiles, .memory = workload == IN_PLACE ? device_memory() : &host_memory},
        {"lapack", lapack_threaded, .memory = &host_memory}};
    if (can_use_cuda() && workload == IN_PLACE)
        runners[1] = (struct runner){"cusolver", cusolver_dense, .memory = &cuda_memory};
    else if (can_use_cuda())
        runners[1] = (struct runner){"cusolver-from-host", cusolver_dense, .memory = &host_memory};
    problem->workload = names[workload];
    race_runners(problem, runners, is_chosen(workload) ? 2 : 1);
    const struct runner outcome = runners[0];
    if (!is_chosen(workload))
        return outcome;
    if (!settings.tile && 3 * outcome.remarks.tile >= problem->shape.recipe.largest) {
        /* The task graph is what this suite is about, so it is timed as well. */
        problem->workload = "cholesky-few-tiles";
        report_with_tile(problem, &runners[0], &runners[1]);
        problem->workload = names[workload];
        runners[0].run = yoke_by_quarters;
        race_runners(problem, runners, 2);
    }
    report_with_tile(problem, &runners[0], &runners[1]);
    return outcome;
}

static void measure_capped(struct problem *problem, struct runner uncapped)
{
    const size_t mib = MAX(problem->shape.length * sizeof(double) / 4 >> 20, 1);
    must(yoke_shutdown());
    start_yoke((struct yoke_options){.device_memory_mib = mib});
    struct runner capped = {"yoke", yoke_by_tiles, .memory = &host_memory};
    problem->workload = names[CAPPED];
    race_runners(problem, &capped, 1);
    uncapped.name = "uncapped";
    snprintf(uncapped.remarks.variant, sizeof uncapped.remarks.variant,
             "tiles of %d, and no cap of %zu MiB", uncapped.remarks.tile, mib);
    report_with_tile(problem, &capped, &uncapped);
}

static void measure_size(int size, bool is_last, void *operand)
{
    /* A cap needs a restart, so only the last size has one. */
    const bool caps = is_last && is_chosen(CAPPED);
    if (!is_chosen(IN_PLACE) && !is_chosen(FROM_HOST) && !caps)
        return;
    struct problem problem = {.operand = operand};
    must(yoke_batch_shape_create(&(struct yoke_batch_recipe){.count = 1, .largest = size},
                                 &problem.shape));
    problem_open(&problem);
    if (is_chosen(IN_PLACE))
        measure_workload(&problem, IN_PLACE);
    if (is_chosen(FROM_HOST) || caps) {
        const struct runner uncapped = measure_workload(&problem, FROM_HOST);
        if (caps)
            measure_capped(&problem, uncapped);
    }
    problem_close(&problem);
}

void cholesky_suite(void)
{
    if (!is_chosen(IN_PLACE) && !is_chosen(FROM_HOST) && !is_chosen(CAPPED))
        die(2, "unknown workload '%s'; they are: %s and, on a device, %s and %s", settings.workload,
            names[IN_PLACE], names[FROM_HOST], names[CAPPED]);
    const int largest = settings.size ? settings.size : largest_size();
    require_memory("this size", (double)largest * largest * sizeof(double));
    start_yoke((struct yoke_options){0});
    void *operand = operand_allocate((size_t)largest * (size_t)largest * sizeof(double));
    for (int size = settings.size ? largest : MIN(SMALLEST, largest); size <= largest; size *= 2)
        measure_size(size, size == largest, operand);
    operand_free(operand);
    must(yoke_shutdown());
}
