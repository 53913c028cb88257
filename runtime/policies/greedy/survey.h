/* From StarPU's machine and tasks to the model's sites and demands. A site's number is that of its
 * memory node. */
#pragma once

#include "policies/greedy/paths.h"
#include "policies/greedy/placement.h"
#include "policies/greedy/timings.h"

#include <starpu.h>

/* What the tasks that were submitted say of a handle. */
struct yoke_data_note {
    starpu_data_handle_t handle;
    starpu_data_handle_t partner; /* Never followed, as it may be gone. */
    size_t partner_bytes;
    uint64_t writer; /* Its node in the paths. */
    int uses;
    int site; /* Of the last task that was given out to write it. */
};

struct yoke_survey_of_sites {
    int kinds;
    unsigned core_kinds;
    int worker_counts[YOKE_MAX_SITES];
    int workers[YOKE_MAX_SITES][STARPU_NMAXWORKERS];
    struct yoke_timings timings;
    struct yoke_paths paths;
    struct yoke_data_note notes[1 << 14]; /* Those that clash push each other out. */
};

/* The workers must have started. */
void yoke_survey_sites(struct yoke_survey_of_sites *survey, struct yoke_model *model);

uint32_t yoke_survey_eligible(const struct yoke_survey_of_sites *survey, const struct yoke_model *model,
                              struct starpu_task *task);

/* Fills in all but what depends on other tasks: `slack` and `suits_cores`. Returns its class's key. */
uint64_t yoke_survey_task(struct yoke_survey_of_sites *survey, const struct yoke_model *model,
                          struct starpu_task *task, struct yoke_demand *demand);

void yoke_survey_note_submission(struct yoke_survey_of_sites *survey, struct starpu_task *task);
void yoke_survey_note_site(struct yoke_survey_of_sites *survey, struct starpu_task *task, int site);
