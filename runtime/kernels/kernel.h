/* Kernels made at run time. */
#pragma once

#include "kernels/host_compiler.h"
#include "yoke/kernel.h"

struct yoke_made_kernel {
    struct yoke_kernel kernel;
    struct starpu_codelet *wrapped;  /* If it has no source. */
    struct yoke_library description; /* If it has: this holds its parameters. */
    struct yoke_made_kernel *next_condemned;
};

/* Waits for all tasks, and frees the kernels that were destroyed before. */
void yoke_kernels_wait_and_sweep(void);

/* The work that the kernel declares for the range and values in a frame, or zeros. */
struct yoke_cost yoke_launch_cost(const struct yoke_kernel *kernel, const void *frame);

/* The hand-written codelet behind a kernel, or NULL. */
static inline struct starpu_codelet *yoke_kernel_wrapped(const struct yoke_kernel *kernel)
{
    return kernel->source ? nullptr : ((const struct yoke_made_kernel *)kernel)->wrapped;
}
