/* A matrix to or from the device in one command. StarPU makes one for each column of a strided
 * matrix, and loses the events of all but the last. */

#include "machine.h"
#include "opencl/opencl.h"

#include <errno.h>

static int copy(const struct starpu_matrix_interface *host,
                const struct starpu_matrix_interface *device, bool to_device, cl_event *event)
{
    const struct yoke_opencl_device *state =
        yoke_machine.device_of_worker[starpu_worker_get_id()]->state;
    cl_command_queue queue = state->copy_queues[to_device];
    cl_mem memory = (cl_mem)device->dev_handle;
    const size_t origin[3] = {device->offset}, zeros[3] = {0};
    const size_t region[3] = {host->nx * host->elemsize, host->ny, 1};
    const size_t pitch = device->ld * host->elemsize, host_pitch = host->ld * host->elemsize;
    const cl_int error =
        to_device ? clEnqueueWriteBufferRect(queue, memory, CL_FALSE, origin, zeros, region, pitch,
                                             0, host_pitch, 0, (void *)host->ptr, 0, nullptr, event)
                  : clEnqueueReadBufferRect(queue, memory, CL_FALSE, origin, zeros, region, pitch,
                                            0, host_pitch, 0, (void *)host->ptr, 0, nullptr, event);
    yoke_defer_failure(yoke_opencl_status(error ? error : clFlush(queue), "copy a matrix"));
    return error ? 0 : -EAGAIN;
}

static int copy_in(void *host, unsigned from, void *device, unsigned to, cl_event *event)
{
    (void)from, (void)to;
    return copy(host, device, true, event);
}

static int copy_out(void *device, unsigned from, void *host, unsigned to, cl_event *event)
{
    (void)from, (void)to;
    return copy(host, device, false, event);
}

void yoke_opencl_mend_matrix_copies(struct starpu_data_copy_methods *methods)
{
    methods->ram_to_opencl_async = copy_in;
    methods->opencl_to_ram_async = copy_out;
}
