#include "policies/workers.h"

#include "support/util.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Waking costs tens of microseconds, so a worker polls for several times that before it sleeps. */
#define POLL_SECONDS 500e-6
/* How often a polling CPU worker goes back to StarPU, which may have a pinned task for it. */
#define TURN_SECONDS 5e-6
/* A sleep is a share of the time idle so far, up to a limit. It delays any transfer that the worker
 * is to drive, so such a worker has a smaller share. */
#define SLEEP_SHARE 0.25
#define LONGEST_SLEEP 100e-3
#define SLEEP_SHARE_WITH_TRANSFERS 0.1
#define LONGEST_SLEEP_WITH_TRANSFERS 10e-3
/* A move to another core takes a tenth of a millisecond. */
#define SECONDS_BETWEEN_MOVES 5e-3

struct yoke_workers yoke_workers;

void yoke_workers_start(void)
{
    yoke_workers.count = (int)starpu_worker_get_count();
    memset(yoke_workers.all, 0, (size_t)yoke_workers.count * sizeof *yoke_workers.all);
    bool node_is_driven[STARPU_MAXNODES] = {false};
    for (int i = 0; i < yoke_workers.count; i++) {
        struct yoke_worker *worker = &yoke_workers.all[i];
        worker->kind = starpu_worker_get_type(i);
        /* Devices drive their own transfers. One CPU worker of each node drives those between
         * NUMA nodes and to disk. */
        const unsigned node = starpu_worker_get_memory_node((unsigned)i);
        worker->drives_transfers = worker->kind != STARPU_CPU_WORKER || !node_is_driven[node];
        node_is_driven[node] = true;
    }
}

void yoke_worker_check_in(struct yoke_worker *worker)
{
    static thread_local struct yoke_worker *first_of_thread;
    if (YOKE_SIMULATED)
        return;
    const int core = sched_getcpu();
    if (worker->core != core)
        worker->core = core;
    if (worker->driver)
        return;
    if (!first_of_thread || first_of_thread->driver != first_of_thread)
        first_of_thread = worker;
    worker->driver = first_of_thread;
    first_of_thread->active_at = seconds_now();
}

/* Narrowing a thread's cores moves it at once, and it stays when they are widened again. */
static bool leave(cpu_set_t *taken)
{
    cpu_set_t allowed, elsewhere;
    if (!CPU_ISSET(sched_getcpu(), taken) || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    CPU_AND(taken, taken, &allowed);
    CPU_XOR(&elsewhere, &allowed, taken);
    if (CPU_COUNT(&elsewhere) && sched_setaffinity(0, sizeof elsewhere, &elsewhere) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    return true;
}

void yoke_workers_make_way(void)
{
    static thread_local double moved_at;
    if (YOKE_SIMULATED || starpu_worker_get_id() >= 0)
        return;
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (int i = 0; i < yoke_workers.count; i++)
        if (yoke_workers.all[i].kind != STARPU_CPU_WORKER ||
            !yoke_worker_sleeps(&yoke_workers.all[i]))
            CPU_SET(yoke_workers.all[i].core, &taken);
    const double now = seconds_now();
    if (now > moved_at + SECONDS_BETWEEN_MOVES && leave(&taken))
        moved_at = now;
    const int core = sched_getcpu();
    if (yoke_workers.submitters_core != core)
        yoke_workers.submitters_core = core;
}

bool yoke_worker_sleeps(const struct yoke_worker *worker)
{
    const struct yoke_worker *driver = worker->driver;
    return driver && driver->asleep;
}

void yoke_worker_stay_awake(struct yoke_worker *worker)
{
    struct yoke_worker *driver = worker->driver;
    if (!driver)
        return;
    driver->rings++;
    if (driver->asleep)
        syscall(SYS_futex, &driver->rings, FUTEX_WAKE_PRIVATE, 1);
}

void yoke_workers_wake_all(void)
{
    for (int i = 0; i < yoke_workers.count; i++)
        yoke_worker_stay_awake(&yoke_workers.all[i]);
}

void yoke_worker_rouse(struct yoke_worker *worker)
{
    if (worker->state != YOKE_WORKER_HIRED)
        worker->state = YOKE_WORKER_BUSY;
    if (YOKE_SIMULATED)
        starpu_wake_worker_no_relax((int)(worker - yoke_workers.all));
    else
        yoke_worker_stay_awake(worker);
}

static double sleep_seconds(const struct yoke_worker *driver, double idle_seconds)
{
    return driver->drives_transfers
               ? MIN(SLEEP_SHARE_WITH_TRANSFERS * idle_seconds, LONGEST_SLEEP_WITH_TRANSFERS)
               : MIN(SLEEP_SHARE * idle_seconds, LONGEST_SLEEP);
}

static void sleep_until_rung(struct yoke_worker *driver, double seconds)
{
    const struct timespec limit = {.tv_nsec = (long)(1e9 * seconds)};
    driver->asleep = true;
    syscall(SYS_futex, &driver->rings, FUTEX_WAIT_PRIVATE, driver->rings_seen, &limit);
    driver->asleep = false;
}

void yoke_worker_rest(struct yoke_worker *worker, bool may_sleep)
{
    static thread_local unsigned turns;
    if (YOKE_SIMULATED)
        return;
    struct yoke_worker *driver = worker->driver;
    const double now = seconds_now();
    if (driver->rings != driver->rings_seen || worker->in_flight) {
        driver->rings_seen = driver->rings;
        driver->active_at = now;
    } else if (may_sleep && now > driver->active_at + POLL_SECONDS) {
        sleep_until_rung(driver, sleep_seconds(driver, now - driver->active_at));
    } else if (worker->kind == STARPU_CPU_WORKER) {
        while (driver->rings == driver->rings_seen && seconds_now() < now + TURN_SECONDS)
            spin_once(&turns);
    } else {
        /* A device's turn is long, so it yields sooner. OpenCL may be running on this very core. */
        turns |= worker->kind == STARPU_OPENCL_WORKER ? 127 : 7;
        spin_once(&turns);
    }
}
