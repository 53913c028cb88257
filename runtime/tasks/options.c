#include "tasks/options.h"

#include "support/error.h"

#include <string.h>

/* StarPU has no call that takes a va_list, so each option is read here and passed on. */
#define FORWARD(...) (starpu_task_set)(*task, nullptr, tag, __VA_ARGS__, 0)

bool yoke_task_read_option(struct starpu_task **task, int tag, va_list *list)
{
    if (!*task)
        *task = starpu_task_create();
    switch (tag) {
    case STARPU_CALLBACK:
    case STARPU_CALLBACK_ARG:
    case STARPU_CALLBACK_ARG_NFREE:
    case STARPU_EPILOGUE_CALLBACK:
    case STARPU_EPILOGUE_CALLBACK_ARG:
    case STARPU_PROLOGUE_CALLBACK:
    case STARPU_PROLOGUE_CALLBACK_ARG:
    case STARPU_PROLOGUE_CALLBACK_ARG_NFREE:
    case STARPU_PROLOGUE_CALLBACK_POP:
    case STARPU_PROLOGUE_CALLBACK_POP_ARG:
    case STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE:
    case STARPU_EXECUTE_ON_DATA:
    case STARPU_HANDLES_SEQUENTIAL_CONSISTENCY:
    case STARPU_NAME:
    case STARPU_TASK_FILE:
    case STARPU_TASK_PROFILING_INFO:
    case STARPU_TASK_SCHED_DATA:
    case STARPU_TRANSACTION:
        FORWARD(va_arg(*list, void *));
        return true;
    case STARPU_EXECUTE_ON_NODE:
    case STARPU_HYPERVISOR_TAG:
    case STARPU_NODE_SELECTION_POLICY:
    case STARPU_POSSIBLY_PARALLEL:
    case STARPU_SCHED_CTX:
    case STARPU_SEQUENTIAL_CONSISTENCY:
    case STARPU_TASK_COLOR:
    case STARPU_TASK_END_DEP:
    case STARPU_TASK_LINE:
    case STARPU_TASK_NO_SUBMITORDER:
    case STARPU_TASK_SYNCHRONOUS:
        FORWARD(va_arg(*list, int));
        return true;
    case STARPU_TAG:
    case STARPU_TAG_ONLY:
        FORWARD(va_arg(*list, starpu_tag_t));
        return true;
    case STARPU_FLOPS:
        FORWARD(va_arg(*list, double));
        return true;
    case STARPU_WORKER_ORDER: /* StarPU would insist on a worker, which is set later. */
        (*task)->workerorder = va_arg(*list, unsigned);
        return true;
    case STARPU_CALLBACK_WITH_ARG:
    case STARPU_CALLBACK_WITH_ARG_NFREE: {
        void *function = va_arg(*list, void *);
        FORWARD(function, va_arg(*list, void *));
        return true;
    }
    case STARPU_TASK_DEPS_ARRAY:
    case STARPU_TASK_END_DEPS_ARRAY:
    case STARPU_TASK_WORKERIDS: {
        const unsigned count = va_arg(*list, unsigned);
        FORWARD(count, va_arg(*list, void *));
        return true;
    }
    default:
        return false;
    }
}

void yoke_task_place(struct starpu_task *task, const struct yoke_placement *placement,
                     uint32_t where)
{
    task->where = (int32_t)where;
    task->priority = placement->priority;
    task->execute_on_a_specific_worker = placement->worker >= 0;
    task->workerid = placement->worker >= 0 ? (unsigned)placement->worker : 0;
}

void yoke_task_add_accesses(struct starpu_task *task, const struct yoke_request *request)
{
    int allocated = 0;
    for (int i = 0; i < request->count; i++)
        starpu_task_insert_data_process_arg(task->cl, task, &allocated, &task->nbuffers,
                                            (int)request->accesses[i].mode,
                                            request->accesses[i].handle);
}

/* A failed insert takes nothing, so the caller's callback arguments are not freed. */
void yoke_task_discard(struct starpu_task *task)
{
    task->callback_arg_free = task->epilogue_callback_arg_free = 0;
    task->prologue_callback_arg_free = task->prologue_callback_pop_arg_free = 0;
    task->profiling_info = nullptr;
    task->destroy = 0;
    starpu_task_destroy(task);
}

yoke_status yoke_task_submit(struct starpu_task *task)
{
    const int error = starpu_task_submit(task);
    if (!error)
        return YOKE_OK;
    yoke_task_discard(task);
    return yoke_fail(YOKE_NO_DEVICE, "StarPU refused a task: %s", strerror(-error));
}
