#include "policies/greedy/timings.h"

#include "support/util.h"

#include <math.h>
#include <string.h>

/* First guesses. They err on the fast side, or a kind of site would never be tried. */
static const struct speed {
    double launch, flops, bytes;
} of_a_core = {1e-6, 5e10, 1e10}, of_an_accelerator = {20e-6, 1e12, 1e12};

/* A task that declares no flops is feared to have many, and to be far slower on a core. */
#define FEARED_FLOPS_A_BYTE 100
#define CORE_SLOWDOWN 20

/* A slow time may be a mishap. It is halved each time that so many tasks have avoided it. */
#define DOUBT_TASKS 64.0

static double guess(struct speed speed, double flops, double bytes)
{
    return speed.launch + fmax(flops / speed.flops, bytes / speed.bytes);
}

/* Eight to an octave. */
static uint64_t bucket_of(double size)
{
    int exponent;
    const double fraction = frexp(size, &exponent);
    return (uint64_t)(int64_t)(8 * (exponent + 2 * fraction));
}

struct yoke_task_class *yoke_timings_class(struct yoke_timings *timings, uintptr_t codelet,
                                           double flops, double bytes)
{
    enum { PROBES = 4 };
    const uint64_t key =
        hash_word(hash_word(hash_word(0, codelet), bucket_of(flops)), bucket_of(bytes));
    struct yoke_task_class *class;
    for (unsigned i = 0; i < PROBES; i++) {
        class = &timings->classes[(key + i) % COUNT_OF(timings->classes)];
        if (class->key == key)
            return class;
        if (!class->key)
            break;
    }
    *class = (struct yoke_task_class){.key = key, .flops = (float)flops, .bytes = (float)bytes};
    class->least = (float)guess(of_an_accelerator, flops, bytes);
    return class;
}

/* Mishaps only ever add time, so the least sample counts. */
static float measured(const struct yoke_timing *timing)
{
    float least = timing->samples[0];
    for (int i = 1; i < timing->count; i++)
        least = MIN(least, timing->samples[i]);
    return least;
}

void yoke_timings_estimate(const struct yoke_timings *timings, const struct yoke_task_class *class,
                           double seconds[])
{
    struct speed core = of_a_core;
    core.flops = timings->core_flops ? timings->core_flops : core.flops;
    for (int kind = 0; kind < timings->kinds; kind++) {
        const struct yoke_timing *timing = &class->timings[kind];
        const bool is_core = timings->core_kinds >> kind & 1;
        const double guessed =
            is_core ? guess(core, class->flops ? class->flops : FEARED_FLOPS_A_BYTE * class->bytes,
                            class->bytes)
                    : guess(of_an_accelerator, class->flops, class->bytes);
        const double feared = is_core && !class->flops
                                  ? CORE_SLOWDOWN * (class->least - of_an_accelerator.launch)
                                  : 0;
        seconds[kind] = timing->count ? measured(timing) : MAX(guessed, feared);
        if (seconds[kind] > guessed)
            seconds[kind] = fmax(guessed, seconds[kind] * exp2(-timing->passed_over / DOUBT_TASKS));
    }
}

double yoke_timings_revise(const struct yoke_task_class *class, int kind, double seconds)
{
    return class->timings[kind].count ? measured(&class->timings[kind]) : seconds;
}

void yoke_timings_note_choice(struct yoke_task_class *class, int kind)
{
    for (int other = 0; other < YOKE_MAX_KINDS; other++) {
        int *passed_over = &class->timings[other].passed_over;
        *passed_over = other == kind ? 0 : MIN(*passed_over, INT32_MAX - 1) + 1;
    }
}

void yoke_timings_note_time(struct yoke_timings *timings, struct yoke_task_class *class, int kind,
                            double seconds)
{
    struct yoke_timing *timing = &class->timings[kind];
    memmove(timing->samples + 1, timing->samples, (YOKE_SAMPLES - 1) * sizeof *timing->samples);
    timing->samples[0] = (float)seconds;
    timing->count = MIN(timing->count + 1, YOKE_SAMPLES);
    class->least = measured(timing);
    for (int other = 0; other < timings->kinds; other++)
        if (class->timings[other].count)
            class->least = MIN(class->least, measured(&class->timings[other]));
    if (timings->core_kinds >> kind & 1 && seconds > 0)
        timings->core_flops = MAX(timings->core_flops, class->flops / seconds);
}
