#include "tasks/insert.h"

#include "batching/group.h"
#include "batching/recording.h"
#include "policies/workers.h"
#include "stats.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/options.h"
#include "tasks/single.h"
#include "tasks/throttle.h"
#include "yoke/task.h"

yoke_status yoke_choose_workers(struct yoke_arguments *arguments, uint32_t *where)
{
    struct yoke_request *request = &arguments->request;
    *where = arguments->kernel->where & request->placement.where;
    if (!*where)
        return yoke_fail(YOKE_NO_DEVICE, "no worker that was asked for can run it");
    size_t total = 0, largest = 0;
    for (int i = 0; i < request->count; i++) {
        struct yoke_access *access = &request->accesses[i];
        access->bytes = starpu_data_get_size(access->handle);
        largest = MAX(largest, access->bytes);
        bool counted = false;
        for (int j = 0; j < i; j++)
            counted |= request->accesses[j].handle == access->handle;
        total += counted ? 0 : access->bytes;
    }
    YOKE_TRY(yoke_machine_fit(total, largest, where));
    *where = yoke_choose_backends(*where);
    request->has_choice = request->placement.worker < 0 && yoke_machine_count(*where) > 1;
    return YOKE_OK;
}

yoke_status yoke_insert(struct yoke_arguments *arguments)
{
    enum yoke_fallback reason = YOKE_FALLBACK_BACKLOG;
    const bool groupable = yoke_groups_accept(arguments, &reason);
    if (groupable && yoke_group_join(arguments))
        return YOKE_OK;

    uint32_t where;
    const yoke_status status = yoke_choose_workers(arguments, &where);
    if (status != YOKE_OK)
        return yoke_fail(status, "kernel %s: %s", arguments->kernel->layout.name,
                         yoke_last_error());
    YOKE_TRY(yoke_programs_load(arguments->kernel, where));
    yoke_throttle();
    if (groupable && !yoke_groups_backlog().full) {
        yoke_workers_make_way();
        return yoke_group_open(arguments, where);
    }
    YOKE_COUNT(fallbacks[reason], 1);
    return yoke_single_submit(arguments, where);
}

yoke_status yoke_task_insert(struct yoke_kernel *kernel, ...)
{
    struct yoke_kernel_state *state;
    YOKE_TRY(yoke_kernel_get_state(kernel, &state));
    struct yoke_arguments arguments;
    yoke_arguments_begin(&arguments, state);

    va_list list;
    va_start(list, kernel);
    yoke_status status = yoke_arguments_read(&arguments, &list);
    va_end(list);
    if (status == YOKE_OK)
        status = yoke_current_recording ? yoke_recording_add(yoke_current_recording, &arguments)
                                        : yoke_insert(&arguments);
    if (arguments.task)
        yoke_task_discard(arguments.task);
    return status;
}
