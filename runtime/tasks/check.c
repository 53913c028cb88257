#include "tasks/check.h"

#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"
#include "tasks/verdict.h"

enum { GUARD_BYTES = 64 << 10, ALIGNMENT = 256 };

struct trial {
    const struct yoke_sequence *sequence;
    const struct yoke_layout *layout;
    struct yoke_specimen specimens[YOKE_MAX_BUFFERS];
};

/* Each image starts as poison, with the buffer's elements in the middle if it has any yet. */
static yoke_status prepare(const struct yoke_device *device, const struct yoke_binding *binding,
                           unsigned mode, struct yoke_specimen *specimen)
{
    const size_t size = binding->element_size;
    const size_t row = binding->shape.ny > 1 ? (size_t)binding->shape.ldy * size : 0;
    specimen->shape = binding->shape;
    specimen->mode = mode;
    specimen->guard = roundup(MAX(GUARD_BYTES, 2 * row), size * ALIGNMENT);
    specimen->bytes = 2 * specimen->guard + yoke_shape_span(binding->shape) * size;
    for (int run = 0; run < YOKE_RUN_COUNT; run++) {
        if (!(specimen->before[run] = malloc(2 * specimen->bytes)))
            return yoke_fail_no_memory();
        specimen->after[run] = specimen->before[run] + specimen->bytes;
        memset(specimen->before[run], yoke_poison_of(run, mode & STARPU_R), specimen->bytes);
        if (mode & (STARPU_R | STARPU_REDUX))
            yoke_binding_copy(device, binding, specimen->before[run] + specimen->guard, false);
    }
    return YOKE_OK;
}

static yoke_status run_on_copies(const struct trial *trial, struct yoke_device *device, int run)
{
    const unsigned node = device->memory_node;
    struct yoke_binding copies[YOKE_MAX_BUFFERS];
    int count = 0;
    for (; count < trial->layout->buffer_count; count++) {
        const struct yoke_specimen *specimen = &trial->specimens[count];
        struct yoke_binding *copy = &copies[count];
        *copy = trial->sequence->bindings[count];
        if (!(copy->memory = starpu_malloc_on_node_flags(node, specimen->bytes, 0)))
            break;
        copy->offset = specimen->guard;
        copy->pointer = (char *)copy->memory + copy->offset;
        starpu_interface_copy((uintptr_t)specimen->before[run], 0, STARPU_MAIN_RAM, copy->memory, 0,
                              node, specimen->bytes, nullptr);
    }

    struct yoke_sequence sequence = *trial->sequence;
    sequence.bindings = copies;
    yoke_status status = count < trial->layout->buffer_count
                             ? yoke_fail(YOKE_NO_MEMORY, "YOKE_CHECK has no memory for its copies")
                             : device->backend->run(device, &sequence);
    if (status == YOKE_OK)
        status = device->backend->drain(device);
    while (count--) {
        const struct yoke_specimen *specimen = &trial->specimens[count];
        if (status == YOKE_OK)
            starpu_interface_copy(copies[count].memory, 0, node, (uintptr_t)specimen->after[run], 0,
                                  STARPU_MAIN_RAM, specimen->bytes, nullptr);
        starpu_free_on_node_flags(node, copies[count].memory, specimen->bytes, 0);
    }
    return status;
}

static yoke_status run_on_cpu(const struct trial *trial)
{
    for (int i = 0; i < yoke_machine.device_count; i++) {
        struct yoke_device *cpu = &yoke_machine.devices[i];
        if (cpu->backend->worker_type == STARPU_CPU_WORKER) {
            YOKE_TRY(yoke_programs_load(trial->sequence->calls->kernel, STARPU_CPU));
            return run_on_copies(trial, cpu, YOKE_RUN_ON_CPU);
        }
    }
    return yoke_fail(YOKE_NO_DEVICE, "YOKE_CHECK compares with the CPU, so it needs a CPU worker: "
                                     "set STARPU_NCPU=1");
}

static yoke_status examine(struct trial *trial, struct yoke_device *device)
{
    const struct yoke_sequence *sequence = trial->sequence;
    const int count = trial->layout->buffer_count;
    struct starpu_task *task = starpu_task_get_current();
    YOKE_TRY(device->backend->drain(device));
    for (int i = 0; i < count; i++) {
        trial->specimens[i].parameter = trial->layout->buffers[i].parameter;
        YOKE_TRY(prepare(device, &sequence->bindings[i], STARPU_TASK_GET_MODE(task, i),
                         &trial->specimens[i]));
    }
    YOKE_TRY(run_on_copies(trial, device, YOKE_RUN_FIRST));
    YOKE_TRY(run_on_copies(trial, device, YOKE_RUN_SECOND));
    for (int i = 0; i < count; i++)
        if (trial->specimens[i].parameter->kind != YOKE_PARAMETER_IN)
            yoke_binding_copy(device, &sequence->bindings[i],
                              trial->specimens[i].after[YOKE_RUN_FIRST] + trial->specimens[i].guard,
                              true);
    YOKE_TRY(yoke_judge_writes(trial->specimens, count));

    /* The order of atomics is free, and with it the result. */
    if (strstr(sequence->calls->kernel->kernel->source, "yoke_atomic_"))
        return YOKE_OK;
    unsigned extents[3];
    const uint64_t points = yoke_frame_extents(sequence->frames, extents);
    YOKE_TRY(yoke_judge_values(trial->specimens, count, YOKE_RUN_SECOND, points));
    if (device->backend->worker_type == STARPU_CPU_WORKER || trial->layout->together)
        return YOKE_OK;
    YOKE_TRY(run_on_cpu(trial));
    return yoke_judge_values(trial->specimens, count, YOKE_RUN_ON_CPU, points);
}

yoke_status yoke_check_run(struct yoke_device *device, const struct yoke_sequence *sequence)
{
    struct trial trial = {.sequence = sequence, .layout = &sequence->calls->kernel->layout};
    const yoke_status status = examine(&trial, device);
    for (int i = 0; i < trial.layout->buffer_count; i++)
        for (int run = 0; run < YOKE_RUN_COUNT; run++)
            free(trial.specimens[i].before[run]);
    return status ? yoke_fail(status, "kernel %s on %s: %s", trial.layout->name,
                              device->backend->name, yoke_last_error())
                  : YOKE_OK;
}
