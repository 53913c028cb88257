/* From StarPU's view of a buffer to a kernel's, and on to the device. */
#pragma once

#include "kernels/program.h"

/* Returns false, with only `interface` set, for a kind of data that kernels cannot index. */
bool yoke_binding_read(void *interface, struct yoke_binding *binding);

/* Checks that the data suits the kernel's `buffer`-th buffer. */
yoke_status yoke_binding_check(const struct yoke_layout *layout, int buffer,
                               const struct yoke_binding *binding);

/* From the first element to the last, in elements. */
size_t yoke_shape_span(struct yoke_shape shape);

/* Copies a buffer's elements to or from host memory with the same strides, and nothing between its
 * rows, which may be another task's. A simulated device has nothing to copy. */
void yoke_binding_copy(const struct yoke_device *device, const struct yoke_binding *binding,
                       char *host, bool to_device);

/* On a worker: runs the sequence on that worker's device. */
yoke_status yoke_run_here(const struct yoke_sequence *sequence);

/* Calls a wrapped codelet's function for this device. */
void yoke_call_wrapped(const struct yoke_device *device, const struct yoke_sequence *sequence,
                       uint32_t launch);

/* Gathers the shapes that a call's kernel asked for. */
void yoke_call_shapes(const struct yoke_sequence *sequence, const struct yoke_call *call,
                      struct yoke_shape *shapes);
