#include "policies/crew.h"

#include "batching/group.h"
#include "policies/queue.h"
#include "support/util.h"

struct yoke_job {
    yoke_crew_work work;
    void *argument;
    int size;
    struct yoke_worker *helpers[STARPU_MAXCPUS];
    /* Each thread writes its own line and reads the others', so a barrier is one hop long. */
    struct {
        alignas(128) atomic_uint count;
    } arrivals[STARPU_MAXCPUS];
};

void yoke_crew_barrier(struct yoke_job *job, int rank)
{
    const int size = job->size;
    if (size == 1)
        return;
    const unsigned count =
        atomic_load_explicit(&job->arrivals[rank].count, memory_order_relaxed) + 1;
    atomic_store_explicit(&job->arrivals[rank].count, count, memory_order_release);
    for (unsigned turns = 0;; spin_once(&turns)) {
        bool waiting = false; /* No early exit, so that the loads overlap. */
        for (int other = 0; other < size; other++)
            waiting |= atomic_load_explicit(&job->arrivals[other].count, memory_order_acquire) ==
                       count - 1;
        if (!waiting)
            return;
    }
}

void yoke_crew_serve(struct yoke_worker *worker)
{
    struct yoke_job *job = worker->job;
    if (!job)
        return;
    job->work(job->argument, job, worker->rank, job->size);
    worker->job = nullptr;
    yoke_worker_stay_awake(worker);
}

/* Finds the job's helpers, and returns the caller's own rank. */
static int hire(struct yoke_job *job, int wanted, bool is_brief)
{
    const int self = starpu_worker_get_id();
    /* A helper that has to share its core holds up the rest for a whole time slice. */
    const bool is_choosy =
        wanted < (int)starpu_cpu_worker_get_count() || (is_brief && yoke_groups_are_filling());
    int own_rank = 0;
    yoke_workers_lock();
    for (int i = 0; i < yoke_workers.count && job->size < wanted; i++) {
        struct yoke_worker *worker = &yoke_workers.all[i];
        if (worker->kind != STARPU_CPU_WORKER || worker->state != YOKE_WORKER_IDLE || i == self ||
            (is_choosy && yoke_worker_is_crowded(worker)))
            continue;
        own_rank += i < self;
        worker->state = YOKE_WORKER_HIRED;
        worker->rank = job->size - (i < self);
        job->helpers[job->size++ - 1] = worker;
    }
    for (int rank = 0; rank < job->size; rank++)
        atomic_init(&job->arrivals[rank].count, 0);
    const int hired = job->size - 1;
    for (int i = 0; i < hired; i++)
        job->helpers[i]->job = job;
    yoke_workers_unlock();

    for (int i = 0; i < hired; i++)
        yoke_worker_stay_awake(job->helpers[i]);
    return own_rank;
}

static void dismiss(struct yoke_worker **helpers, int count)
{
    unsigned turns = 0;
    for (int i = 0; i < count; i++)
        while (helpers[i]->job)
            spin_once(&turns);
    yoke_workers_lock();
    for (int i = 0; i < count; i++) {
        helpers[i]->state = YOKE_WORKER_IDLE;
        if (!helpers[i]->member || helpers[i]->in_flight ||
            yoke_queue_has_work_for((int)(helpers[i] - yoke_workers.all)))
            yoke_worker_rouse(helpers[i]);
    }
    yoke_workers_unlock();
}

int yoke_crew_run(int wanted, bool is_brief, yoke_crew_work work, void *argument)
{
    struct yoke_job job;
    job.work = work;
    job.argument = argument;
    job.size = 1;
    /* Another context's tasks reach a worker unseen, so one that looks idle may not be. */
    const bool may_hire = wanted > 1 && yoke_queue_in_use() && !yoke_other_context_exists();
    const int rank = may_hire ? hire(&job, wanted, is_brief) : 0;
    work(argument, &job, rank, job.size);
    if (job.size > 1)
        dismiss(job.helpers, job.size - 1);
    return job.size;
}
