/* Borrowing the program's own memory, on the CPU. */

#include "support/integers.h"

Test(interop, host_memory_is_borrowed_in_place, .init = start, .fini = stop)
{
    only_on("cpu");
    unsigned memory[N] = {5};
    starpu_data_handle_t x;
    FAILS(yoke_data_borrow(&x, 3, memory, N, sizeof *memory, nullptr), YOKE_NO_DEVICE, "device 3");
    OK(yoke_data_borrow(&x, 0, memory, N, sizeof *memory, nullptr));
    add_times(x, 10);
    OK(yoke_data_acquire(x));
    memory[0] *= 2;
    OK(yoke_data_release(x, nullptr));
    add_times(x, 10);
    starpu_data_unregister(x);
    cr_assert_eq(memory[0], 40);
}
