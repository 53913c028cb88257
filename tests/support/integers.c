#include "support/integers.h"

starpu_data_handle_t new_integers(void)
{
    return new_vector(N, sizeof(unsigned));
}

unsigned first_of(starpu_data_handle_t vector)
{
    return *(const unsigned *)contents(vector);
}

void add_times(starpu_data_handle_t x, int times)
{
    const unsigned one = 1;
    yoke_status status = YOKE_OK;
    for (int i = 0; i < times && !status; i++)
        status = yoke_task_insert(&add, YOKE_RANGE(starpu_vector_get_nx(x)), STARPU_RW, x,
                                  YOKE_ARG(one), 0);
    OK(status);
}

void bounce(starpu_data_handle_t a, starpu_data_handle_t b, int rounds)
{
    const unsigned count = starpu_vector_get_nx(a);
    yoke_status status = YOKE_OK;
    for (int i = 0; i < 2 * rounds && !status; i++)
        status = yoke_task_insert(&mirror, YOKE_RANGE(count), STARPU_R, i % 2 ? b : a, STARPU_W,
                                  i % 2 ? a : b, YOKE_ARG(count), 0);
    OK(status);
}

static void absorb_on_cpu(void *buffers[], void *unused)
{
    (void)unused;
    const unsigned *in = (unsigned *)STARPU_VECTOR_GET_PTR(buffers[0]);
    unsigned *x = (unsigned *)STARPU_VECTOR_GET_PTR(buffers[1]);
    for (unsigned i = 0; i < STARPU_VECTOR_GET_NX(buffers[1]); i++)
        x[i] = 7 * x[i] + in[i];
}

struct starpu_codelet plain_absorb = {
    .cpu_funcs = {absorb_on_cpu}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};

void hold(starpu_data_handle_t handle)
{
    cr_assert_eq(starpu_data_acquire(handle, STARPU_RW), 0);
}

unsigned loop_with_copy(struct starpu_codelet *copy, int rounds)
{
    struct yoke_kernel *kernel;
    OK(yoke_kernel_wrap(copy, &kernel));
    starpu_data_handle_t a = new_integers(), b = new_integers();
    const unsigned count = N;
    hold(a);
    for (int round = 0; round < rounds; round++) {
        INSERT(&mirror, YOKE_RANGE(N), STARPU_R, a, STARPU_W, b, YOKE_ARG(count));
        INSERT(kernel, STARPU_R, b, STARPU_W, a);
    }
    starpu_data_release(a);
    yoke_kernel_destroy(kernel);
    return first_of(a);
}
