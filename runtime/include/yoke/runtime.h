/** @file
 * Starting and stopping Yoke, and what it found on the machine.
 */
#ifndef YOKE_RUNTIME_H
#define YOKE_RUNTIME_H

#include "status.h"

#include <starpu.h>
#include <stdbool.h>
#include <stddef.h>

YOKE_PUBLIC_BEGIN

/** For yoke_options::cpu_workers: start none. */
#define YOKE_NO_WORKERS (-1)

/** Settings for yoke_init(). A zero field takes its environment variable, or the default. */
struct yoke_options {
    /** Where kernels run: "cpu", "cuda", "opencl" or "auto" (YOKE_BACKEND).
     *
     * With "auto", Yoke's policies use the best backend present and StarPU's use them all.
     * "opencl" takes an OpenCL CPU device if there is no other. */
    const char *backend;
    /** A name from yoke_scheduler_at() (STARPU_SCHED). The default is "yoke". */
    const char *scheduler;
    /** Kernels in one CUDA Graph (YOKE_BATCH); 1 turns graphs off. The default is modelled. */
    int batch;
    /** Check each kernel as it runs, slowly (YOKE_CHECK=1). See docs/debugging.md. */
    bool check;
    /** Round each product and each sum apart (YOKE_FMA=0), so that devices agree. */
    bool no_fma;
    /** Run portable kernels in place of libraries and tuned code (YOKE_OVERRIDES=0). The two
     * settings above imply it. */
    bool no_overrides;

    /** How many CPU workers to start (STARPU_NCPU). The default is one on each free core. */
    int cpu_workers;
    /** The logical processors to bind workers to, in hwloc's numbering. Each device takes one,
     * and CPU workers take the rest. */
    const int *cores;
    int core_count;
    /** The devices to use, in their backend's numbering. This needs a named `backend`. */
    const int *devices;
    int device_count;
    /** The most memory that StarPU may take on each device, in MiB. */
    size_t device_memory_mib;

    /** Told, in one line, of one-off work that will take a while. */
    void (*on_progress)(const char *message);
};

/** Starts Yoke, and StarPU with it. @p options may be NULL.
 *
 * No device is reset, so the program's own device memory and streams stay valid.
 *
 * If StarPU is running already, Yoke joins it, and refuses the options that choose its
 * scheduler, workers or memory. To batch there, start StarPU with yoke_scheduler_policy().
 *
 * This call changes environment variables while it runs: no other thread may use them meanwhile.
 */
yoke_status yoke_init(const struct yoke_options *options);

/** Waits for all tasks, as starpu_task_wait_for_all() does, and then reports the first failure
 * that a kernel met since the last such report. After a failure, outputs are undefined. */
yoke_status yoke_wait(void);

/** Calls yoke_wait(), and stops what yoke_init() started. Unregister all data first. */
yoke_status yoke_shutdown(void);

/** Whether this is the simulation build, in which kernels take their time but compute nothing, and
 * no data is copied. See docs/simulation.md. Needs no yoke_init(). */
bool yoke_is_simulated(void);

/** A steady clock, in seconds: the simulated one, if the machine is. Needs no yoke_init(). */
double yoke_seconds(void);

/** A scheduling policy that STARPU_SCHED accepts. */
struct yoke_scheduler_info {
    const char *name;
    const char *description;
    bool batches;  /**< If not, it runs one task for each kernel. */
    bool is_yokes; /**< These come first, and the rest are StarPU's. */
};

/** Describes the @p index-th scheduler, or returns false past the last. Needs no yoke_init(). */
bool yoke_scheduler_at(int index, struct yoke_scheduler_info *info);

/** One of Yoke's policies, for starpu_conf::sched_policy, or NULL if none has that name. Also NULL,
 * with a reason in yoke_last_error(), if one is in use already or YOKE_GREEDY names no rule. */
struct starpu_sched_policy *yoke_scheduler_policy(const char *name);

/** The name of the scheduler in use, or NULL outside yoke_init() and yoke_shutdown(). */
const char *yoke_scheduler_name(void);

/** A backend, whether or not it was built. */
struct yoke_backend_info {
    const char *name;
    bool built;
    int devices;         /**< How many are in use. */
    const char *missing; /**< Why none is, and what to do about it; or NULL. */
};

/** Describes the @p index-th backend, or returns false past the last. Needs yoke_init(). */
bool yoke_backend_at(int index, struct yoke_backend_info *info);

/** The backend that Yoke's policies send kernels to, or NULL if Yoke is not running. */
const char *yoke_backend_name(void);

/** What batching costs on a device, measured once for each machine. Zero without graphs. */
struct yoke_batch_model {
    double node_seconds;   /**< To add one kernel to a graph. */
    double replay_seconds; /**< The pause between two replays. */
};

/** The batch size S that makes S·node_seconds + (launches/S)·replay_seconds least. */
double yoke_batch_model_best(struct yoke_batch_model model, double launches);

/** What a device offers to team kernels. */
struct yoke_team_limits {
    int units;           /**< Multiprocessors, compute units or cores. */
    int lanes;           /**< In one team. */
    size_t local_memory; /**< For one team's local arrays. On a CPU, a core's own cache. */
    bool can_meet;       /**< It runs YOKE_TOGETHER kernels. */
};

/** A device in use. All the CPU workers together are one device. */
struct yoke_device_info {
    const char *backend;
    const char *name;
    int id; /**< In its backend's numbering. */
    int workers;
    unsigned memory_node; /**< StarPU's. */
    size_t memory;        /**< The bytes that StarPU may use there. */
    bool accelerator;     /**< False for CPU cores, also where OpenCL drives them. */
    struct yoke_team_limits teams;
    struct yoke_batch_model batch_model;
};

/** Describes the @p index-th device, or returns false past the last. */
bool yoke_device_at(int index, struct yoke_device_info *info);

YOKE_PUBLIC_END
#endif
