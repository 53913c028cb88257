#include "yoke/interop.h"

#include "machine.h"
#include "support/error.h"
#include "tasks/options.h"

#include <pthread.h>
#include <string.h>

static void follow_mark(void *interfaces[], void *mark)
{
    (void)interfaces;
    struct yoke_device *device = yoke_machine.device_of_worker[starpu_worker_get_id()];
    yoke_defer_failure(device->backend->follow(device, mark));
}

static struct starpu_codelet follower = {
    .name = "yoke_follow", .nbuffers = 1, .modes = {STARPU_RW}};

static void install_follower(void)
{
    yoke_install_everywhere(&follower, follow_mark);
}

/* Submits a task that holds the handle until the stream has come as far as it is filled now. */
static yoke_status order_after(struct yoke_device *device, starpu_data_handle_t handle,
                               void *stream)
{
    if (!device || !device->backend->mark)
        return YOKE_OK;
    void *mark;
    YOKE_TRY(device->backend->mark(device, stream, &mark));

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_follower);
    struct starpu_task *task = starpu_task_create();
    task->cl = &follower;
    task->handles[0] = handle;
    task->cl_arg = mark;
    task->execute_on_a_specific_worker = 1;
    task->workerid = (unsigned)device->first_worker;
    return yoke_task_submit(task);
}

yoke_status yoke_data_borrow(starpu_data_handle_t *handle, int device_id, void *memory,
                             size_t count, size_t element_size, void *stream)
{
    YOKE_TRY(yoke_require_running());
    if (!memory || !element_size || count > UINT32_MAX)
        return yoke_fail(YOKE_INVALID, "a vector needs memory, and fewer than 2^32 elements");
    const struct yoke_backend *backend = yoke_machine.ranking[0]->backend;
    for (int i = 0; i < yoke_machine.device_count; i++) {
        struct yoke_device *device = &yoke_machine.devices[i];
        if (device->backend != backend || device->id != device_id)
            continue;
        starpu_vector_data_register(handle, (int)device->memory_node, (uintptr_t)memory,
                                    (uint32_t)count, element_size);
        const yoke_status status = order_after(device, *handle, stream);
        if (status != YOKE_OK)
            starpu_data_unregister(*handle);
        return status;
    }
    return yoke_fail(YOKE_NO_DEVICE, "%s device %d is not in use", backend->name, device_id);
}

yoke_status yoke_data_acquire(starpu_data_handle_t handle)
{
    YOKE_TRY(yoke_require_running());
    const int error = starpu_data_acquire(handle, STARPU_RW);
    return error ? yoke_fail(YOKE_SYSTEM_ERROR, "could not acquire data: %s", strerror(-error))
                 : YOKE_OK;
}

yoke_status yoke_data_release(starpu_data_handle_t handle, void *stream)
{
    YOKE_TRY(yoke_require_running());
    struct yoke_device *home = nullptr;
    for (int i = 0; i < yoke_machine.device_count; i++)
        if ((int)yoke_machine.devices[i].memory_node == starpu_data_get_home_node(handle))
            home = &yoke_machine.devices[i];
    const yoke_status status = order_after(home, handle, stream);
    starpu_data_release(handle);
    return status;
}
