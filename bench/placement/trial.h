/* One simulated run. Each has a process of its own, so every policy starts cold. */
#pragma once

#include <stddef.h>

enum { MAX_GPUS = 8 };

/* How fast each GPU exchanges data with the host while all the others do too, in bytes a second. */
struct links {
    double up[MAX_GPUS], down[MAX_GPUS];
};

enum tactic {
    BY_SCHEDULER,
    BY_HAND,           /* On all the GPUs, with Yoke's batching. */
    BY_HAND_UNBATCHED, /* One task for each kernel. */
    BY_HAND_ON_HALF,
};

struct trial;

struct subject {
    const char *name;
    int size;
    void (*run)(struct trial *trial); /* Yoke is running. */
    enum tactic last_tactic;          /* `hand-placed` is the best of those up to this one. */
};

struct trial {
    struct subject subject;
    int gpus; /* 0 for all that the machine has. */
    const char *scheduler;
    const char *rule; /* For YOKE_GREEDY, or NULL. */
    enum tactic tactic;
    const struct links *links; /* For a tactic. */
    bool clocks_kernels;       /* Only to find `kernel_seconds`. */

    struct finding {
        double seconds, kernel_seconds;
        double input_bytes, result_bytes;
        double late_share; /* Of the kernels' time: what must follow the last input's arrival. */
        int gpus;
        char device[64];
        struct links links;
    } found;
};

/* Runs them side by side. The caller must never have started Yoke. */
void run_trials(struct trial *trials, int count);

/* The subjects' runs. */
void run_workload(struct trial *trial);
void run_cholesky(struct trial *trial);
void run_stencil(struct trial *trial);
void probe_links(struct trial *trial);
