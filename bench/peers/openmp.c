/* The `openmp` peer: one parallel region around the whole loop, with pinned threads. */

#include "bench.h"
#include "pinning.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void pin(const cpu_set_t *allowed, int thread)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed) && thread-- == 0)
            CPU_SET(cpu, &own);
    sched_setaffinity(0, sizeof own, &own);
}

void disband(const cpu_set_t *allowed)
{
    omp_pause_resource_all(omp_pause_hard);
    sched_setaffinity(0, sizeof *allowed, allowed);
}

static double run_openmp(const struct workload *workload, int divisor, void *result)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const int count = field_count(workload);
    void *fields[MAX_FIELDS] = {0};
    for (int i = 0; i < count; i++)
        fields[i] = field_copy(&workload->fields[i]);

    double began = 0, ended = 0;
#pragma omp parallel num_threads(MAX(CPU_COUNT(&allowed) / divisor, 1))
    {
        pin(&allowed, omp_get_thread_num());
#pragma omp barrier
#pragma omp single
        began = yoke_seconds();
        for (int step = 0; step < workload->steps; step++)
            workload->openmp(workload, fields, step, nullptr);
#pragma omp single
        ended = yoke_seconds();
    }
    disband(&allowed);

    for (int i = 0; i < count; i++) {
        if (i == workload->result)
            memcpy(result, fields[i], field_bytes(&workload->fields[i]));
        free(fields[i]);
    }
    return ended - began;
}

const struct contender openmp_peer = {"openmp", run_openmp, "on the cores over", {1, 2, 4, 16}};
