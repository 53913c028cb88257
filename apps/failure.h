/* Ending the program with a message, and the memory requests that may do so. */
#pragma once

#include <stddef.h>

enum exit_status { EXIT_DONE, EXIT_MATHEMATICS, EXIT_USAGE, EXIT_MACHINE };

/* Prints the message, and ends the program. */
[[noreturn, gnu::format(printf, 2, 3)]] void fail(enum exit_status status, const char *format, ...);

/* Refuses a problem that needs more than the machine's memory, before any is touched. `subject`
 * begins the message. */
void require_memory(const char *subject, double bytes);

/* Gives back `memory`, or ends the program if that is NULL. */
void *check_allocation(void *memory, double bytes);

/* Neither returns NULL. The array is for the caller to free(). */
void *zeroed_array(size_t count, size_t element_size);
void *resize_array(void *array, size_t count, size_t element_size);
