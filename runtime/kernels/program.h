/* What the runtime keeps for a kernel from its first use until shutdown. */
#pragma once

#include "kernels/layout.h"
#include "machine.h"

#include <stdatomic.h>
#include <sys/queue.h>

struct yoke_kernel_state {
    struct yoke_kernel *kernel;
    uint64_t id; /* Never reused, unlike an address. */
    struct yoke_layout layout;
    uint32_t where;                 /* The kinds of worker that can and may run it. */
    struct starpu_codelet *wrapped; /* A hand-written codelet, or NULL. */
    struct starpu_codelet codelet;  /* For one launch as a task of its own. */
    struct starpu_codelet merger;   /* For it as the method of a STARPU_REDUX. */
    atomic_uint loaded;             /* The kinds of worker that have their programs. */
    atomic_bool escapes_capture;    /* Its loops are launched directly. */
    const struct yoke_override *overrides[YOKE_MAX_DEVICES];
    void *programs[YOKE_MAX_DEVICES]; /* Each is its backend's, or its override's. */
    uint64_t devices_loaded;          /* A bit each. */
    bool has_host_function;           /* On some device. A graph cannot give it new values. */
    bool uses_scratch;                /* Memory of the worker's, or of a library's. */
    LIST_ENTRY(yoke_kernel_state) link;
};

/* Whether a host function queues its work on this device. */
static inline bool yoke_kernel_is_called(const struct yoke_kernel_state *state,
                                         const struct yoke_device *device)
{
    return state->wrapped || state->overrides[device->index];
}

/* Makes the state if need be. */
yoke_status yoke_kernel_get_state(struct yoke_kernel *kernel, struct yoke_kernel_state **state);

/* Compiles and loads the kernel on each device of these kinds of worker. */
yoke_status yoke_programs_load(struct yoke_kernel_state *state, uint32_t where);
/* The same, from the kernel, for the devices of this one's kind. */
yoke_status yoke_kernel_load(struct yoke_kernel *kernel, const struct yoke_device *device);

void yoke_programs_unload(struct yoke_kernel *kernel);
void yoke_programs_unload_all(void);

/* Narrows `where` to what the scheduler in use would give a kernel. */
uint32_t yoke_choose_backends(uint32_t where);
