/* How a CUDA peer's step is written. */
#pragma once

extern "C" {
#include "workload.h"
}

#define STEP(name) \
    extern "C" void name(const workload *job, void *const *fields, int step, void *stream)
#define ON_STREAM 0, static_cast<cudaStream_t>(stream)

static inline unsigned blocks(size_t count, size_t each)
{
    return (count + each - 1) / each;
}
