#include "policies/greedy/errands.h"

#include "policies/greedy/placement.h"
#include "support/util.h"

/* A copy that may not be needed must cost little, and evict nothing. */
enum { MOST_BYTES = 1 << 20, ROOM_NEEDED = 64 << 20 };

static struct starpu_codelet codelets[STARPU_MAXNODES];
static bool are_allowed;

void yoke_errands_start(void)
{
    for (int node = 0; node < COUNT_OF(codelets); node++)
        codelets[node] = (struct starpu_codelet){.name = "yoke_errand",
                                                 .where = STARPU_NOWHERE,
                                                 .nbuffers = 1,
                                                 .modes = {STARPU_R},
                                                 .specific_nodes = 1,
                                                 .nodes = {node},
                                                 .flags = STARPU_CODELET_NOPLANS};
    /* At a limit on tasks, a submission would block the worker. */
    are_allowed = starpu_getenv_number("STARPU_PREFETCH") != 0 &&
                  starpu_getenv_number("STARPU_LIMIT_MAX_SUBMITTED_TASKS") < 0;
}

/* Only then is all that follows `task` on this data still waiting for it. */
static bool is_ordered(const struct starpu_task *task, starpu_data_handle_t handle)
{
    return task->sequential_consistency && !task->handles_sequential_consistency &&
           starpu_data_get_sequential_consistency_flag(handle);
}

void yoke_errands_send(struct starpu_task *task, unsigned buffer, uint32_t nodes)
{
    starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, buffer);
    if (!nodes || !are_allowed || starpu_data_get_size(handle) > MOST_BYTES ||
        !is_ordered(task, handle))
        return;
    /* A group may have held it for writing, and left it with no value. */
    if (!starpu_data_is_on_node(handle, starpu_worker_get_local_memory_node()))
        return;
    FOR_SITES(node, nodes) {
        /* With no limit, the room is -1. */
        if (starpu_data_is_on_node(handle, (unsigned)node) ||
            (size_t)starpu_memory_get_available((unsigned)node) < ROOM_NEEDED)
            continue;
        struct starpu_task *errand = starpu_task_create();
        errand->cl = &codelets[node];
        errand->handles[0] = handle;
        errand->sequential_consistency = 0;
        if (starpu_task_submit(errand))
            starpu_task_destroy(errand);
    }
}

bool yoke_is_errand(const struct starpu_task *task)
{
    return task->cl >= codelets && task->cl < codelets + COUNT_OF(codelets);
}
