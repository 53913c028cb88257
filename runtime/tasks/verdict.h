/* What YOKE_CHECK concludes from images of a launch's buffers, taken before and after it ran. */
#pragma once

#include "yoke/language/signature.h"
#include "yoke/status.h"

#include <stddef.h>
#include <stdint.h>

/* Two runs on the device, with different poison, tell what was never written from what was
 * written with a value that happens to look like poison. */
enum yoke_run { YOKE_RUN_FIRST, YOKE_RUN_SECOND, YOKE_RUN_ON_CPU, YOKE_RUN_COUNT };

/* 0xFF is a NaN in every floating type. Inputs get the other byte, so that a copy from out of range
 * still counts as a write. */
static inline unsigned char yoke_poison_of(enum yoke_run run, bool is_input)
{
    return (run == YOKE_RUN_SECOND) != is_input ? 0xA5 : 0xFF;
}

/* One buffer. An image is `bytes` long, and has `guard` bytes on each side of the data. */
struct yoke_specimen {
    const struct yoke_parameter *parameter;
    unsigned mode; /* StarPU's. */
    struct yoke_shape shape;
    size_t guard, bytes;
    char *before[YOKE_RUN_COUNT], *after[YOKE_RUN_COUNT];
};

/* Fails if the launch wrote where it may not, or left a write-only element unwritten. */
yoke_status yoke_judge_writes(const struct yoke_specimen *specimens, int count);

/* Fails if that run's results differ from the first's by more than rounding. */
yoke_status yoke_judge_values(const struct yoke_specimen *specimens, int count, enum yoke_run run,
                              uint64_t points);
