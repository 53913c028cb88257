/** @file
 * Running kernels on device memory that the program owns, in order with its own stream.
 *
 * On CUDA `memory` is a device pointer and `stream` a cudaStream_t, which may be the default
 * one. On OpenCL they are a cl_mem and a cl_command_queue, in starpu_opencl_get_context().
 * On the CPU `memory` is a pointer, and `stream` is ignored.
 *
 *     yoke_data_borrow(&field, 0, pointer, count, sizeof(float), stream);
 *     for (...) {
 *         yoke_task_insert(...);
 *         yoke_data_acquire(field);
 *         my_kernel<<<grid, block, 0, stream>>>(pointer);
 *         yoke_data_release(field, stream);
 *     }
 *     starpu_data_unregister(field);
 */
#ifndef YOKE_INTEROP_H
#define YOKE_INTEROP_H

#include "status.h"

#include <starpu.h>

YOKE_PUBLIC_BEGIN

/** Registers @p count elements at @p memory as a StarPU vector, with no copy. @p device is the
 * id of a device of yoke_backend_name(). Tasks see all that is queued on @p stream so far. */
yoke_status yoke_data_borrow(starpu_data_handle_t *handle, int device, void *memory, size_t count,
                             size_t element_size, void *stream);

/** Waits for the tasks submitted on @p handle, and gives the memory it was registered with back
 * to the program. Later tasks wait for yoke_data_release(). */
yoke_status yoke_data_acquire(starpu_data_handle_t handle);

/** Gives the memory to tasks again, after all that is queued on @p stream so far. The host does
 * not wait. Submit no task on @p handle between the acquire and this call. */
yoke_status yoke_data_release(starpu_data_handle_t handle, void *stream);

YOKE_PUBLIC_END
#endif
