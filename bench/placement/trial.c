#include "placement/trial.h"

#include "bench.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_up(const struct trial *trial)
{
    char gpus[16];
    snprintf(gpus, sizeof gpus, "%d", trial->gpus);
    if (trial->gpus)
        setenv("STARPU_NCUDA", gpus, true);
    if (trial->rule)
        setenv("YOKE_GREEDY", trial->rule, true);
    else
        unsetenv("YOKE_GREEDY");
    /* A worker's time is then its kernels' and no more. */
    if (trial->clocks_kernels) {
        setenv("STARPU_PROFILING", "1", true);
        setenv("STARPU_CUDA_PIPELINE", "0", true);
        setenv("STARPU_SIMGRID_CUDA_QUEUE_COST", "0", true);
    }
}

static void run_here(struct trial *trial)
{
    set_up(trial);
    must(yoke_init(&(struct yoke_options){.backend = settings.backend,
                                          .scheduler = trial->scheduler,
                                          .cpu_workers = YOKE_NO_WORKERS}));
    struct yoke_device_info device;
    yoke_device_at(0, &device);
    snprintf(trial->found.device, sizeof trial->found.device, "%s", device.name);
    trial->found.gpus = (int)starpu_worker_get_count();
    trial->subject.run(trial);
    if (trial->clocks_kernels) {
        struct starpu_profiling_worker_info worker;
        starpu_profiling_worker_get_info(0, &worker);
        trial->found.kernel_seconds = 1e-6 * starpu_timing_timespec_to_us(&worker.executing_time);
    }
}

struct failure {
    const struct trial *trial; /* NULL if there is none. */
    int exit_status;
};

static struct failure wait_for_one(const struct trial *trials, const pid_t *children, int count)
{
    int status, index = 0;
    const pid_t child = wait(&status);
    if (child < 0)
        die(3, "lost a simulation: %s", strerror(errno));
    while (index + 1 < count && children[index] != child)
        index++;
    return (struct failure){status ? &trials[index] : nullptr,
                            WIFEXITED(status) ? WEXITSTATUS(status) : 3};
}

static void give_up(struct failure failure)
{
    const struct trial *trial = failure.trial;
    die(failure.exit_status, "%s on %d GPUs failed under %s%s", trial->subject.name,
        trial->found.gpus, trial->rule ? trial->rule : trial->scheduler,
        trial->tactic ? ", placed by hand" : "");
}

void run_trials(struct trial *trials, int count)
{
    const size_t bytes = (size_t)count * sizeof *trials;
    struct trial *shared =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        die(3, "out of memory");
    memcpy(shared, trials, bytes);
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    fflush(nullptr);

    pid_t children[count];
    struct failure failed = {0};
    for (int started = 0, ended = 0; ended < started || (started < count && !failed.trial);) {
        if (started == count || failed.trial || started - ended == cores) {
            const struct failure outcome = wait_for_one(shared, children, started);
            failed = failed.trial ? failed : outcome;
            ended++;
        } else if ((children[started++] = fork()) == 0) {
            run_here(&shared[started - 1]);
            _exit(0);
        } else if (children[started - 1] < 0) {
            die(3, "could not start a simulation: %s", strerror(errno));
        }
    }
    if (failed.trial)
        give_up(failed);
    memcpy(trials, shared, bytes);
    munmap(shared, bytes);
}
