/* How an OpenMP peer's step is written. */
#pragma once

#include "contender.h"

/* Built for each vector width, so that a bundle is as fast as a native build. */
#if defined(__x86_64__) && !defined(__clang__)
#define EACH_WIDTH [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define EACH_WIDTH
#endif

#define STEP(name)                                                             \
    EACH_WIDTH void name(const struct workload *workload, void *const *fields, \
                         [[maybe_unused]] int step, [[maybe_unused]] void *stream)
