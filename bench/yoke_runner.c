/* Yoke, and StarPU's own policies on the same kernels. Each run starts the runtime afresh, so
 * that building graphs and tuning count every time. */

#include "bench.h"

#include <stdlib.h>
#include <string.h>

struct yoke_stats latest_stats;

unsigned device_node(void)
{
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device); i++)
        if (strcmp(device.backend, settings.backend) == 0)
            break;
    return device.memory_node;
}

starpu_data_handle_t place_on_device(void *data, size_t count, size_t element_size)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)data, (uint32_t)count,
                                element_size);
    starpu_data_acquire_on_node(handle, (int)device_node(), STARPU_R);
    starpu_data_release_on_node(handle, (int)device_node());
    return handle;
}

static double time_loop(const struct workload *workload, void *const *handles, int steps)
{
    const double began = yoke_seconds();
    for (int step = 0; step < steps; step++)
        workload->yoke(workload, handles, step, nullptr);
    must(yoke_wait());
    return yoke_seconds() - began;
}

/* Planning counts. Compiling does not, nor making the second buffers, which the peers are given. */
static double time_stencil(const struct workload *workload, void *const *handles, int steps)
{
    struct yoke_stencil *stencil;
    double began = yoke_seconds();
    must(workload->create(workload, handles, &stencil));
    const double planning = yoke_seconds() - began;
    must(yoke_stencil_prepare(stencil));
    began = yoke_seconds();
    must(yoke_stencil_advance(stencil, steps));
    must(yoke_wait());
    const double seconds = yoke_seconds() - began;
    latest_tiling = yoke_stencil_tiling(stencil, 0);
    yoke_stencil_destroy(stencil);
    return planning + seconds;
}

static double take_steps(const struct workload *workload, int steps, void *result)
{
    const int count = field_count(workload);
    void *copies[MAX_FIELDS] = {0}, *handles[MAX_FIELDS] = {0};
    for (int i = 0; i < count; i++) {
        const struct field *field = &workload->fields[i];
        copies[i] = field_copy(field);
        handles[i] = place_on_device(copies[i], field->count, field_bytes(field) / field->count);
    }

    const double seconds = (workload->create ? time_stencil : time_loop)(workload, handles, steps);
    latest_stats = yoke_stats_read();
    for (int i = 0; i < count; i++) {
        if (i == workload->result) {
            starpu_data_unregister(handles[i]);
            memcpy(result, copies[i], field_bytes(&workload->fields[i]));
        } else {
            starpu_data_unregister_no_coherency(handles[i]);
        }
        free(copies[i]);
    }
    return seconds;
}

void start_yoke(struct yoke_options options)
{
    options.backend = settings.backend;
    if (strcmp(settings.backend, "cpu") != 0) {
        static const int first_device = 0;
        options.devices = &first_device;
        options.device_count = 1;
    }
    must(yoke_init(&options));
}

static double run(const struct workload *workload, struct yoke_options options, void *result)
{
    options.backend = workload->split_backend;
    if (options.backend)
        must(yoke_init(&options));
    else
        start_yoke(options);
    for (int i = 0; i < MAX_KERNELS && workload->kernels[i]; i++)
        must(yoke_kernel_prepare(workload->kernels[i]));

    /* PoCL finishes compiling at a kernel's first launch, which the peer's program is past. */
    if (strcmp(settings.backend, "opencl") == 0 && !workload->create)
        take_steps(workload, 1, result);
    const double seconds = take_steps(workload, workload->steps, result);
    must(yoke_shutdown());
    return seconds;
}

static double run_yoke(const struct workload *workload, int batch, void *result)
{
    return run(workload, (struct yoke_options){.scheduler = "graph-batch", .batch = batch}, result);
}

static double run_constant_loop(const struct workload *workload, int batch, void *result)
{
    struct workload constant = *workload;
    constant.gain_varies = false;
    return run_yoke(&constant, batch, result);
}

static double run_without_cpu_workers(const struct workload *workload, int batch, void *result)
{
    return run(workload,
               (struct yoke_options){
                   .scheduler = "graph-batch", .batch = batch, .cpu_workers = YOKE_NO_WORKERS},
               result);
}

/* A chain keeps one worker busy, and StarPU's idle ones only slow it, so none is started. */
static double run_starpu(const struct workload *workload, int policy, void *result)
{
    static const char *const policies[] = {nullptr, "lws", "eager", "dmda"};
    const int cpu_workers = strcmp(settings.backend, "cpu") == 0 ? 1 : YOKE_NO_WORKERS;
    return run(workload,
               (struct yoke_options){.scheduler = policies[policy], .cpu_workers = cpu_workers},
               result);
}

const struct contender yoke_contender = {"yoke", run_yoke, "batch", {0}};
const struct contender constant_loop_peer = {"constant-loop", run_constant_loop, nullptr, {0}};
const struct contender device_only_peer = {"no-cpu-workers", run_without_cpu_workers, nullptr, {0}};
const struct contender starpu_peer = {"starpu", run_starpu, "of lws, eager and dmda:", {1, 2, 3}};
