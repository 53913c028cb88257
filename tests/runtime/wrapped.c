/* Hand-written codelets inside groups. interop/ has them on the devices. */

#include "support/integers.h"

TestSuite(wrapped, .init = start, .fini = stop);

static void add_by_hand(void *buffers[], void *packed)
{
    unsigned term;
    starpu_codelet_unpack_args(packed, &term);
    for (int i = 0; i < N; i++)
        ((unsigned *)STARPU_VECTOR_GET_PTR(buffers[0]))[i] += term;
}

Test(wrapped, a_cpu_codelet_joins_a_loop)
{
    struct starpu_codelet codelet = {
        .cpu_funcs = {add_by_hand}, .nbuffers = 1, .modes = {STARPU_RW}};
    struct yoke_kernel *kernel;
    OK(yoke_kernel_wrap(&codelet, &kernel));
    starpu_data_handle_t x = new_integers();
    unsigned expected = 0;
    hold(x);
    for (unsigned step = 0; step < 100; step++) {
        INSERT(&churn, YOKE_RANGE(N), STARPU_RW, x, YOKE_ARG(step));
        INSERT(kernel, STARPU_RW, x, YOKE_ARG(step));
        expected = 3 * expected + 2 * step;
    }
    starpu_data_release(x);
    cr_assert_eq(((const unsigned *)contents(x))[N - 1], expected);
    if (backend_is("cpu"))
        cr_assert_eq(yoke_stats_read().tasks, 1);
    FAILS(yoke_task_insert(kernel, STARPU_R, x, 0), YOKE_INVALID, "mode of buffer 0");
    yoke_kernel_destroy(kernel);
}
