/* What every subcommand of `yoke` is made of. */
#pragma once

#include "failure.h"
#include "options.h"

#include <jansson.h>
#include <yoke/yoke.h>

struct app {
    const char *name, *summary;
    const struct app_option *options[2]; /* Tables, each up to an option with no name. */
    void (*run)(void);
    const struct app_operand *operand; /* Or NULL. */
};

extern const struct app info_app, hotspot_app, fdtd_app, solve_app, cholesky_app,
    cholesky_batch_app, workload_app;

/* Ends the program if a library call failed. */
void must(yoke_status status);

/* Aligned for kernels. */
void *allocate(size_t bytes);

/* Starts Yoke on the backend that the command line names. */
void start_runtime(void);

/* Registers an array of the host's as a vector. */
starpu_data_handle_t share_array(void *elements, size_t count, size_t element_size);

/* A result with the keys that every app has. Call it while Yoke runs. */
json_t *begin_result(double seconds);

/* Prints a flat result, as JSON or as aligned lines, and frees it. */
void print_result(json_t *result);

/* The same, with nearly all the digits of one number. */
void print_result_in_detail(json_t *result, const char *detailed_key);

/* Ends the program if the standard output could not be written. */
void flush_results(void);
