/* Yoke and its peers. */
#pragma once

#include "workload.h"

enum { MAX_VARIANTS = 8 };

struct contender {
    const char *name;
    /* Puts fresh copies of the fields on the device, and returns the seconds that the steps then
     * take. Leaves the result field in `result`. */
    double (*run)(const struct workload *workload, int variant, void *result);
    /* Each variant is tried, and the best is the one that is timed. A zero ends the list. */
    const char *variant_meaning;
    int variants[MAX_VARIANTS];
};

/* Yoke's variant is its batch size. */
extern const struct contender yoke_contender, constant_loop_peer, device_only_peer, starpu_peer,
    openmp_peer;

/* These, and the CUDA steps, are NULL in a build that lacks their backend. */
#define OPTIONAL [[gnu::weak]]
extern const struct contender stream_peer OPTIONAL, cuda_peer OPTIONAL, cuda_graph_peer OPTIONAL,
    opencl_loop_peer OPTIONAL;

step_function openmp_copy, openmp_skeleton, openmp_stencil, openmp_transpose, openmp_scan,
    openmp_alignment, openmp_sum, openmp_hotspot, openmp_fdtd, openmp_phases, openmp_advection;
OPTIONAL step_function cuda_copy, cuda_skeleton, cuda_stencil, cuda_transpose, cuda_scan,
    cuda_alignment, cuda_sum, cuda_hotspot, cuda_fdtd, cuda_phases, cuda_advection;
