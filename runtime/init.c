#include "batching/group.h"
#include "calibration.h"
#include "kernels/kernel.h"
#include "kernels/program.h"
#include "machine.h"
#include "policies/registry.h"
#include "policies/workers.h"
#include "stats.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/workspace.h"

#include <errno.h>
#include <string.h>

enum { MAX_BATCH = 4096 };

/* Leaves `value` alone if the variable is unset. */
static yoke_status read_number(const char *name, int least, int most, int *value)
{
    const char *text = getenv_or(name, nullptr);
    if (!text)
        return YOKE_OK;
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < least || number > most)
        return yoke_fail(YOKE_INVALID, "%s is '%s', not a whole number from %d to %d", name, text,
                         least, most);
    *value = (int)number;
    return YOKE_OK;
}

static yoke_status read_environment(struct yoke_options *options)
{
    int check = 0, fma = 1, overrides = 1;
    YOKE_TRY(read_number("YOKE_CHECK", 0, 1, &check));
    YOKE_TRY(read_number("YOKE_FMA", 0, 1, &fma));
    YOKE_TRY(read_number("YOKE_OVERRIDES", 0, 1, &overrides));
    if (!options->batch)
        YOKE_TRY(read_number("YOKE_BATCH", 1, MAX_BATCH, &options->batch));
    if (options->batch < 0 || options->batch > MAX_BATCH)
        return yoke_fail(YOKE_INVALID, "the batch size must be from 1 to %d", MAX_BATCH);
    options->check |= check;
    if (options->check && YOKE_SIMULATED)
        return yoke_fail(YOKE_INVALID,
                         "YOKE_CHECK needs kernels to run, and this machine is simulated");
    options->no_fma |= !fma || options->check;
    options->no_overrides |= !overrides || options->no_fma;
    if (!options->backend)
        options->backend = getenv_or("YOKE_BACKEND", "auto");
    return YOKE_OK;
}

static yoke_status start_starpu(const struct yoke_backend *chosen,
                                struct yoke_saved_variable **environment)
{
    const char *scheduler = yoke_machine.options.scheduler;
    struct starpu_sched_policy *policy;
    const char *name = scheduler ? scheduler : getenv_or("STARPU_SCHED", "yoke");
    YOKE_TRY(yoke_scheduler_find(name, &policy));
    /* StarPU looks the variable up before the policy that it is given, and warns of ours. */
    AUTO_FREE char *plugin_policy = policy ? nullptr : strdup(name);
    YOKE_TRY(yoke_variable_set(environment, "STARPU_SCHED", nullptr));
    /* StarPU's hints come on healthy runs too, such as one for any slow transfer. */
    if (!getenv("STARPU_SILENT"))
        YOKE_TRY(yoke_variable_set(environment, "STARPU_SILENT", "1"));
    /* A worker has one stream, and independent tasks need several to overlap. SimGrid has one. */
    if (!YOKE_SIMULATED && policy == &yoke_greedy_policy && !getenv("STARPU_NWORKER_PER_CUDA"))
        YOKE_TRY(yoke_variable_set(environment, "STARPU_NWORKER_PER_CUDA", "4"));
    YOKE_TRY(yoke_machine_survey(chosen, environment));
    if (!YOKE_SIMULATED)
        YOKE_TRY(yoke_calibrate_if_needed(environment));

    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.sched_policy = policy;
    conf.sched_policy_name = plugin_policy;
    conf.catch_signals = starpu_getenv_number_default("STARPU_CATCH_SIGNALS", 0);
    starpu_malloc_set_align(128); /* Or each of a kernel's vector loads spans two cache lines. */
    const int error = starpu_init(&conf);
    if (error == -ENODEV)
        return yoke_fail(YOKE_NO_DEVICE, "StarPU has no worker to start; see STARPU_NCPU");
    return error ? yoke_fail(YOKE_SYSTEM_ERROR, "StarPU did not start: %s", strerror(-error))
                 : YOKE_OK;
}

static yoke_status join_starpu(void)
{
    const struct yoke_options *options = &yoke_machine.options;
    if (options->scheduler || options->cpu_workers || options->core_count ||
        options->device_count || options->device_memory_mib)
        return yoke_fail(YOKE_INVALID, "StarPU is running already, so its scheduler, workers and "
                                       "memory are chosen");
    /* StarPU counts its users, and this only adds one. */
    return starpu_init(nullptr) ? yoke_fail(YOKE_SYSTEM_ERROR, "could not join StarPU") : YOKE_OK;
}

static void stop(void)
{
    yoke_kernels_wait_and_sweep();
    yoke_workspaces_free();
    yoke_groups_stop();
    yoke_programs_unload_all();
    yoke_machine_close();
    yoke_workers_wake_all();
    starpu_shutdown();
}

static yoke_status start(void)
{
    YOKE_TRY(read_environment(&yoke_machine.options));
    const struct yoke_backend *chosen = nullptr;
    if (strcmp(yoke_machine.options.backend, "auto") != 0)
        YOKE_TRY(yoke_backend_find(yoke_machine.options.backend, &chosen));

    struct yoke_saved_variable *environment = nullptr;
    yoke_status status =
        starpu_is_initialized() ? join_starpu() : start_starpu(chosen, &environment);
    yoke_variables_restore(environment);
    YOKE_TRY(status);

    status = yoke_machine_open(chosen);
    if (status != YOKE_OK)
        stop();
    return status;
}

yoke_status yoke_init(const struct yoke_options *options)
{
    if (yoke_machine.running)
        return yoke_fail(YOKE_INVALID, "Yoke is running already");
    yoke_machine.options = options ? *options : (struct yoke_options){0};
    const yoke_status status = start();
    if (status != YOKE_OK) {
        yoke_machine_close();
        return status;
    }
    yoke_machine.batches = yoke_policy_batches(starpu_sched_get_sched_policy_in_ctx(0));
    yoke_stats_reset();
    yoke_groups_start();
    yoke_machine.running = true;
    return YOKE_OK;
}

yoke_status yoke_wait(void)
{
    YOKE_TRY(yoke_require_running());
    if (!yoke_may_wait())
        return yoke_fail(YOKE_INVALID, "a task or a callback cannot wait for all tasks");
    yoke_kernels_wait_and_sweep();
    return yoke_take_deferred_failure();
}

yoke_status yoke_shutdown(void)
{
    YOKE_TRY(yoke_require_running());
    if (!yoke_may_wait())
        return yoke_fail(YOKE_INVALID, "a task or a callback cannot stop Yoke");
    const yoke_status status = yoke_wait();
    if (strcmp(getenv_or("YOKE_STATS", "0"), "0") != 0)
        yoke_stats_print(stderr);
    stop();
    return status;
}
