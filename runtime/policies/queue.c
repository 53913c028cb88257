#include "policies/queue.h"

#include "policies/crew.h"
#include "policies/heap.h"
#include "policies/workers.h"
#include "support/util.h"

#include <limits.h>
#include <string.h>

/* One shared heap for each set of worker kinds, so that a worker never searches. */
enum { CLASS_COUNT = 1 << STARPU_NARCH };

static struct {
    bool in_use;
    uint64_t arrivals;
    unsigned kinds; /* Of the workers that exist, a bit each. */
    struct yoke_heap own[STARPU_NMAXWORKERS], shared[CLASS_COUNT];
} queue;

bool yoke_queue_in_use(void)
{
    return queue.in_use;
}

bool yoke_other_context_exists(void)
{
    for (unsigned context = 1; context < STARPU_NMAX_SCHED_CTXS; context++)
        if (starpu_sched_ctx_get_worker_collection(context))
            return true;
    return false;
}

void yoke_queue_start(unsigned context)
{
    /* Without these, StarPU clamps every priority to 0. */
    if (!starpu_sched_ctx_min_priority_is_set(context))
        starpu_sched_ctx_set_min_priority(context, INT_MIN);
    if (!starpu_sched_ctx_max_priority_is_set(context))
        starpu_sched_ctx_set_max_priority(context, INT_MAX);
    memset(&queue, 0, sizeof queue);
    yoke_workers_start();
    for (int worker = 0; worker < yoke_workers.count; worker++)
        queue.kinds |= 1U << yoke_workers.all[worker].kind;
    queue.in_use = true;
}

void yoke_queue_stop(unsigned context)
{
    (void)context;
    queue.in_use = false;
    for (int i = 0; i < COUNT_OF(queue.own); i++)
        free(queue.own[i].tickets);
    for (int i = 0; i < CLASS_COUNT; i++)
        free(queue.shared[i].tickets);
}

static void set_membership(const int *workers, unsigned count, bool member)
{
    yoke_workers_lock();
    for (unsigned i = 0; i < count; i++)
        if (workers[i] < yoke_workers.count) {
            yoke_workers.all[workers[i]].member = member;
            yoke_worker_rouse(&yoke_workers.all[workers[i]]);
        }
    yoke_workers_unlock();
}

void yoke_queue_add_workers(unsigned context, int *workers, unsigned count)
{
    (void)context;
    set_membership(workers, count, true);
}

void yoke_queue_remove_workers(unsigned context, int *workers, unsigned count)
{
    (void)context;
    set_membership(workers, count, false);
}

void yoke_queue_rouse(int worker)
{
    yoke_workers_lock();
    yoke_worker_rouse(&yoke_workers.all[worker]);
    yoke_workers_unlock();
}

bool yoke_queue_can_run(int worker, struct starpu_task *task)
{
    return yoke_workers.all[worker].member &&
           starpu_worker_can_execute_task_first_impl((unsigned)worker, task, nullptr);
}

int yoke_queue_load(int worker)
{
    return yoke_workers.all[worker].queued + yoke_workers.all[worker].in_flight;
}

/* The heap with the most urgent task that this worker can take, or NULL. */
static struct yoke_heap *next_heap(int worker)
{
    const unsigned kind = 1U << yoke_workers.all[worker].kind;
    struct yoke_heap *best = queue.own[worker].count ? &queue.own[worker] : nullptr;
    for (unsigned class = queue.kinds; class; class = (class - 1) & queue.kinds) {
        struct yoke_heap *heap = &queue.shared[class];
        if (class & kind && heap->count &&
            (!best || yoke_ticket_precedes(heap->tickets, best->tickets)))
            best = heap;
    }
    return best;
}

bool yoke_queue_has_work_for(int worker)
{
    return next_heap(worker) != nullptr;
}

/* The caller's caches are warm, and a worker that is still awake starts sooner. */
static int appeal_of(const struct yoke_worker *worker, bool is_caller)
{
    if (worker->state != YOKE_WORKER_IDLE && !(is_caller && worker->state == YOKE_WORKER_FINISHING))
        return 0;
    return 1 + 4 * !yoke_worker_is_crowded(worker) + 2 * is_caller + !yoke_worker_sleeps(worker);
}

static void rouse_one_of(unsigned class)
{
    const int self = starpu_worker_get_id();
    int choice = -1, best_appeal = 0;
    for (int i = 0; i < yoke_workers.count; i++) {
        const struct yoke_worker *worker = &yoke_workers.all[i];
        const int appeal = class & 1U << worker->kind ? appeal_of(worker, i == self) : 0;
        choice = appeal > best_appeal ? i : choice;
        best_appeal = MAX(appeal, best_appeal);
    }
    if (choice >= 0)
        yoke_worker_rouse(&yoke_workers.all[choice]);
}

/* A worker that was roused for a shared task may have been given another meanwhile. */
static void pass_on_shared_work(void)
{
    for (unsigned class = queue.kinds; class; class = (class - 1) & queue.kinds)
        if (queue.shared[class].count)
            rouse_one_of(class);
}

/* Finds the kinds of worker that can run the task. One that is choosier than that cannot be
 * shared, and goes to the least loaded worker that it accepts. */
