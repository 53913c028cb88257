/* Loops over the kernels of integers.kernel.h, and StarPU's own tasks to mix with them. */
#pragma once

#include "support/fixture.h"

enum { N = 256 };

starpu_data_handle_t new_integers(void);
unsigned first_of(starpu_data_handle_t vector);

void add_times(starpu_data_handle_t x, int times);
/* Each round takes `a` to `b` and back, and so adds 2 to `a`. */
void bounce(starpu_data_handle_t a, starpu_data_handle_t b, int rounds);

/* The kernel `absorb`, as a CPU codelet. */
extern struct starpu_codelet plain_absorb;

/* Keeps the tasks on a handle from starting, so that groups form in the same way in every run. */
void hold(starpu_data_handle_t handle);

/* A loop of `mirror` and a wrapped codelet that copies its result back. Returns what it counts. */
unsigned loop_with_copy(struct starpu_codelet *copy, int rounds);
