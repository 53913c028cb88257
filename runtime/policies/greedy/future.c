#include "policies/greedy/future.h"

#include <stdlib.h>
#include <sys/param.h>

/* Data that more tasks use will be copied about in any case, so it has no partner. */
enum { FEW_USES = 3 };

/* A handle has one for as long as any task is yet to use it, unless memory was short. */
struct note {
    int uses;
    uint64_t writer;   /* The last, as a node of the paths. */
    uint32_t expected; /* Where its latest value is, or will be, for the tasks placed so far. */
    uint32_t readers, former_readers; /* Of its latest value, and of the one before. */
    struct note *partner; /* The other large input of a task that reads it. It points back. */
};

#define FOR_SHARED_BUFFERS(i, task)                                   \
    for (unsigned i = 0; (i) < STARPU_TASK_GET_NBUFFERS(task); (i)++) \
        if (!(STARPU_TASK_GET_MODE(task, i) & (STARPU_SCRATCH | STARPU_REDUX)))

static struct note *note_of(struct starpu_task *task, unsigned buffer)
{
    return starpu_data_get_sched_data(STARPU_TASK_GET_HANDLE(task, buffer));
}

static size_t size_of(struct starpu_task *task, unsigned buffer)
{
    return starpu_data_get_size(STARPU_TASK_GET_HANDLE(task, buffer));
}

static bool writes(struct starpu_task *task, unsigned buffer)
{
    return STARPU_TASK_GET_MODE(task, buffer) & STARPU_W;
}

static size_t bytes_of(struct starpu_task *task)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
        bytes += size_of(task, i);
    return bytes;
}

/* Each group has a codelet of its own, and all have one name. */
static struct yoke_task_class *class_of(struct yoke_future *future, struct starpu_task *task,
                                        size_t bytes)
{
    const uintptr_t codelet = task->cl->name ? (uintptr_t)task->cl->name : (uintptr_t)task->cl;
    return yoke_timings_class(&future->timings, codelet, task->flops, (double)bytes);
}

static void part(struct note *note)
{
    if (note->partner)
        note->partner->partner = nullptr;
    note->partner = nullptr;
}

/* Of the inputs that are yet to be made, the two largest had better be made in one place. */
static void pair_inputs(struct starpu_task *task)
{
    struct input {
        struct note *note;
        size_t bytes;
    } first = {0}, second = {0};
    FOR_SHARED_BUFFERS(i, task)
    {
        const struct input input = {note_of(task, i), size_of(task, i)};
        if (!input.note || input.note == first.note || input.note->uses > FEW_USES ||
            !input.note->writer || !(STARPU_TASK_GET_MODE(task, i) & STARPU_R) ||
            input.bytes <= second.bytes)
            continue;
        second = input.bytes > first.bytes ? first : input;
        first = input.bytes > first.bytes ? input : first;
    }
    if (second.note && second.bytes >= first.bytes / 2 && !first.note->partner &&
        !second.note->partner) {
        first.note->partner = second.note;
        second.note->partner = first.note;
    }
}

void yoke_future_add(struct yoke_future *future, struct starpu_task *task)
{
    const float *least = &class_of(future, task, bytes_of(task))->least;
    const uint64_t node = yoke_paths_add(&future->paths, least);
    task->sched_data = (void *)(uintptr_t)node;
    pair_inputs(task);
    FOR_SHARED_BUFFERS(i, task)
    {
        if (!note_of(task, i))
            starpu_data_set_sched_data(STARPU_TASK_GET_HANDLE(task, i),
                                       calloc(1, sizeof(struct note)));
        struct note *note = note_of(task, i);
        if (!note)
            continue;
        if (++note->uses > FEW_USES)
            part(note);
        yoke_paths_link(&future->paths, note->writer);
        note->writer = writes(task, i) ? node : note->writer;
    }
}

void yoke_future_remove(struct yoke_future *future, struct starpu_task *task, int site)
{
    if (!task->sched_data)
        return;
    yoke_future_expect(task, site);
    yoke_paths_retire(&future->paths, (uintptr_t)task->sched_data);
    task->sched_data = nullptr;
    FOR_SHARED_BUFFERS(i, task)
    {
        struct note *note = note_of(task, i);
        if (!note)
            continue;
        note->former_readers = writes(task, i) ? note->readers : note->former_readers;
        note->readers = writes(task, i) ? 0 : note->readers | ONLY(site);
        if (--note->uses)
            continue;
        part(note);
        free(note);
        starpu_data_set_sched_data(STARPU_TASK_GET_HANDLE(task, i), nullptr);
    }
}

void yoke_future_expect(struct starpu_task *task, int site)
{
    FOR_SHARED_BUFFERS(i, task)
    {
        struct note *note = note_of(task, i);
        if (note)
            note->expected = ONLY(site) | (writes(task, i) ? 0 : note->expected);
    }
}

uint32_t yoke_future_readers(starpu_data_handle_t handle)
{
    const struct note *note = starpu_data_get_sched_data(handle);
    return note ? note->former_readers : 0;
}

static struct yoke_need need_of(struct starpu_task *task, unsigned buffer)
{
    struct yoke_need need = {.bytes = size_of(task, buffer),
                             .reads = STARPU_TASK_GET_MODE(task, buffer) & STARPU_R,
                             .writes = writes(task, buffer)};
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        need.holders |=
            starpu_data_is_on_node(STARPU_TASK_GET_HANDLE(task, buffer), node) ? ONLY(node) : 0;
    const struct note *note = note_of(task, buffer);
    if (!note)
        return need;
    need.later_uses = note->uses - 1;
    need.expected = need.later_uses && !need.writes ? note->expected : 0;
    need.partner_sites = need.writes && note->partner ? note->partner->expected : 0;
    return need;
}

struct yoke_task_class *yoke_future_demand(struct yoke_future *future,
                                           const struct yoke_sites *sites,
                                           const struct yoke_model *model, struct starpu_task *task,
                                           struct yoke_demand *demand)
{
    const struct yoke_path_node *node =
        yoke_paths_find(&future->paths, (uintptr_t)task->sched_data);
    const size_t bytes = bytes_of(task);
    demand->eligible = yoke_sites_able(sites, model, task, bytes);
    demand->priority = task->priority;
    demand->path = node ? node->path : model->outlook.longest_path;
    demand->count = 0;
    FOR_SHARED_BUFFERS(i, task)
    {
        if (demand->count < YOKE_MAX_NEEDS)
            demand->needs[demand->count++] = need_of(task, i);
    }
    struct yoke_task_class *class = class_of(future, task, bytes);
    yoke_timings_estimate(&future->timings, class, demand->seconds);
    return class;
}
