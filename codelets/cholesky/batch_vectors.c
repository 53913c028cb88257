/* The vectors that a batch call makes for itself. */

#include "batch.h"
#include "tasks/ordered.h"

void *yoke_batch_hold(starpu_data_handle_t vector, enum starpu_data_access_mode mode)
{
    starpu_data_acquire(vector, mode);
    return starpu_data_handle_to_pointer(vector, STARPU_MAIN_RAM);
}

/* StarPU keeps freed pinned and device memory for the next vector that allocates just as much. Few
 * sizes thus save both allocations and memory, where a device has the room to round up. */
static size_t allocation_for(size_t bytes)
{
    for (int i = 0; i < yoke_machine.device_count; i++)
        if (yoke_machine.devices[i].memory_node != STARPU_MAIN_RAM &&
            bytes > yoke_machine.devices[i].memory / YOKE_PARCELS_IN_MEMORY)
            return bytes;
    return power_of_two_at_least(bytes);
}

starpu_data_handle_t yoke_batch_vector(const void *contents, size_t count, size_t element_size)
{
    starpu_data_handle_t vector;
    const size_t length = MAX(count, 1);
    starpu_vector_data_register_allocsize(&vector, -1, 0, (uint32_t)length, element_size,
                                          allocation_for(length * element_size));
    yoke_ordered(vector);
    if (contents) {
        memcpy(yoke_batch_hold(vector, STARPU_W), contents, count * element_size);
        starpu_data_release(vector);
    }
    return vector;
}

starpu_data_handle_t yoke_batch_zeros(int count)
{
    starpu_data_handle_t vector = yoke_batch_vector(nullptr, (size_t)count, sizeof(int));
    memset(yoke_batch_hold(vector, STARPU_W), 0, (size_t)count * sizeof(int));
    starpu_data_release(vector);
    return vector;
}

void yoke_batch_drop(starpu_data_handle_t vector)
{
    if (vector)
        starpu_data_unregister_submit(vector);
}
