/* Passes over matrices in the host's memory, shared among its cores. */
#pragma once

#include "yoke/cholesky_check.h"

/* Some rows, or columns, of one member. */
struct band {
    int member, begin, end;
};

typedef void band_job(const struct yoke_batch_shape *shape, struct band band, void *context);

/* Covers every member with bands. */
void yoke_for_each_band(const struct yoke_batch_shape *shape, band_job *job, void *context);

static inline void store(void *values, bool floats, int64_t index, double value)
{
    if (floats)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

static inline double load(const void *values, bool floats, int64_t index)
{
    return floats ? ((const float *)values)[index] : ((const double *)values)[index];
}

static inline int64_t top_of(const struct yoke_batch_shape *shape, int member, int column)
{
    return shape->starts[member] + (int64_t)column * shape->strides[member];
}
