/* graph-batch: launches are grouped as they are submitted (batching/), and a task stays on the
 * device that has its data. */

#include "policies/queue.h"
#include "policies/registry.h"

/* Data that the host has too does not count, or a shared input would draw every chain to one
 * device. */
static size_t bytes_only_on_device(struct starpu_task *task, unsigned node)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
        starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, i);
        if (starpu_data_is_on_node(handle, node) &&
            !starpu_data_is_on_node(handle, STARPU_MAIN_RAM))
            bytes += starpu_data_get_size(handle);
    }
    return bytes;
}

static int place(struct starpu_task *task)
{
    if (task->where & STARPU_CPU)
        return YOKE_ANY_WORKER;
    int best = YOKE_ANY_WORKER, best_load = 0;
    size_t best_bytes = 0;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER ||
            !yoke_queue_can_run(worker, task))
            continue;
        const size_t bytes =
            bytes_only_on_device(task, starpu_worker_get_memory_node((unsigned)worker));
        const int load = yoke_queue_load(worker);
        if (best == YOKE_ANY_WORKER || bytes > best_bytes ||
            (bytes == best_bytes && load < best_load)) {
            best = worker;
            best_bytes = bytes;
            best_load = load;
        }
    }
    return best;
}

int yoke_push_to_data(struct starpu_task *task)
{
    return yoke_queue_push(task, place(task));
}
