/* Running another program. */
#pragma once

#include "support/blob.h"

/* Runs argv[0], found on the PATH, with `input` on its stdin, and collects both of its output
 * streams in `output`. Returns its exit status, or -1 with errno set if it did not start. */
int yoke_process_run(const char *const argv[], const char *input, struct yoke_blob *output);
