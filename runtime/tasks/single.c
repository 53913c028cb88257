#include "tasks/single.h"

#include "kernels/kernel.h"
#include "stats.h"
#include "support/error.h"
#include "tasks/binding.h"
#include "tasks/options.h"

/* Values go as starpu_task_insert() would pack them, so that one function runs both. */
static yoke_status pack_values(const struct yoke_arguments *arguments, struct starpu_task *task)
{
    task->cl_arg_free = 1;
    if (arguments->kernel->wrapped) {
        task->cl_arg_size = arguments->frame_size;
        if (!(task->cl_arg = malloc(task->cl_arg_size)))
            return yoke_fail_no_memory();
        memcpy(task->cl_arg, arguments->frame, task->cl_arg_size);
        return YOKE_OK;
    }
    const struct yoke_layout *layout = &arguments->kernel->layout;
    struct starpu_codelet_pack_arg_data packer;
    starpu_codelet_pack_arg_init(&packer);
    starpu_codelet_pack_arg(&packer, arguments->frame, sizeof(struct yoke_range));
    for (int i = 0; i < layout->value_count; i++)
        starpu_codelet_pack_arg(&packer, arguments->frame + layout->values[i].offset,
                                (size_t)layout->values[i].parameter->size);
    starpu_codelet_pack_arg_fini(&packer, &task->cl_arg, &task->cl_arg_size);
    return YOKE_OK;
}

yoke_status yoke_single_submit(struct yoke_arguments *arguments, uint32_t where)
{
    struct yoke_kernel_state *kernel = arguments->kernel;
    if (!arguments->task)
        arguments->task = starpu_task_create();
    struct starpu_task *task = arguments->task;
    YOKE_TRY(pack_values(arguments, task));

    task->cl = &kernel->codelet;
    yoke_task_place(task, &arguments->request.placement, where);
    if (!task->flops)
        task->flops = yoke_launch_cost(kernel->kernel, arguments->frame).flops;
    yoke_task_add_accesses(task, &arguments->request);
    arguments->task = nullptr;
    return yoke_task_submit(task);
}

/* The task may have come from StarPU's own calls, so nothing about it is taken on trust. */
yoke_status yoke_single_read(struct starpu_task *task, struct yoke_arguments *arguments)
{
    yoke_arguments_begin(arguments,
                         (void *)((char *)task->cl - offsetof(struct yoke_kernel_state, codelet)));
    for (int i = 0; i < task->nbuffers; i++)
        YOKE_TRY(yoke_arguments_add_buffer(arguments, STARPU_TASK_GET_HANDLE(task, i),
                                           STARPU_TASK_GET_MODE(task, i)));
    if (task->cl_arg) {
        struct starpu_codelet_pack_arg_data unpacker;
        starpu_codelet_unpack_arg_init(&unpacker, task->cl_arg, task->cl_arg_size);
        for (int left = *(int *)task->cl_arg; left > 0; left--) {
            void *value;
            size_t size;
            starpu_codelet_pick_arg(&unpacker, &value, &size);
            YOKE_TRY(yoke_arguments_add_value(arguments, value, size));
        }
    }
    return yoke_arguments_end(arguments);
}

yoke_status yoke_single_launch(struct yoke_arguments *arguments, void *interfaces[])
{
    struct yoke_binding bindings[YOKE_MAX_BUFFERS];
    struct yoke_call call = {.kernel = arguments->kernel, .frame_size = arguments->frame_size};
    for (int i = 0; i < arguments->request.count; i++) {
        yoke_binding_read(interfaces[i], &bindings[i]);
        call.slots[i] = (uint8_t)i;
    }
    YOKE_COUNT(tasks, 1);
    const struct yoke_sequence sequence = yoke_sequence_of_one(&call, bindings, arguments->frame);
    return yoke_run_here(&sequence);
}

void yoke_single_run(void *interfaces[], void *packed_values)
{
    (void)packed_values;
    struct yoke_arguments arguments;
    const yoke_status status = yoke_single_read(starpu_task_get_current(), &arguments);
    yoke_defer_failure(status ? status : yoke_single_launch(&arguments, interfaces));
}
