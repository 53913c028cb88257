/* From StarPU's machine to the model's sites. A site's number is that of its memory node. */
#pragma once

#include "policies/greedy/placement.h"

#include <starpu.h>

struct yoke_sites {
    int kinds;
    struct yoke_staff {
        uint32_t where; /* The workers' type, as in a codelet. */
        int count, workers[STARPU_NMAXWORKERS];
    } staffs[YOKE_MAX_SITES];
};

/* The workers must have started. */
void yoke_sites_survey(struct yoke_sites *sites, struct yoke_model *model);

/* Those whose workers are of a type in `where`. */
uint32_t yoke_sites_of_type(const struct yoke_sites *sites, const struct yoke_model *model,
                            uint32_t where);

/* Those that can run the task and, if any can, hold `bytes`. */
uint32_t yoke_sites_able(const struct yoke_sites *sites, const struct yoke_model *model,
                         struct starpu_task *task, size_t bytes);

/* The site's least busy worker that can run the task, or YOKE_ANY_WORKER. */
int yoke_sites_choose_worker(const struct yoke_sites *sites, int site, struct starpu_task *task);
