#include "batching/group.h"

#include "policies/queue.h"
#include "stats.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"
#include "tasks/options.h"

enum { MAX_GROUPS = 8192 };

/* A worker gives a loop's young group time to fill, for as long as launches keep coming. Without
 * that, a fast worker and its submitter fall into step, one task for each launch. */
#define LINGER_SECONDS 100e-6
#define QUIET_SECONDS 12e-6

/* A thread that is about to wait watches the groups for this long, since waking takes 20 µs. */
#define WATCH_SECONDS (YOKE_SIMULATED ? 0 : 100e-6)

struct group {
    struct yoke_entry entry;
    struct yoke_sequence sequence;
    struct starpu_codelet codelet;
    int nodes[YOKE_MAX_BUFFERS];
    double submitted_at;
    uint64_t waits_before;
    struct group *next_spare;
};

/* A submission holds it while StarPU calls the policy's hooks, which take it again. That keeps
 * every group that the ledger has just relied on from finishing. */
static struct yoke_lock lock;

static struct {
    bool started, task_limit;
    struct yoke_ledger ledger;
    struct group *spares;
    struct starpu_task *submitting;
    bool surprised;
    atomic_int unfinished, running;
    atomic_size_t bytes;
    /* A lingering worker polls `waits`, which must not slow the counting of inserts. */
    alignas(128) atomic_uint_fast64_t waits;
    alignas(128) atomic_uint_fast64_t inserts;
    _Atomic double inserted_at; /* Roughly; or 0 once that thread waits. */
} groups;

void yoke_groups_start(void)
{
    yoke_lock(&lock);
    yoke_ledger_init(&groups.ledger);
    groups.task_limit = starpu_getenv_number("STARPU_LIMIT_MAX_SUBMITTED_TASKS") >= 0;
    groups.started = true;
    yoke_unlock(&lock);
}

void yoke_groups_stop(void)
{
    yoke_lock(&lock);
    groups.started = false;
    while (groups.spares) {
        struct group *spare = groups.spares;
        groups.spares = spare->next_spare;
        free(spare);
    }
    yoke_unlock(&lock);
}

struct yoke_backlog yoke_groups_backlog(void)
{
    return (struct yoke_backlog){groups.bytes, groups.running, groups.unfinished >= MAX_GROUPS};
}

bool yoke_groups_are_filling(void)
{
    return seconds_now() < groups.inserted_at + LINGER_SECONDS;
}

static bool refuse(enum yoke_fallback *reason, enum yoke_fallback why)
{
    *reason = why;
    return false;
}

bool yoke_groups_accept(const struct yoke_arguments *arguments, enum yoke_fallback *reason)
{
    if (!yoke_machine.batches)
        return refuse(reason, YOKE_FALLBACK_POLICY);
    if (yoke_machine.options.check)
        return refuse(reason, YOKE_FALLBACK_CHECK);
    if (arguments->task)
        return refuse(reason, YOKE_FALLBACK_OPTION);
    /* Such a submission may block, which it must not do under our lock. */
    if (groups.task_limit)
        return refuse(reason, YOKE_FALLBACK_TASK_LIMIT);
    /* Our hooks do not see its tasks. */
    if (yoke_other_context_exists())
        return refuse(reason, YOKE_FALLBACK_CONTEXT);
    for (int i = 0; i < arguments->request.count; i++) {
        const struct yoke_access *access = &arguments->request.accesses[i];
        if (access->mode & ~(unsigned)STARPU_RW)
            return refuse(reason, YOKE_FALLBACK_MODE);
        if (!starpu_data_get_sequential_consistency_flag(access->handle))
            return refuse(reason, YOKE_FALLBACK_CONSISTENCY);
    }
    return true;
}

/* On a worker */

static void mark_ready(void *argument)
{
    struct group *group = argument;
    yoke_lock(&lock);
    group->entry.ready = true;
    yoke_unlock(&lock);
}

