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
    must(yoke_init(&(struct yoke_options){
        .backend = settings.backend, .scheduler = trial->scheduler, .cpu_workers = YOKE_NO_WORKERS}));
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

/* Gives the trial that failed, or NULL. */
static const struct trial *wait_for_one(const struct trial *trials, const pid_t *children)
{
    int status, index = 0;
    const pid_t child = wait(&status);
    if (child < 0)
        die(3, "lost a simulation: %s", strerror(errno));
    while (children[index] != child)
        index++;
    return status ? &trials[index] : NULL;
}

void run_trials(struct trial *trials, int count)
{
    const size_t bytes = (size_t)count * sizeof *trials;
    struct trial *shared =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        die(3, "out of memory");
    memcpy(shared, trials, bytes);
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    fflush(NULL);

    pid_t children[count];
    const struct trial *failed = NULL;
    for (int started = 0, ended = 0; ended < started || (started < count && !failed);) {
        if (started == count || failed || started - ended == cores) {
            const struct trial *outcome = wait_for_one(shared, children);
            failed = failed ? failed : outcome;
            ended++;
        } else if ((children[started++] = fork()) == 0) {
            run_here(&shared[started - 1]);
            _exit(0);
        } else if (children[started - 1] < 0) {
            die(3, "could not start a simulation: %s", strerror(errno));
        }
    }
    if (failed)
        die(3, "%s on %d GPUs failed under %s%s", failed->subject.name, failed->gpus,
            failed->rule ? failed->rule : failed->scheduler, failed->tactic ? ", placed by hand" : "");
    memcpy(trials, shared, bytes);
    munmap(shared, bytes);
}
