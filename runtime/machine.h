/* The devices in use, and the settings of this run. Constant between init and shutdown. */
#pragma once

#include "backend.h"

enum { YOKE_MAX_DEVICES = 64, YOKE_MAX_BACKENDS = 8 };

extern struct yoke_machine {
    bool running;
    bool batches;                /* The policy in use does. */
    struct yoke_options options; /* With the environment's settings filled in. */
    struct yoke_device devices[YOKE_MAX_DEVICES];
    int device_count;
    struct yoke_device *device_of_worker[STARPU_NMAXWORKERS];
    uint32_t allowed; /* The kinds of worker that may run kernels, as a StarPU `where`. */
    /* The first device of each backend that may, the best first. */
    const struct yoke_device *ranking[YOKE_MAX_BACKENDS];
    int ranked;
    struct yoke_survey surveys[YOKE_MAX_BACKENDS]; /* In the registry's order. */
} yoke_machine;

static inline uint32_t yoke_device_where(const struct yoke_device *device)
{
    return (uint32_t)STARPU_WORKER_TO_MASK(device->backend->worker_type);
}

yoke_status yoke_require_running(void);

/* The device with the index that is `wanted`, if kernels may run there; or for NULL the best. */
yoke_status yoke_machine_find_device(const int *wanted, const struct yoke_device **device);

/* The devices whose workers are of a kind in `where`. */
int yoke_machine_count(uint32_t where);

/* False inside a task or a callback. */
static inline bool yoke_may_wait(void)
{
    return starpu_worker_get_id() < 0 && !starpu_task_get_current();
}

/* The built backend of that name. */
yoke_status yoke_backend_find(const char *name, const struct yoke_backend **backend);

/* Makes `function` the codelet's implementation on each backend that was built. */
void yoke_install_everywhere(struct starpu_codelet *codelet, yoke_codelet_function function);

/* Before StarPU starts: finds each backend's devices, and sets which of them StarPU takes.
 * `chosen` is NULL for "auto". */
yoke_status yoke_machine_survey(const struct yoke_backend *chosen,
                                struct yoke_saved_variable **environment);

/* After it has started: opens a device for its workers. */
yoke_status yoke_machine_open(const struct yoke_backend *chosen);
void yoke_machine_close(void);

/* Narrows `where` to the backends on which a task with these buffers fits in memory. */
yoke_status yoke_machine_fit(size_t total_bytes, size_t largest_buffer, uint32_t *where);
