/* A stencil of one's own: a round drop of one phase in another. Theory says that its area shrinks
 * by 2 pi in each unit of time. */

#include "example.h"
#include "phases.h"

#include <math.h>

enum { SIDE = 256, RADIUS = 80, STEPS = 2000 };

static double area_of(starpu_data_handle_t field, const double *u)
{
    double area = 0;
    starpu_data_acquire(field, STARPU_R);
    for (int i = 0; i < SIDE * SIDE; i++)
        area += (1 + u[i]) / 2;
    starpu_data_release(field);
    return area;
}

int main(void)
{
    must(yoke_init(nullptr));
    double *u = allocate((size_t)SIDE * SIDE, sizeof *u);
    /* The drop is centred on a corner, so it lies across all four faces. */
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            u[y * SIDE + x] =
                tanh((RADIUS - hypot(fmin(x, SIDE - x), fmin(y, SIDE - y))) / M_SQRT2);
    starpu_data_handle_t field = share(u, (size_t)SIDE * SIDE, sizeof *u);

    struct yoke_stencil *stencil;
    must(create_phases(field, SIDE, nullptr, &stencil));
    const double before = area_of(field, u);
    must(yoke_stencil_advance(stencil, STEPS));
    const double rate = (before - area_of(field, u)) / (STEPS * PHASES_DT);
    printf("the drop shrank by %.2f cells in a unit of time; theory gives %.2f\n", rate, 2 * M_PI);

    yoke_stencil_destroy(stencil);
    starpu_data_unregister(field);
    must(yoke_shutdown());
    free(u);
    return fabs(rate / (2 * M_PI) - 1) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
