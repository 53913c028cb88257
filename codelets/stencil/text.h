/* A stencil's kernels: the user's text, lists that describe it, and a form from forms/. */
#pragma once

#include "tiling.h"

enum yoke_duty {
    YOKE_STEPS,
    YOKE_STEPS_AND_RECORDS, /* It keeps the reductions. */
    YOKE_COPIES,            /* For the plain form, which a test for no steps would slow. */
    YOKE_DUTY_COUNT
};

/* The kernel for these `stages`, a mask. */
yoke_status yoke_stencil_make_kernel(const struct yoke_job_site *site,
                                     const struct yoke_tiling *tiling, unsigned stages,
                                     enum yoke_duty duty, struct yoke_kernel **kernel);

/* The kernel that folds a reduction's partial results. */
yoke_status yoke_stencil_make_collector(const struct yoke_recipe *recipe,
                                        const struct yoke_item *reduction,
                                        struct yoke_kernel **kernel);
