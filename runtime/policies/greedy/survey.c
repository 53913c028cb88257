#include "policies/greedy/survey.h"

#include "policies/queue.h"
#include "support/util.h"

#include <string.h>

_Static_assert(STARPU_MAXNODES <= YOKE_MAX_SITES, "a set of sites is 32 bits");

/* For a link that StarPU has not measured, in bytes a microsecond. */
#define USUAL_BANDWIDTH 1e4

/* StarPU names a device's worker "CUDA 0.0 (model memory address)". */
static bool are_alike(int worker, int other)
{
    char names[2][128];
    starpu_worker_get_name(worker, names[0], sizeof *names);
    starpu_worker_get_name(other, names[1], sizeof *names);
    const char *model = strchrnul(names[0], '('), *end = strstr(model, " GiB");
    return starpu_worker_get_type(worker) == starpu_worker_get_type(other) &&
           (!end || strncmp(model, strchrnul(names[1], '('), (size_t)(end - model)) == 0);
}

static void add_site(struct yoke_survey_of_sites *survey, struct yoke_model *model, unsigned node, int worker)
{
    int kind = MIN(survey->kinds, YOKE_MAX_KINDS - 1);
    FOR_SITES(site, model->hosts | model->accelerators)
        kind = are_alike(worker, survey->workers[site][0]) ? model->sites[site].kind : kind;
    survey->kinds = MAX(survey->kinds, kind + 1);
    const bool is_host = starpu_worker_get_type(worker) == STARPU_CPU_WORKER;
    survey->core_kinds |= (unsigned)is_host << kind;
    *(is_host ? &model->hosts : &model->accelerators) |= 1U << node;
    model->sites[node].kind = kind;
}

/* StarPU counts the GPUs under two devices' common ancestor in hwloc's tree, or 1 for NVLink. */
static struct yoke_link link_between(unsigned from, unsigned to)
{
    const double bandwidth = starpu_transfer_bandwidth(from, to), latency = starpu_transfer_latency(from, to);
    const int bus = starpu_bus_get_id((int)from, (int)to);
    const bool joins_gpus = bus >= 0 && starpu_node_get_kind(from) == STARPU_CUDA_RAM &&
                            starpu_node_get_kind(to) == STARPU_CUDA_RAM;
    return (struct yoke_link){latency > 0 ? 1e-6 * latency : 0, 1e-6 / (bandwidth > 0 ? bandwidth : USUAL_BANDWIDTH),
                              joins_gpus ? starpu_bus_get_ngpus(bus) : 1};
}

void yoke_survey_sites(struct yoke_survey_of_sites *survey, struct yoke_model *model)
{
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
        if (!survey->worker_counts[node])
            add_site(survey, model, node, worker);
        survey->workers[node][survey->worker_counts[node]++] = worker;
        model->sites[node].lanes = model->hosts >> node & 1 ? survey->worker_counts[node] : 1;
    }
    for (unsigned from = 0; from < starpu_memory_nodes_get_count(); from++)
        for (unsigned to = 0; to < starpu_memory_nodes_get_count(); to++)
            if (from != to)
                model->links[from][to] = link_between(from, to);
}

static size_t bytes_of(struct starpu_task *task)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
        bytes += starpu_data_get_size(STARPU_TASK_GET_HANDLE(task, i));
    return bytes;
}

uint32_t yoke_survey_eligible(const struct yoke_survey_of_sites *survey, const struct yoke_model *model,
                              struct starpu_task *task)
{
    const bool is_choosy = task->cl->can_execute || task->workerids_len;
    const size_t bytes = bytes_of(task);
    uint32_t able = 0, roomy = 0;
    FOR_SITES(site, model->hosts | model->accelerators) {
        for (int i = 0; i < survey->worker_counts[site] && !(able >> site & 1); i++)
            if (is_choosy || task->where & STARPU_WORKER_TO_MASK(starpu_worker_get_type(survey->workers[site][i])))
                able |= (uint32_t)yoke_queue_can_run(survey->workers[site][i], task) << site;
            else
                break;
        roomy |= (uint32_t)(bytes <= (size_t)starpu_memory_get_total(site)) << site;
    }
    return able & roomy ? able & roomy : able;
}

static struct yoke_data_note *slot_of(struct yoke_survey_of_sites *survey, starpu_data_handle_t handle)
{
    return &survey->notes[hash_word(0, (uintptr_t)handle) % COUNT_OF(survey->notes)];
}

static struct yoke_data_note *note_of(struct yoke_survey_of_sites *survey, starpu_data_handle_t handle)
{
    struct yoke_data_note *note = slot_of(survey, handle);
    if (note->handle != handle)
        *note = (struct yoke_data_note){.handle = handle, .site = YOKE_NO_SITE};
    return note;
}

