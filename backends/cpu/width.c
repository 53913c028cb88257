#include "cpu/width.h"

#include "support/util.h"

#include <pthread.h>

enum { LOOPS = 256, LEVELS = 10, FIRST_TRIALS = 3 };

#define SLICE_SECONDS 1e-3
#define TRIAL_SECONDS 60e-6
#define SECONDS_BETWEEN_TRIALS 16e-3
/* Next to a launch this long a barrier costs little, and it takes longer than one this short. */
#define LONG_LAUNCH_SECONDS 8e-6
#define SHORT_LAUNCH_SECONDS 0.6e-6
/* How far one slow slice may raise an estimate. */
#define WORSENING 1.1

/* Level 0 is all the workers, and each further one is half as many. */
struct loop {
    uint64_t key;
    int best;
    bool widens_next;
    double seconds_since_trial;
    unsigned trials[LEVELS];
    double point_seconds[LEVELS];
    double latest_seconds, latest_points; /* Of one launch. */
};

struct yoke_widths {
    pthread_mutex_t lock;
    int workers, last_level;
    struct loop loops[LOOPS];
};

struct yoke_widths *yoke_widths_create(int workers)
{
    struct yoke_widths *widths = calloc(1, sizeof *widths);
    if (widths) {
        pthread_mutex_init(&widths->lock, nullptr);
        widths->workers = workers;
        widths->last_level = MIN(31 - __builtin_clz((unsigned)workers), LEVELS - 1);
    }
    return widths;
}

static struct loop *find_loop(struct yoke_widths *widths, uint64_t key)
{
    struct loop *loop = &widths->loops[key % LOOPS];
    if (loop->key != key)
        *loop = (struct loop){.key = key};
    return loop;
}

/* Tries the levels next to the best, where they might win, and moves to one that does. */
static int choose_level(struct loop *loop, int last, bool *is_trial)
{
    for (int level = 0; level <= last; level++)
        if (loop->trials[level] && (!loop->trials[loop->best] ||
                                    loop->point_seconds[level] < loop->point_seconds[loop->best]))
            loop->best = level;
    const int best = loop->best;
    const double launch_seconds = loop->point_seconds[best] * loop->latest_points;
    const bool is_long = launch_seconds > LONG_LAUNCH_SECONDS;
    const int wider = is_long ? 0 : launch_seconds > SHORT_LAUNCH_SECONDS ? MAX(best - 1, 0) : best;
    const int narrower = is_long ? best : MIN(best + 1, last);
    const int candidates[] = {is_long ? wider : best, wider, narrower};

    *is_trial = true;
    for (int i = 0; i < COUNT_OF(candidates); i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): no level is negative
        if (loop->trials[candidates[i]] < FIRST_TRIALS)
            return candidates[i];
    *is_trial = loop->seconds_since_trial > SECONDS_BETWEEN_TRIALS;
    if (!*is_trial)
        return best;
    loop->seconds_since_trial = 0;
    loop->widens_next = !loop->widens_next;
    return loop->widens_next ? narrower : wider;
}

bool yoke_width_is_new(struct yoke_widths *widths, uint64_t key)
{
    pthread_mutex_lock(&widths->lock);
    const bool is_new = widths->loops[key % LOOPS].key != key;
    pthread_mutex_unlock(&widths->lock);
    return is_new;
}

void yoke_width_begin(struct yoke_widths *widths, uint64_t key, bool alone)
{
    pthread_mutex_lock(&widths->lock);
    find_loop(widths, key)->best = alone ? widths->last_level : 0;
    pthread_mutex_unlock(&widths->lock);
}

struct yoke_trial yoke_width_choose(struct yoke_widths *widths, uint64_t key)
{
    pthread_mutex_lock(&widths->lock);
    struct loop *loop = find_loop(widths, key);
    bool is_trial;
    const int level = choose_level(loop, widths->last_level, &is_trial);
    const double launches = loop->latest_seconds
                                ? (is_trial ? TRIAL_SECONDS : SLICE_SECONDS) / loop->latest_seconds
                                : 1;
    pthread_mutex_unlock(&widths->lock);
    if ((unsigned)level >= LEVELS)
        unreachable();
    return (struct yoke_trial){widths->workers >> level, (uint32_t)MAX(launches, 1), 0};
}

void yoke_width_record(struct yoke_widths *widths, uint64_t key, struct yoke_trial trial,
                       double seconds)
{
    int level = 0; /* Fewer threads may have been free than were asked for. */
    while (level < LEVELS - 1 && 4 * trial.width < 3 * (widths->workers >> level))
        level++;
    pthread_mutex_lock(&widths->lock);
    struct loop *loop = find_loop(widths, key);
    double *estimate = &loop->point_seconds[level];
    loop->seconds_since_trial += seconds;
    loop->latest_seconds = MAX(seconds / trial.launches, 1e-9);
    loop->latest_points = MAX(trial.points / trial.launches, 1);
    const double measured = loop->latest_seconds / loop->latest_points;
    *estimate = *estimate ? MIN(measured, WORSENING * *estimate) : measured;
    loop->trials[level] += loop->trials[level] < FIRST_TRIALS;
    pthread_mutex_unlock(&widths->lock);
}
