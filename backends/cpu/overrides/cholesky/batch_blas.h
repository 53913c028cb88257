/* Members of a batch that are better left to OpenBLAS. */
#pragma once

#include "batch_native/interface.h"
#include "openblas.h"
#include "policies/crew.h"

struct yoke_blas_member {
    const struct yoke_openblas *blas;
    size_t element_size;
    bool upper;
    struct yoke_member member;
};

void yoke_blas_member_factor(const struct yoke_blas_member *a);
void yoke_blas_member_solve(const struct yoke_blas_member *a, int columns);

/* All of a crew call this, and share the work. */
void yoke_blas_member_factor_together(const struct yoke_blas_member *a, struct yoke_job *job,
                                      int rank, int size);

/* About how many times faster that is than one thread. */
double yoke_blas_crew_gain(int order, int size);
