/* The GPUs and cores of a simulated machine, under the names of the backends that they stand for.
 */

#include "simulated/machines.h"
#include "simulated/pulse.h"
#include "simulated/timing.h"
#include "support/error.h"
#include "support/util.h"

#include <stdio.h>
#include <string.h>

static bool has_started;

static yoke_status require_machine(void)
{
    return yoke_simulated_machine
               ? YOKE_OK
               : yoke_fail(YOKE_INVALID, "to be simulated, a program must include yoke.h where it "
                                         "defines main(), and link to Yoke before StarPU");
}

static yoke_status survey(struct yoke_saved_variable **environment, struct yoke_survey *found)
{
    const struct yoke_simulated_machine *machine = yoke_simulated_machine;
    YOKE_TRY(require_machine());
    if (has_started)
        return yoke_fail(YOKE_INVALID, "a simulated StarPU starts only once in a process");
    const char *wanted = getenv_or("STARPU_NCUDA", "0");
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a span ends within its string
    if (wanted[strspn(wanted, "0123456789")] || strtod(wanted, nullptr) > machine->gpu_count)
        return yoke_fail(YOKE_INVALID, "%s can have from 0 to %d GPUs, not '%s'", machine->name,
                         machine->gpu_count, wanted);
    found->devices = machine->gpu_count;
    /* sirocco's files list its GPUs under OpenCL too. */
    return yoke_variable_set(environment, "STARPU_NOPENCL", "0");
}

static yoke_status open_device(struct yoke_device *device)
{
    YOKE_TRY(require_machine());
    const struct yoke_processor *processor = yoke_processor_of(device->backend->worker_type);
    snprintf(device->name, sizeof device->name, "%s (simulated)", processor->name);
    device->accelerator = device->backend->worker_type == STARPU_CUDA_WORKER;
    device->teams = processor->teams;
    if (!device->accelerator)
        device->memory = (size_t)yoke_simulated_machine->host_gib << 30;
    has_started = true;
    yoke_pulse_start();
    return YOKE_OK;
}

static void close_device(struct yoke_device *device)
{
    (void)device;
    yoke_pulse_stop();
}

static yoke_status drain(struct yoke_device *device)
{
    (void)device;
    return YOKE_OK;
}

static void install_on_gpus(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    codelet->cuda_funcs[0] = function;
    codelet->cuda_flags[0] = STARPU_CUDA_ASYNC;
    codelet->model = &yoke_simulated_model;
}

static void install_on_cores(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    codelet->cpu_funcs[0] = function;
    codelet->model = &yoke_simulated_model;
}

/* Takes the place of a wrapped codelet's function, which expects real memory. */
static void stand_in(void *interfaces[], void *argument)
{
    (void)interfaces, (void)argument;
}

static yoke_codelet_function installed_on_gpus(const struct starpu_codelet *codelet)
{
    return codelet->cuda_funcs[0] ? stand_in : nullptr;
}

static yoke_codelet_function installed_on_cores(const struct starpu_codelet *codelet)
{
    return codelet->cpu_funcs[0] ? stand_in : nullptr;
}

static const struct yoke_override *const no_overrides[] = {nullptr};

const struct yoke_backend yoke_cuda_backend = {
    .version = YOKE_BACKEND_VERSION,
    .name = "cuda",
    .worker_type = STARPU_CUDA_WORKER,
    .starpu_name = "CUDA",
    .overrides = no_overrides,
    .survey = survey,
    .open = open_device,
    .close = close_device,
    .install = install_on_gpus,
    .installed = installed_on_gpus,
    .run = yoke_simulated_run,
    .drain = drain,
};

const struct yoke_backend yoke_cpu_backend = {
    .version = YOKE_BACKEND_VERSION,
    .name = "cpu",
    .worker_type = STARPU_CPU_WORKER,
    .overrides = no_overrides,
    .open = open_device,
    .close = close_device,
    .install = install_on_cores,
    .installed = installed_on_cores,
    .run = yoke_simulated_run,
    .drain = drain,
};