static unsigned classify(struct starpu_task *task, int *worker)
{
    const bool choosy = task->cl->can_execute || task->workerids_len;
    unsigned class = 0, asked = 0;
    for (int i = 0; i < yoke_workers.count; i++) {
        const unsigned kind = 1U << yoke_workers.all[i].kind;
        if (!yoke_workers.all[i].member || (!choosy && asked & kind))
            continue;
        asked |= kind;
        if (!yoke_queue_can_run(i, task))
            continue;
        class |= kind;
        if (choosy && (*worker == YOKE_ANY_WORKER || yoke_queue_load(i) < yoke_queue_load(*worker)))
            *worker = i;
    }
    return class ? class : queue.kinds;
}

int yoke_queue_push(struct starpu_task *task, int worker)
{
    const unsigned class = worker == YOKE_ANY_WORKER ? classify(task, &worker) : 0;
    if (worker != YOKE_ANY_WORKER && starpu_get_prefetch_flag())
        starpu_prefetch_task_input_for(task, (unsigned)worker);
    starpu_push_task_end(task);

    yoke_workers_lock();
    struct yoke_heap *heap = worker == YOKE_ANY_WORKER ? &queue.shared[class] : &queue.own[worker];
    /* StarPU takes no task back. If memory is short, the workers will make room in the heap. */
    while (!yoke_heap_push(
        heap, (struct yoke_ticket){task, task->priority, .arrival = queue.arrivals++})) {
        yoke_workers_unlock();
        starpu_sleep(1e-3F);
        yoke_workers_lock();
    }
    if (worker == YOKE_ANY_WORKER) {
        rouse_one_of(class);
    } else {
        yoke_workers.all[worker].queued++;
        yoke_worker_rouse(&yoke_workers.all[worker]);
    }
    yoke_workers_unlock();
    return 0;
}

/* StarPU does not report the end of its internal tasks, so those are not counted. */
static void count_in_flight(struct yoke_worker *worker, struct starpu_task *task)
{
    task->sched_data = task->no_submitorder ? nullptr : worker;
    worker->in_flight += !task->no_submitorder;
}

static struct starpu_task *take(int self)
{
    struct yoke_worker *worker = &yoke_workers.all[self];
    struct starpu_task *task = nullptr;
    yoke_workers_lock();
    if (worker->state != YOKE_WORKER_HIRED) {
        struct yoke_heap *heap = worker->member ? next_heap(self) : nullptr;
        if (heap) {
            worker->state = YOKE_WORKER_BUSY;
            worker->queued -= heap == &queue.own[self];
            task = yoke_heap_pop(heap);
            count_in_flight(worker, task);
            pass_on_shared_work();
        } else if (worker->member && !(worker->kind == STARPU_CPU_WORKER && worker->in_flight)) {
            worker->state = YOKE_WORKER_IDLE; /* Not if a pinned task is on its way. */
        }
    }
    yoke_workers_unlock();
    return task;
}

struct starpu_task *yoke_queue_pop(unsigned context)
{
    (void)context;
    const int self = starpu_worker_get_id();
    struct yoke_worker *worker = &yoke_workers.all[self];
    struct starpu_task *task = nullptr;
    starpu_worker_relax_on(); /* Others may push to this worker while it waits. */
    yoke_worker_check_in(worker);
    if (worker->state != YOKE_WORKER_IDLE && worker->state != YOKE_WORKER_HIRED)
        task = take(self);
    if (!task) {
        yoke_worker_rest(worker, !yoke_other_context_exists());
        yoke_crew_serve(worker);
    }
    starpu_worker_relax_off();

    if (task) {
        unsigned implementation = 0;
        starpu_worker_can_execute_task_first_impl((unsigned)self, task, &implementation);
        starpu_task_set_implementation(task, implementation);
    }
    return task;
}

/* Called just before StarPU puts a task on the worker's private list, which bypasses pop. */
void yoke_queue_see_pinned(struct starpu_task *task, int worker, int team, unsigned context)
{
    yoke_workers_lock();
    if (task->sched_ctx == context && worker == team)
        count_in_flight(&yoke_workers.all[worker], task);
    yoke_worker_rouse(&yoke_workers.all[worker]);
    pass_on_shared_work();
    yoke_workers_unlock();
}

/* A pinned task may reach a worker that has just been hired, and whose crew is waiting. */
void yoke_queue_see_start(struct starpu_task *task, unsigned context)
{
    (void)task, (void)context;
    yoke_crew_serve(&yoke_workers.all[starpu_worker_get_id()]);
}

void yoke_queue_see_end(struct starpu_task *task, unsigned context)
{
    (void)context;
    struct yoke_worker *worker = task->sched_data;
    if (worker < yoke_workers.all || worker >= yoke_workers.all + yoke_workers.count)
        return;
    task->sched_data = nullptr;
    worker->in_flight--;
    /* It is about to release the task's successors, and may take the first itself. */
    enum yoke_worker_state busy = YOKE_WORKER_BUSY;
    if (worker - yoke_workers.all == starpu_worker_get_id())
        atomic_compare_exchange_strong(&worker->state, &busy, YOKE_WORKER_FINISHING);
    yoke_worker_stay_awake(worker);
}
