#include "simulated/timing.h"

#include "kernels/kernel.h"
#include "simulated/machines.h"
#include "tasks/redux.h"
#include "tasks/single.h"

#include <math.h>

/* Of the task that is starting. No other coroutine runs meanwhile. */
static double queued_seconds;

/* Its first buffer of floats or doubles decides. */
static bool works_in_doubles(const struct yoke_kernel *kernel)
{
    for (int i = 0; i < kernel->parameter_count; i++) {
        const struct yoke_parameter *parameter = &kernel->parameters[i];
        const bool is_buffer = parameter->kind == YOKE_PARAMETER_IN ||
                               parameter->kind == YOKE_PARAMETER_OUT ||
                               parameter->kind == YOKE_PARAMETER_INOUT;
        if (is_buffer &&
            (parameter->type_class == YOKE_TYPE_FLOAT || parameter->type_class == YOKE_TYPE_DOUBLE))
            return parameter->type_class == YOKE_TYPE_DOUBLE;
    }
    return false;
}

static double launch_seconds(const struct yoke_processor *processor, struct yoke_cost cost,
                             bool in_doubles)
{
    const double peak = in_doubles ? processor->double_flops : processor->float_flops;
    return processor->launch_seconds + fmax(cost.flops / peak, cost.bytes / processor->bytes);
}

yoke_status yoke_simulated_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    const struct yoke_processor *processor = yoke_processor_of(device->backend->worker_type);
    for (uint32_t i = 0; i < sequence->length; i++) {
        const struct yoke_kernel *kernel = yoke_sequence_call(sequence, i)->kernel->kernel;
        queued_seconds +=
            launch_seconds(processor, yoke_launch_cost(kernel, yoke_sequence_frame(sequence, i)),
                           works_in_doubles(kernel));
    }
    return YOKE_OK;
}

/* A task that shows no kernel has only its flops, which count as on doubles. */
static double seconds_of_one(struct starpu_task *task, yoke_codelet_function function,
                             const struct yoke_processor *processor)
{
    struct yoke_arguments launch;
    const bool has_kernel =
        (function == yoke_single_run && yoke_single_read(task, &launch) == YOKE_OK) ||
        (function == yoke_redux_merge && yoke_redux_read(task, &launch) == YOKE_OK);
    struct yoke_cost cost =
        has_kernel ? yoke_launch_cost(launch.kernel->kernel, launch.frame) : (struct yoke_cost){0};
    cost.flops = task->flops ? task->flops : cost.flops;
    return launch_seconds(processor, cost, !has_kernel || works_in_doubles(launch.kernel->kernel));
}

/* StarPU calls no function of a simulated task. It asks for the length as it starts one, so the
 * function is called here: a group or a replay then shows its launches. StarPU's policies ask
 * earlier too, and they only ever meet tasks of one launch. */
static double microseconds_of(struct starpu_task *task, struct starpu_perfmodel_arch *architecture,
                              unsigned implementation)
{
    (void)implementation;
    const enum starpu_worker_archtype type = architecture->devices[0].type;
    const yoke_codelet_function function =
        type == STARPU_CUDA_WORKER ? task->cl->cuda_funcs[0] : task->cl->cpu_funcs[0];
    queued_seconds = 0;
    if (task == starpu_task_get_current())
        function(task->dyn_interfaces ? task->dyn_interfaces : task->interfaces, task->cl_arg);
    const bool is_sequence = queued_seconds > 0 && function != yoke_single_run;
    return 1e6 *
           (is_sequence ? queued_seconds : seconds_of_one(task, function, yoke_processor_of(type)));
}

struct starpu_perfmodel yoke_simulated_model = {
    .type = STARPU_PER_ARCH, .arch_cost_function = microseconds_of, .symbol = "yoke_simulated"};
