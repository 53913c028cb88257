/* Time, waiting and locks, on a real machine and on a simulated one.
 *
 * Under SimGrid, StarPU's threads are coroutines that take turns inside its calls, and time passes
 * only while all of them wait. So a lock that is held across such a call must be this one. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#ifdef STARPU_SIMGRID
#define YOKE_SIMULATED true
#else
#define YOKE_SIMULATED false
#endif

static inline uintptr_t this_thread(void)
{
    return (uintptr_t)starpu_pthread_self();
}

static inline double seconds_now(void)
{
    if (YOKE_SIMULATED)
        return 1e-6 * starpu_timing_now();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* One turn of a busy wait. Now and then it lets in a thread that shares the core. */
static inline void spin_once(unsigned *turns)
{
    if (YOKE_SIMULATED)
        starpu_sleep(1e-6F);
    else if (++*turns % 128 == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* A lock that is held for microseconds, which is less than waking from a sleep takes. It starts as
 * zeros, and its holder may take it again. */
struct yoke_lock {
    starpu_pthread_mutex_t mutex;
    atomic_uintptr_t holder;
    int depth;
};

static inline void lock_spinning(starpu_pthread_mutex_t *mutex)
{
    for (unsigned turns = 0; !YOKE_SIMULATED && turns < 1000; spin_once(&turns))
        if (starpu_pthread_mutex_trylock(mutex) == 0)
            return;
    starpu_pthread_mutex_lock(mutex);
}

static inline void yoke_lock(struct yoke_lock *lock)
{
    const uintptr_t self = this_thread();
    if (atomic_load_explicit(&lock->holder, memory_order_relaxed) != self) {
        lock_spinning(&lock->mutex);
        atomic_store_explicit(&lock->holder, self, memory_order_relaxed);
    }
    lock->depth++;
}

static inline void yoke_unlock(struct yoke_lock *lock)
{
    if (--lock->depth)
        return;
    atomic_store_explicit(&lock->holder, 0, memory_order_relaxed);
    starpu_pthread_mutex_unlock(&lock->mutex);
}
