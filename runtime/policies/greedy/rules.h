/* The five rules of GrCUDA (Di Dio Lavore et al., CF 2025), for studies. Each gives a task to an
 * accelerator as it arrives, and knows nothing of its length. */
#pragma once

#include "policies/greedy/placement.h"

struct yoke_rule {
    const char *name;
    /* The site with the least score wins. Sites that tie take turns. */
    double (*score)(const struct yoke_model *model, const struct yoke_demand *demand, int site);
    bool follows_data;
};

extern const struct yoke_rule yoke_rules[]; /* Up to one with no name. */

/* The demand must allow some accelerator. */
int yoke_place_by_rule(const struct yoke_rule *rule, const struct yoke_model *model,
                       const struct yoke_demand *demand);
