/* What the two Cholesky commands share: matrices in the host's memory, and their check. */
#pragma once

#include "app.h"

#include <yoke/cholesky_check.h>

extern struct problem_options {
    bool upper, floats;
    long seed, repeats;
} problem_options;

extern const struct app_option problem_option_table[];

struct problem {
    struct yoke_batch_shape shape;
    const struct yoke_csr *source; /* Or NULL, for generated matrices. */
    void *values;                  /* NULL in a simulation. */
    double *sample;
};

/* These follow the shared options. */
size_t element_size(void);
struct yoke_batch_recipe make_recipe(int count, int largest, enum yoke_orders orders);

/* Starts Yoke, which pins the values if a GPU gains by that. The second stops it. */
struct problem problem_open(struct yoke_batch_shape shape, const struct yoke_csr *source);
void problem_close(struct problem *problem);

/* Puts the matrices in `values`. */
void problem_fill(const struct problem *problem);

/* Fills and factors as often as --repeat says, and begins the result with the best time. `factor`
 * returns its seconds, and leaves the factors in `values`. */
json_t *problem_factor(const struct problem *problem,
                       double (*factor)(const struct problem *problem, void *context),
                       void *context);

/* Of the members whose `info` is 0. */
double problem_residual(const struct problem *problem, const int *info);

/* Adds the figure to the result, or ends the program if rounding cannot explain it. */
void add_checked(json_t *result, const char *key, const struct problem *problem, double residual);