static struct yoke_need need_of(struct yoke_survey_of_sites *survey, starpu_data_handle_t handle,
                                enum starpu_data_access_mode mode)
{
    const struct yoke_data_note *note = note_of(survey, handle);
    struct yoke_need need = {.bytes = starpu_data_get_size(handle),
                             .reads = mode & STARPU_R,
                             .writes = mode & STARPU_W,
                             .uses = MAX(note->uses, 1),
                             .partner_site = YOKE_NO_SITE};
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        need.holders |= starpu_data_is_on_node(handle, node) << node;
    const struct yoke_data_note *partner = slot_of(survey, note->partner);
    if (need.writes && note->partner && partner->handle == note->partner) {
        need.partner_site = partner->site;
        need.partner_bytes = note->partner_bytes;
    }
    return need;
}

static bool is_private(enum starpu_data_access_mode mode)
{
    return mode & (STARPU_SCRATCH | STARPU_REDUX);
}

static struct yoke_task_class *estimate(struct yoke_survey_of_sites *survey, struct starpu_task *task, double seconds[])
{
    const struct starpu_codelet *codelet = task->cl;
    const size_t bytes = bytes_of(task);
    const uintptr_t name = codelet->name ? (uintptr_t)codelet->name : (uintptr_t)codelet;
    struct yoke_task_class *class = yoke_task_class_of(&survey->timings, hash_word(hash_word(hash_word(0, name), (uint64_t)task->flops), bytes));
    yoke_task_class_estimate(class, task->flops, (double)bytes, survey->kinds, survey->core_kinds, seconds);
    return class;
}

uint64_t yoke_survey_task(struct yoke_survey_of_sites *survey, const struct yoke_model *model,
                          struct starpu_task *task, struct yoke_demand *demand)
{
    demand->eligible = yoke_survey_eligible(survey, model, task);
    demand->count = 0;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task) && demand->count < YOKE_MAX_NEEDS; i++)
        if (!is_private(STARPU_TASK_GET_MODE(task, i)))
            demand->needs[demand->count++] = need_of(survey, STARPU_TASK_GET_HANDLE(task, i), STARPU_TASK_GET_MODE(task, i));
    return estimate(survey, task, demand->seconds)->key;
}

static void add_to_paths(struct yoke_survey_of_sites *survey, struct starpu_task *task)
{
    double seconds[YOKE_MAX_KINDS];
    const uint64_t node = yoke_paths_add(&survey->paths, &estimate(survey, task, seconds)->least, task->priority);
    task->sched_data = (void *)(uintptr_t)node;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
        if (is_private(STARPU_TASK_GET_MODE(task, i)))
            continue;
        struct yoke_data_note *note = note_of(survey, STARPU_TASK_GET_HANDLE(task, i));
        yoke_paths_link(&survey->paths, note->writer);
        note->writer = STARPU_TASK_GET_MODE(task, i) & STARPU_W ? node : note->writer;
    }
}

/* The two largest inputs of a task become partners, unless either already has one. Data that many
 * tasks use will be copied about in any case. */
void yoke_survey_note_submission(struct yoke_survey_of_sites *survey, struct starpu_task *task)
{
    add_to_paths(survey, task);
    enum { FEW_USES = 3 };
    struct input {
        struct yoke_data_note *note;
        size_t bytes;
    } largest[2] = {{0}};
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
        starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, i);
        const struct input input = {note_of(survey, handle), starpu_data_get_size(handle)};
        input.note->uses = MIN(input.note->uses, INT32_MAX - 1) + 1;
        if (input.note->uses > FEW_USES)
            input.note->partner = NULL;
        else if (STARPU_TASK_GET_MODE(task, i) & STARPU_R && input.bytes > largest[1].bytes) {
            const bool is_first = input.bytes > largest[0].bytes;
            largest[1] = is_first ? largest[0] : input;
            largest[0] = is_first ? input : largest[0];
        }
    }
    for (int i = 0; i < 2 && largest[1].note && largest[0].note != largest[1].note; i++)
        if (!largest[i].note->partner) {
            largest[i].note->partner = largest[!i].note->handle;
            largest[i].note->partner_bytes = largest[1].bytes;
        }
}

void yoke_survey_note_site(struct yoke_survey_of_sites *survey, struct starpu_task *task, int site)
{
    yoke_paths_retire(&survey->paths, (uintptr_t)task->sched_data);
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
        if (STARPU_TASK_GET_MODE(task, i) & STARPU_W)
            note_of(survey, STARPU_TASK_GET_HANDLE(task, i))->site = site;
}
