/* Output files that are replaced whole or not at all. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Ends the program if `path` could not be written, so that a long run is not wasted. */
void check_output_path(const char *path);

/* `write` returns false, with errno set, if it failed. */
void write_output(const char *path, bool (*write)(FILE *stream, const void *content),
                  const void *content);
