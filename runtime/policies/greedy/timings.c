#include "policies/greedy/timings.h"

#include "support/util.h"

#include <math.h>

/* First guesses. They err on the fast side, or a kind of site would never be tried. */
static const struct speed {
    double launch, flops, bytes;
} of_a_core = {1e-6, 5e10, 1e10}, of_an_accelerator = {20e-6, 5e12, 1e12};

/* What a core is feared to take, where only an accelerator's time is known. */
#define CORE_SLOWDOWN 20

/* A time that has not been confirmed is halved each time that so many tasks have avoided it. */
#define DOUBT_TASKS 16.0

/* Eight to an octave. */
static uint64_t bucket_of(double size)
{
    int exponent;
    const double fraction = frexp(size, &exponent);
    return (uint64_t)(16 * (exponent + fraction));
}

struct yoke_task_class *yoke_task_class_of(struct yoke_timings *timings, uintptr_t codelet, double flops, double bytes)
{
    enum { PROBES = 4 };
    const uint64_t key = hash_word(hash_word(hash_word(0, codelet), bucket_of(flops)), bucket_of(bytes));
    struct yoke_task_class *class;
    for (unsigned i = 0; i < PROBES; i++) {
        class = &timings->classes[(key + i) % COUNT_OF(timings->classes)];
        if (class->key == key)
            return class;
        if (!class->key)
            break;
    }
    *class = (struct yoke_task_class){key, (float)flops, (float)bytes};
    return class;
}

static double guess(struct speed speed, double flops, double bytes)
{
    return speed.launch + fmax(flops / speed.flops, bytes / speed.bytes);
}

static double doubted(const struct yoke_timing *timing, double seconds, double guessed)
{
    return fmin(seconds, fmax(guessed, seconds * exp2(-timing->passed_over / DOUBT_TASKS)));
}

/* Mishaps only ever add time. So of two samples the lesser counts, and of three the middle. */
static double measured(const struct yoke_timing *timing, double guessed)
{
    const float *samples = timing->samples, lesser = fminf(samples[0], samples[1]);
    if (timing->count == 1)
        return doubted(timing, samples[0], guessed);
    return timing->count == 2 ? lesser : fmaxf(lesser, fminf(fmaxf(samples[0], samples[1]), samples[2]));
}

void yoke_task_class_estimate(struct yoke_task_class *class, int kinds, unsigned cores, double seconds[])
{
    const double flops = class->flops, bytes = class->bytes;
    double accelerated = INFINITY;
    for (int kind = 0; kind < kinds; kind++) {
        const struct yoke_timing *timing = &class->timings[kind];
        const bool is_core = cores >> kind & 1;
        seconds[kind] = guess(is_core ? of_a_core : of_an_accelerator, is_core ? flops : flops * KNOB(COLD, 5), bytes);
        if (timing->count)
            seconds[kind] = measured(timing, seconds[kind]);
        if (!is_core)
            accelerated = fmin(accelerated, seconds[kind] - of_an_accelerator.launch);
    }
    for (int kind = 0; kind < kinds && flops == 0 && isfinite(accelerated); kind++)
        if (cores >> kind & 1 && !class->timings[kind].count)
            seconds[kind] = doubted(&class->timings[kind], fmax(CORE_SLOWDOWN * accelerated, seconds[kind]), seconds[kind]);
    class->least = INFINITY;
    for (int kind = 0; kind < kinds; kind++)
        class->least = fminf(class->least, (float)seconds[kind]);
}

void yoke_task_class_note_choice(struct yoke_task_class *class, int kind)
{
    for (int other = 0; other < YOKE_MAX_KINDS; other++) {
        int *passed_over = &class->timings[other].passed_over;
        *passed_over = other == kind ? 0 : MIN(*passed_over, INT32_MAX - 1) + 1;
    }
}

void yoke_task_class_note_time(struct yoke_task_class *class, int kind, double seconds)
{
    struct yoke_timing *timing = &class->timings[kind];
    *timing = (struct yoke_timing){{(float)seconds, timing->samples[0], timing->samples[1]}, MIN(timing->count + 1, 3), 0};
}
