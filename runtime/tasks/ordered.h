/* For the handles that the library registers for itself. */
#pragma once

#include <starpu.h>

/* Makes the handle's tasks follow the order of their submission, and returns it. A program that
 * declares its own dependences may have turned that off for all new handles. */
static inline starpu_data_handle_t yoke_ordered(starpu_data_handle_t handle)
{
    starpu_data_set_sequential_consistency_flag(handle, 1);
    return handle;
}
