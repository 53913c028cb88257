/* One kernel and a plain loop. Try it with YOKE_STATS=1, YOKE_BACKEND=cpu and STARPU_SCHED=lws. */

#include <math.h>
#include <stdio.h>
#include <yoke/yoke.h>

extern struct yoke_kernel diffuse;

enum { CELLS = 4096, STEPS = 10000 };

int main(void)
{
    if (yoke_init(nullptr)) {
        fprintf(stderr, "%s\n", yoke_last_error());
        return 1;
    }
    static float rod[2][CELLS];
    rod[0][CELLS / 2] = 1;
    starpu_data_handle_t handles[2];
    for (int i = 0; i < 2; i++)
        starpu_vector_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)rod[i], CELLS,
                                    sizeof(float));

    const float rate = 0.25f;
    yoke_status status = YOKE_OK;
    for (int step = 0; step < STEPS && !status; step++)
        status = yoke_task_insert(&diffuse, YOKE_RANGE(CELLS), STARPU_R, handles[step % 2],
                                  STARPU_W, handles[1 - step % 2], YOKE_ARG(rate), 0);

    for (int i = 0; i < 2; i++)
        starpu_data_unregister(handles[i]); /* Waits, and brings the data home. */
    if (status || yoke_shutdown()) {
        fprintf(stderr, "%s\n", yoke_last_error());
        return 1;
    }
    const double peak = rod[STEPS % 2][CELLS / 2], exact = 1 / sqrt(4 * M_PI * rate * STEPS);
    printf("the peak is %.6f; the heat equation gives %.6f\n", peak, exact);
    return fabs(peak / exact - 1) < 1e-3 ? 0 : 1;
}
