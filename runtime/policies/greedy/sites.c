#include "policies/greedy/sites.h"

#include "policies/queue.h"
#include "support/util.h"

#include <string.h>

static_assert(STARPU_MAXNODES <= YOKE_MAX_SITES, "a set of sites is 32 bits");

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

static void add_site(struct yoke_sites *sites, struct yoke_model *model, unsigned node, int worker)
{
    int kind = MIN(sites->kinds, YOKE_MAX_KINDS - 1);
    FOR_SITES(site, yoke_all_sites(model))
        kind = are_alike(worker, sites->staffs[site].workers[0]) ? model->sites[site].kind : kind;
    sites->kinds = MAX(sites->kinds, kind + 1);
    const bool is_host = starpu_worker_get_type(worker) == STARPU_CPU_WORKER;
    *(is_host ? &model->hosts : &model->accelerators) |= ONLY(node);
    sites->staffs[node].where = STARPU_WORKER_TO_MASK(starpu_worker_get_type(worker));
    model->sites[node].kind = kind;
}

/* StarPU counts the GPUs under two devices' common ancestor in hwloc's tree, or 1 for NVLink. It
 * says nothing of other links, which are taken to be shared. */
static struct yoke_link link_between(unsigned from, unsigned to)
{
    const double bandwidth = starpu_transfer_bandwidth(from, to),
                 latency = starpu_transfer_latency(from, to);
    const int bus = starpu_bus_get_id((int)from, (int)to);
    const bool joins_gpus = bus >= 0 && starpu_node_get_kind(from) == STARPU_CUDA_RAM &&
                            starpu_node_get_kind(to) == STARPU_CUDA_RAM;
    return (struct yoke_link){latency > 0 ? 1e-6 * latency : 0,
                              1e-6 / (bandwidth > 0 ? bandwidth : USUAL_BANDWIDTH),
                              !joins_gpus || starpu_bus_get_ngpus(bus) > 1};
}

void yoke_sites_survey(struct yoke_sites *sites, struct yoke_model *model)
{
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
        struct yoke_staff *staff = &sites->staffs[node];
        if (!staff->count)
            add_site(sites, model, node, worker);
        staff->workers[staff->count++] = worker;
        model->sites[node].lanes = model->hosts & ONLY(node) ? staff->count : 1;
    }
    for (unsigned from = 0; from < starpu_memory_nodes_get_count(); from++)
        for (unsigned to = 0; to < starpu_memory_nodes_get_count(); to++)
            if (from != to)
                model->links[from][to] = link_between(from, to);
}

uint32_t yoke_sites_of_type(const struct yoke_sites *sites, const struct yoke_model *model,
                            uint32_t where)
{
    uint32_t found = 0;
    FOR_SITES(site, yoke_all_sites(model))
        found |= sites->staffs[site].where & where ? ONLY(site) : 0;
    return found;
}

static bool can_run(const struct yoke_staff *staff, struct starpu_task *task)
{
    for (int i = 0; i < staff->count; i++)
        if (yoke_queue_can_run(staff->workers[i], task))
            return true;
    return false;
}

uint32_t yoke_sites_able(const struct yoke_sites *sites, const struct yoke_model *model,
                         struct starpu_task *task, size_t bytes)
{
    uint32_t able = 0, roomy = 0;
    FOR_SITES(site, yoke_sites_of_type(sites, model, (uint32_t)task->where)) {
        able |= can_run(&sites->staffs[site], task) ? ONLY(site) : 0;
        /* With no limit, the total is -1. */
        roomy |= bytes <= (size_t)starpu_memory_get_total((unsigned)site) ? ONLY(site) : 0;
    }
    return able & roomy ? able & roomy : able;
}

int yoke_sites_choose_worker(const struct yoke_sites *sites, int site, struct starpu_task *task)
{
    int best = YOKE_ANY_WORKER;
    for (int i = 0; i < sites->staffs[site].count; i++) {
        const int worker = sites->staffs[site].workers[i];
        if ((best == YOKE_ANY_WORKER || yoke_queue_load(worker) < yoke_queue_load(best)) &&
            yoke_queue_can_run(worker, task))
            best = worker;
    }
    return best;
}
