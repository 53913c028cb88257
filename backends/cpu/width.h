/* How many threads to put on a loop. A short launch may run faster on few, and that depends on
 * the kernel, the caches and the machine's load, so the widths are timed as the loop runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct yoke_widths;

/* For the caller to free(). */
struct yoke_widths *yoke_widths_create(int workers);

/* The next slice of the loop named `key`: about a millisecond, after which the crew is let go. */
struct yoke_trial {
    int width;
    uint32_t launches;
    double points; /* Those launches' ranges together, for the caller to fill in. */
};

/* A loop that `looks_small` starts on one thread, and any other on all. */
struct yoke_trial yoke_width_choose(struct yoke_widths *widths, uint64_t key, bool looks_small);
void yoke_width_record(struct yoke_widths *widths, uint64_t key, struct yoke_trial trial,
                       double seconds);
