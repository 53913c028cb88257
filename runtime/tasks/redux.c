#include "tasks/redux.h"

#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"
#include "tasks/single.h"
#include "yoke/task.h"

#include <pthread.h>

/* StarPU calls this outside any task and with no argument, so it cannot be a kernel too. */
static void clear(void *interfaces[], void *unused)
{
    (void)unused;
    struct yoke_binding binding;
    yoke_binding_read(interfaces[0], &binding);
    AUTO_FREE char *zeros = calloc(yoke_shape_span(binding.shape) + 1, binding.element_size);
    if (zeros)
        yoke_binding_copy(yoke_machine.device_of_worker[starpu_worker_get_id()], &binding, zeros,
                          true);
    else
        yoke_defer_failure(yoke_fail_no_memory());
}

static struct starpu_codelet clearer = {.name = "yoke_clear", .nbuffers = 1, .modes = {STARPU_W}};

static void install_clearer(void)
{
    yoke_install_everywhere(&clearer, clear);
}

yoke_status yoke_redux_read(struct starpu_task *task, struct yoke_arguments *arguments)
{
    struct yoke_binding total;
    yoke_binding_read(starpu_data_get_interface_on_node(task->handles[0], STARPU_MAIN_RAM), &total);
    const struct yoke_range range = {.end = {total.shape.nx, total.shape.ny, total.shape.nz}};
    yoke_arguments_begin(arguments,
                         (void *)((char *)task->cl - offsetof(struct yoke_kernel_state, merger)));
    arguments->request.count = 2;
    return yoke_arguments_add_value(arguments, &range, sizeof range);
}

void yoke_redux_merge(void *interfaces[], void *unused)
{
    (void)unused;
    struct yoke_arguments arguments;
    const yoke_status status = yoke_redux_read(starpu_task_get_current(), &arguments);
    yoke_defer_failure(status ? status : yoke_single_launch(&arguments, interfaces));
}

yoke_status yoke_data_set_reduction(starpu_data_handle_t handle, struct yoke_kernel *merge)
{
    struct yoke_kernel_state *state;
    YOKE_TRY(yoke_kernel_get_state(merge, &state));
    const struct yoke_layout *layout = &state->layout;
    if (state->wrapped || layout->team || layout->value_count || layout->buffer_count != 2 ||
        layout->buffers[0].parameter->kind != YOKE_PARAMETER_INOUT ||
        layout->buffers[1].parameter->kind != YOKE_PARAMETER_IN)
        return yoke_fail(YOKE_INVALID,
                         "kernel %s: to merge, a flat kernel takes a YOKE_INOUT, a "
                         "YOKE_IN and no values",
                         layout->name);
    struct yoke_binding view;
    yoke_binding_read(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM), &view);
    for (int i = 0; i < 2; i++)
        YOKE_TRY(yoke_binding_check(layout, i, &view));
    YOKE_TRY(yoke_programs_load(state, state->where));

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_clearer);
    starpu_data_set_reduction_methods(handle, &state->merger, &clearer);
    return YOKE_OK;
}