static void linger(const struct group *group)
{
    uint64_t inserts = groups.inserts;
    double now = seconds_now(), last_look = now;
    unsigned turns = 0;
    while (now < group->submitted_at + LINGER_SECONDS && groups.waits == group->waits_before) {
        if (now > last_look + QUIET_SECONDS) {
            if (groups.inserts == inserts)
                return;
            inserts = groups.inserts;
            last_look = now;
        }
        spin_once(&turns);
        now = seconds_now();
    }
}

/* Runs as a worker takes the task, before its data is fetched. A hold that went unused is then not
 * fetched at all, so it costs no transfer, and another thread may have invalidated it. */
static void close_group(void *argument)
{
    struct group *group = argument;
    starpu_worker_relax_on(); /* The lock's holder may be waiting to push to this worker. */
    if (group->entry.repeats)
        linger(group);
    yoke_lock(&lock);
    group->entry.open = false;
    yoke_unlock(&lock);
    starpu_worker_relax_off();

    for (int i = 0; i < group->entry.count; i++)
        if (group->entry.holds[i].used)
            group->nodes[i] = STARPU_SPECIFIC_NODE_LOCAL;
    groups.running++;
}

static void run_group(void *interfaces[], void *argument)
{
    struct group *group = argument;
    struct yoke_binding bindings[YOKE_MAX_BUFFERS];
    for (int i = 0; i < group->entry.count; i++)
        if (group->entry.holds[i].used)
            yoke_binding_read(interfaces[i], &bindings[i]);
    group->sequence.bindings = bindings;
    YOKE_COUNT(tasks, 1);
    YOKE_COUNT(groups, 1);
    yoke_defer_failure(yoke_run_here(&group->sequence));
    group->sequence.bindings = nullptr;
}

static void finish_group(void *argument)
{
    struct group *group = argument;
    yoke_lock(&lock);
    yoke_ledger_finish(&groups.ledger, &group->entry);
    yoke_unlock(&lock);
    groups.running--;
}

static void recycle_group(void *argument)
{
    struct group *group = argument;
    groups.bytes -= yoke_sequence_bytes(&group->sequence);
    yoke_sequence_free(&group->sequence);
    yoke_lock(&lock);
    group->next_spare = groups.spares;
    groups.spares = group;
    groups.unfinished--;
    yoke_unlock(&lock);
}

/* On the submitting thread */

static bool append(struct group *group, const struct yoke_arguments *arguments,
                   const uint8_t *slots)
{
    const size_t bytes_before = yoke_sequence_bytes(&group->sequence);
    const bool appended = yoke_sequence_append(
        &group->sequence, arguments->kernel, slots, arguments->request.count, arguments->frame,
        arguments->frame_size, !arguments->kernel->has_host_function);
    if (yoke_sequence_bytes(&group->sequence) != bytes_before)
        groups.bytes += yoke_sequence_bytes(&group->sequence) - bytes_before;
    if (appended)
        yoke_ledger_join(&group->entry, &arguments->request, slots);
    if (yoke_sequence_is_full(&group->sequence))
        group->entry.open = false;
    if (group->entry.length % 64 == 1)
        groups.inserted_at = seconds_now();
    atomic_store_explicit(&groups.inserts, groups.inserts + 1, memory_order_relaxed);
    return appended;
}

bool yoke_group_join(const struct yoke_arguments *arguments)
{
    uint8_t slots[YOKE_MAX_BUFFERS];
    const struct yoke_kernel_state *kernel = arguments->kernel;
    yoke_lock(&lock);
    struct group *group =
        (struct group *)yoke_ledger_find(&groups.ledger, &arguments->request, slots);
    const bool joined =
        group && group->codelet.where & kernel->loaded && append(group, arguments, slots);
    yoke_unlock(&lock);
    return joined;
}

static struct starpu_task *make_task(struct group *group, uint32_t where)
{
    const struct yoke_entry *entry = &group->entry;
    group->codelet = (struct starpu_codelet){.name = "yoke_group",
                                             .where = where,
                                             .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                             .specific_nodes = 1,
                                             .dyn_nodes = group->nodes};
    yoke_install_everywhere(&group->codelet, run_group);

