#include "batching/model.h"

#include "support/util.h"

#include <math.h>

enum { MIN_BATCH = 4, MAX_BATCH = 1024 };

double yoke_batch_model_best(struct yoke_batch_model model, double launches)
{
    return model.node_seconds > 0 ? sqrt(launches * model.replay_seconds / model.node_seconds) : 1;
}

/* Sizes are the period times a power of two, so a few cached graphs serve every length, and what
 * is left over. The cost is flat near its least: this rounding adds under 7% to the overhead. */
uint32_t yoke_batch_size(struct yoke_batch_model model, uint32_t fixed, uint64_t expected,
                         uint32_t period, uint32_t available)
{
    if (fixed == 1)
        return 0;
    const uint32_t whole_periods = roundup(fixed, period);
    if (fixed && whole_periods <= available)
        return whole_periods;

    const double best = fixed ? fixed : yoke_batch_model_best(model, (double)expected);
    uint32_t size = period;
    while (2 * size <= MIN(available, MAX_BATCH) && (size < MIN_BATCH || size * M_SQRT2 < best))
        size *= 2;
    return size >= MIN_BATCH && size <= available ? size : 0;
}
