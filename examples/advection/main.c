/* A stencil of one's own, against the exact solution: a wind moves a bump and keeps its shape. The
 * scheme is of second order, so a grid twice as fine has a quarter of the error. */

#include "advection.h"
#include "example.h"

#include <math.h>

static double exact(int side, int cell, int step)
{
    const int x = cell % side, y = cell / side;
    return exp(cos(2 * M_PI * (x - ADVECTION_CX * step) / side) +
               cos(2 * M_PI * (y - ADVECTION_CY * step) / side));
}

static double error_on(int side)
{
    const int cells = side * side, steps = 3 * side;
    double *u = allocate((size_t)cells, sizeof *u);
    for (int i = 0; i < cells; i++)
        u[i] = exact(side, i, 0);
    starpu_data_handle_t field = share(u, (size_t)cells, sizeof *u);

    struct yoke_stencil *stencil;
    must(create_advection(field, side, &stencil));
    must(yoke_stencil_advance(stencil, steps));
    yoke_stencil_destroy(stencil);
    starpu_data_unregister(field);

    double squares = 0;
    for (int i = 0; i < cells; i++)
        squares += pow(u[i] - exact(side, i, steps), 2);
    free(u);
    return sqrt(squares / cells);
}

int main(void)
{
    must(yoke_init(nullptr));
    const double coarse = error_on(100), fine = error_on(200), order = log2(coarse / fine);
    printf("the error fell from %.2g to %.2g, which is order %.2f; theory gives 2\n", coarse, fine,
           order);
    must(yoke_shutdown());
    return fabs(order - 2) < 0.05 ? EXIT_SUCCESS : EXIT_FAILURE;
}
