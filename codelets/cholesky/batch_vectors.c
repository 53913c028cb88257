/* The vectors that a batch call makes for itself. */

#include "batch.h"

void *yoke_batch_hold(starpu_data_handle_t vector, enum starpu_data_access_mode mode)
{
    starpu_data_acquire(vector, mode);
    return starpu_data_handle_to_pointer(vector, STARPU_MAIN_RAM);
}

starpu_data_handle_t yoke_batch_vector(const void *contents, size_t count, size_t element_size)
{
    starpu_data_handle_t vector;
    starpu_vector_data_register(&vector, -1, 0, (uint32_t)MAX(count, 1), element_size);
    if (contents) {
        memcpy(yoke_batch_hold(vector, STARPU_W), contents, count * element_size);
        starpu_data_release(vector);
    }
    return vector;
}

starpu_data_handle_t yoke_batch_zeros(int count)
{
    starpu_data_handle_t vector = yoke_batch_vector(NULL, (size_t)count, sizeof(int));
    memset(yoke_batch_hold(vector, STARPU_W), 0, (size_t)count * sizeof(int));
    starpu_data_release(vector);
    return vector;
}

void yoke_batch_drop(starpu_data_handle_t vector)
{
    if (vector)
        starpu_data_unregister_submit(vector);
}
