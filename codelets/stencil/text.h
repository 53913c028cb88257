/* A stencil's kernels: the user's text, lists that describe it, and a form from forms/. */
#pragma once

#include "tiling.h"

/* The kernel that runs these `stages`, a mask, and keeps their reductions if it `records`. */
yoke_status yoke_stencil_make_kernel(const struct yoke_job_site *site,
                                     const struct yoke_tiling *tiling, unsigned stages,
                                     bool records, struct yoke_kernel **kernel);

/* The kernel that folds a reduction's partial results. */
yoke_status yoke_stencil_make_collector(const struct yoke_recipe *recipe,
                                        const struct yoke_item *reduction,
                                        struct yoke_kernel **kernel);