    struct starpu_task *task = starpu_task_create();
    task->cl = &group->codelet;
    task->cl_arg = task->prologue_callback_arg = task->prologue_callback_pop_arg =
        task->epilogue_callback_arg = task->callback_arg = group;
    task->prologue_callback_func = mark_ready;
    task->prologue_callback_pop_func = close_group;
    task->epilogue_callback_func = finish_group;
    task->callback_func = recycle_group;
    yoke_task_place(task, &entry->placement, where);

    int allocated = 0;
    for (int i = 0; i < entry->count; i++) {
        const struct yoke_hold *hold = &entry->holds[i];
        starpu_task_insert_data_process_arg(task->cl, task, &allocated, &task->nbuffers,
                                            (int)hold->declared.mode, hold->declared.handle);
        group->nodes[i] = hold->used ? STARPU_SPECIFIC_NODE_LOCAL : STARPU_SPECIFIC_NODE_NONE;
    }
    return task;
}

/* What a group may hold: enough less than a device's memory to let the next one's data in. */
static size_t memory_budget(uint32_t where)
{
    size_t budget = SIZE_MAX;
    for (int i = 0; i < yoke_machine.device_count; i++)
        if (where & yoke_device_where(&yoke_machine.devices[i]))
            budget = MIN(budget, yoke_machine.devices[i].memory / 4 * 3);
    return budget;
}

static yoke_status submit(struct group *group, const struct yoke_arguments *arguments,
                          uint32_t where)
{
    uint8_t slots[YOKE_MAX_BUFFERS];
    yoke_ledger_plan(&groups.ledger, &arguments->request, memory_budget(where), &group->entry,
                     slots);
    if (!append(group, arguments, slots))
        return yoke_fail_no_memory();
    group->submitted_at = seconds_now();
    group->waits_before = groups.waits;

    groups.submitting = make_task(group, where);
    groups.surprised = false;
    const yoke_status status = yoke_task_submit(groups.submitting);
    groups.submitting = nullptr;
    if (status == YOKE_OK)
        yoke_ledger_commit(&groups.ledger, &group->entry, groups.surprised);
    return status;
}

yoke_status yoke_group_open(const struct yoke_arguments *arguments, uint32_t where)
{
    yoke_lock(&lock);
    struct group *group = groups.spares;
    if (group)
        groups.spares = group->next_spare;
    else
        group = calloc(1, sizeof *group);
    groups.unfinished += group != nullptr;
    const yoke_status status = group ? submit(group, arguments, where) : yoke_fail_no_memory();
    if (group && status != YOKE_OK)
        recycle_group(group);
    yoke_unlock(&lock);
    return status;
}

/* The policy's hooks */

static void see_foreign_task(struct starpu_task *task)
{
    groups.surprised = true;
    bool intruded = false;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
        intruded |= yoke_ledger_intrude(&groups.ledger, STARPU_TASK_GET_HANDLE(task, i),
                                        STARPU_TASK_GET_MODE(task, i) != STARPU_R);
    YOKE_COUNT(fallbacks[YOKE_FALLBACK_OTHER_TASK], intruded);
}

void yoke_groups_see_task(struct starpu_task *task)
{
    yoke_lock(&lock);
    if (groups.started && task != groups.submitting) {
        /* StarPU's own synchronisation has no codelet, and shows no handles. Inside one of our
         * submissions it only orders that task after others. */
        if (task->cl) {
            see_foreign_task(task);
        } else if (!groups.submitting) {
            groups.waits++;
            groups.inserted_at = 0;
            YOKE_COUNT(fallbacks[YOKE_FALLBACK_HOST_ACCESS], yoke_ledger_forget(&groups.ledger));
        }
    }
    yoke_unlock(&lock);
}

void yoke_groups_see_wait(void)
{
    yoke_lock(&lock);
    groups.waits++;
    groups.inserted_at = 0;
    groups.ledger.horizon = groups.ledger.serial;
    yoke_unlock(&lock);

    const double deadline = seconds_now() + WATCH_SECONDS;
    for (unsigned turns = 0; groups.unfinished && seconds_now() < deadline;)
        spin_once(&turns);
}
