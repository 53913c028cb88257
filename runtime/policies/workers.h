/* What each worker is doing, and letting idle ones sleep.
 *
 * StarPU's workers poll, and its blocking drivers turn off pipelining. So a worker with nothing in
 * flight sleeps inside the policy instead. The sleep is bounded, since StarPU gives no sign when
 * it has a transfer for a worker to drive, or wants it to stop.
 *
 * A simulated worker has no core, and never polls: it blocks inside StarPU until it is roused. */
#pragma once

#include "support/util.h"

#include <starpu.h>
#include <stdatomic.h>

enum yoke_worker_state {
    YOKE_WORKER_BUSY,      /* It will look at the queues before it rests. */
    YOKE_WORKER_FINISHING, /* The same, and very soon. */
    YOKE_WORKER_IDLE,      /* It will not, unless roused. */
    YOKE_WORKER_HIRED,     /* It belongs to a crew. */
};

struct yoke_worker {
    alignas(64) _Atomic enum yoke_worker_state state; /* Changed under the lock. */
    _Atomic(struct yoke_job *) job;
    int rank; /* In its job. */
    enum starpu_worker_archtype kind;
    atomic_bool member;
    atomic_int queued, in_flight;
    atomic_int core; /* Where it last ran, in the kernel's numbering. */

    /* One thread may drive several workers. The first of them holds what follows. */
    _Atomic(struct yoke_worker *) driver;
    alignas(64) atomic_uint rings;
    atomic_bool asleep;
    unsigned rings_seen;
    double active_at;
    bool drives_transfers;
};

extern struct yoke_workers {
    struct yoke_lock lock;
    int count;
    atomic_int submitters_core;
    struct yoke_worker all[STARPU_NMAXWORKERS];
} yoke_workers;

static inline void yoke_workers_lock(void)
{
    yoke_lock(&yoke_workers.lock);
}

static inline void yoke_workers_unlock(void)
{
    yoke_unlock(&yoke_workers.lock);
}

void yoke_workers_start(void);

/* On the worker's thread, before it looks for work. */
void yoke_worker_check_in(struct yoke_worker *worker);

/* On the worker's thread: waits a short while, or sleeps, until there may be something to do. */
void yoke_worker_rest(struct yoke_worker *worker, bool may_sleep);

/* Makes the worker look at the queues. Needs the lock. */
void yoke_worker_rouse(struct yoke_worker *worker);

/* Wakes the worker's thread, and keeps it polling for a while. */
void yoke_worker_stay_awake(struct yoke_worker *worker);
void yoke_workers_wake_all(void);

/* On a submitting thread. Linux tends to wake it on the core of the worker that it waited for, and
 * the two then take turns. So it moves to a core whose worker sleeps, if there is one, and that
 * worker is the last to be given work. */
void yoke_workers_make_way(void);

static inline bool yoke_worker_is_crowded(const struct yoke_worker *worker)
{
    return worker->core == yoke_workers.submitters_core;
}

bool yoke_worker_sleeps(const struct yoke_worker *worker);
