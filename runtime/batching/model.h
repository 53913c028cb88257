/* How many launches to put in one graph: the model of Ekelund, Markidis and Peng (PDP 2025). */
#pragma once

#include "yoke/runtime.h"

#include <stdint.h>

/* The next batch of a loop: whole periods, and at most `available` launches. `expected` is the
 * loop's whole length as far as is known, and `fixed` a size that overrides the model, or 0.
 * Returns 0 if the launches are better made directly. */
uint32_t yoke_batch_size(struct yoke_batch_model model, uint32_t fixed, uint64_t expected,
                         uint32_t period, uint32_t available);
