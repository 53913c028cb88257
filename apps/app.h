/* What every subcommand of `yoke` is made of. */
#pragma once

#include "options.h"

#include <jansson.h>
#include <yoke/yoke.h>

enum exit_status { EXIT_DONE, EXIT_MATHEMATICS, EXIT_USAGE, EXIT_MACHINE };

struct app {
    const char *name, *summary;
    const struct app_option *options[2]; /* Tables, each up to an option with no name. */
    void (*run)(void);
};

extern const struct app info_app, hotspot_app, fdtd_app;

/* Prints the message, and ends the program. */
__attribute__((noreturn, format(printf, 2, 3))) void fail(enum exit_status status,
                                                          const char *format, ...);
/* The same, if a library call failed. */
void must(yoke_status status);

void *allocate(size_t bytes);

/* Refuses a problem that needs more than the machine's memory, before any is touched. */
void require_memory(double bytes);

/* Starts Yoke on the backend that the command line names. */
void start_runtime(void);

/* A result with the keys that every app has. Call it while Yoke runs. */
json_t *begin_result(double seconds);

/* Prints a flat result, as JSON or as aligned lines, and frees it. */
void print_result(json_t *result);
