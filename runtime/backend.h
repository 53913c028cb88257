/* What a backend gives the runtime. A new one is a folder in backends/ and a line in registry.c. */
#pragma once

#include "batching/sequence.h"
#include "kernels/compiler.h"
#include "kernels/override.h"
#include "support/environment.h"
#include "yoke/runtime.h"

#define YOKE_BACKEND_VERSION 1

/* StarPU gives its CPU, CUDA and OpenCL functions this one type. */
typedef void (*yoke_codelet_function)(void *interfaces[], void *argument);

struct yoke_device {
    const struct yoke_backend *backend;
    int index; /* In yoke_machine.devices. */
    int id;    /* StarPU's, within the backend. */
    int first_worker, workers;
    unsigned memory_node;
    size_t memory;

    /* Filled in by open(). */
    char name[256];
    bool accelerator;
    struct yoke_team_limits teams;
    size_t largest_buffer; /* If less than `memory`. */
    struct yoke_batch_model batch_model;
    struct yoke_compiler compiler;
    void *state;
};

/* What a backend finds before StarPU starts. */
struct yoke_survey {
    int devices;          /* As many as StarPU will see. */
    bool only_by_request; /* They are left idle unless this backend is named. */
    const char *missing;  /* Why there are none, or why they are left idle. */
};

struct yoke_backend {
    int version; /* YOKE_BACKEND_VERSION */
    const char *name;
    enum starpu_worker_archtype worker_type;
    /* The CUDA of STARPU_NCUDA and STARPU_LIMIT_CUDA_MEM. NULL for the host's cores. */
    const char *starpu_name;

    /* The texts before and after the user's. `flat_lanes` is the team that a flat kernel's
     * reductions run on. */
    const char *prelude, *entry;
    int flat_lanes;
    /* Rewrites, in place, what its compiler would read otherwise than C does. May be NULL. */
    void (*adapt)(char *text);
    const struct yoke_override *const *overrides; /* Up to a NULL. */

    /* NULL if the devices are always there. */
    yoke_status (*survey)(struct yoke_saved_variable **environment, struct yoke_survey *survey);
    yoke_status (*open)(struct yoke_device *device);
    void (*close)(struct yoke_device *device); /* Also after a failed open(). */

    /* Makes `function` a codelet's implementation on this backend, and reads one back. */
    void (*install)(struct starpu_codelet *codelet, yoke_codelet_function function);
    yoke_codelet_function (*installed)(const struct starpu_codelet *codelet);

    /* Turns what the device's compiler made into a program. Any thread may call these. NULL
     * if the device is simulated, and then it has no texts or compiler either. */
    yoke_status (*load)(struct yoke_device *device, const struct yoke_layout *layout,
                        struct yoke_blob binary, void **program);
    void (*unload)(void *program);

    /* On a worker: queues the launches in order, and waits for all that is queued. */
    yoke_status (*run)(struct yoke_device *device, const struct yoke_sequence *sequence);
    yoke_status (*drain)(struct yoke_device *device);

    /* mark() notes how far the program's own stream has been filled. follow(), on a worker, puts
     * later work after that point and frees the mark. NULL where there are no streams. */
    yoke_status (*mark)(struct yoke_device *device, void *stream, void **mark);
    yoke_status (*follow)(struct yoke_device *device, void *mark);
    /* On any thread: queues a sequence of one launch on the program's stream. Unless
     * `scratch_bytes` is 0, it first points *scratch at memory that lasts until that has run. May
     * be NULL. */
    yoke_status (*run_on_stream)(struct yoke_device *device, void *stream,
                                 const struct yoke_sequence *sequence, void **scratch,
                                 size_t scratch_bytes);

    /* Replaces those of StarPU's ways to copy a matrix that are slow for a tile. May be NULL. */
    void (*mend_matrix_copies)(struct starpu_data_copy_methods *methods);
};

/* Every backend, the best first, up to one with no name. `backend` is NULL if it was not built. */
extern const struct yoke_registration {
    const char *name;
    const struct yoke_backend *backend;
    const char *how_to_build;
} yoke_registry[];
