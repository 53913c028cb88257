/* How many threads to put on a loop. A short launch may run faster on few, and that depends on
 * the kernel, the caches and the machine's load, so the widths are timed as the loop runs. */
#pragma once

#include <stdint.h>

struct yoke_widths;

/* For the caller to free(). */
struct yoke_widths *yoke_widths_create(int workers);

/* A loop starts on all the workers, unless it is begun `alone`. */
bool yoke_width_is_new(struct yoke_widths *widths, uint64_t key);
void yoke_width_begin(struct yoke_widths *widths, uint64_t key, bool alone);

/* The next slice of the loop named `key`: about a millisecond, after which the crew is let go. */
struct yoke_trial {
    int width;
    uint32_t launches;
    double points; /* Those launches' ranges together, for the caller to fill in. */
};

struct yoke_trial yoke_width_choose(struct yoke_widths *widths, uint64_t key);
void yoke_width_record(struct yoke_widths *widths, uint64_t key, struct yoke_trial trial,
                       double seconds);
