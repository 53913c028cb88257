/* Output files that are replaced whole or not at all. */
#pragma once

#include <stdio.h>

/* Ends the program if a path could not be written, or if both are one, so that a long run is not
 * wasted. Each follows its option's name, and may be NULL. */
void check_output_paths(const char *option, const char *path, const char *other_option,
                        const char *other_path);

/* Ends the program if writing `path` would replace the input file. Either may be NULL. */
void check_input_is_spared(const char *option, const char *path, const char *input);

/* `write` returns false, with errno set, if it failed. */
void write_output(const char *path, bool (*write)(FILE *stream, const void *content),
                  const void *content);
