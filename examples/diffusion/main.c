/* A time stepper: the solver is set up once, and at each step a kernel makes new values for it.
 * Barenblatt's solution says that the peak halves while the time grows eightfold. */

#include "example.h"

#include <math.h>
#include <yoke/krylov.h>

extern struct yoke_kernel assemble;

enum { CELLS = 400, STEPS = 100 };

int main(void)
{
    static int starts[CELLS + 1], columns[CELLS][3];
    static double values[CELLS][3], heat[2][CELLS];
    const double dx = 12.0 / CELLS, dt = 7.0 / STEPS, rate = dt / (dx * dx);
    for (int i = 0; i < CELLS; i++) {
        starts[i + 1] = 3 * (i + 1);
        for (int side = 0; side < 3; side++)
            columns[i][side] = (int)fmin(fmax(i + side - 1, 0), CELLS - 1);
        heat[0][i] = fmax(1 - pow(i * dx - 6, 2) / 6, 0); /* At time 1. */
    }

    must(yoke_init(nullptr));
    const struct yoke_matrix matrix = {.rows = CELLS,
                                       .row_starts = share(starts, CELLS + 1, sizeof(int)),
                                       .columns = share(columns, 3UL * CELLS, sizeof(int)),
                                       .values = share(values, 3UL * CELLS, sizeof(double))};
    starpu_data_handle_t u[] = {share(heat[0], CELLS, sizeof(double)),
                                share(heat[1], CELLS, sizeof(double))};
    struct yoke_solver *solver;
    must(yoke_solver_create(&matrix, &(struct yoke_solver_options){.method = YOKE_METHOD_CG},
                            &solver));

    struct yoke_report report = {.outcome = YOKE_CONVERGED};
    for (int step = 0; step < STEPS && report.outcome == YOKE_CONVERGED; step++) {
        must(yoke_task_insert(&assemble, YOKE_RANGE(CELLS), STARPU_R, u[step % 2], STARPU_W,
                              matrix.values, YOKE_ARG(rate), 0));
        must(yoke_solver_update(solver, matrix.values));
        must(yoke_solver_solve(solver, u[step % 2], u[1 - step % 2], nullptr, &report));
    }

    yoke_solver_destroy(solver);
    starpu_data_handle_t handles[] = {matrix.row_starts, matrix.columns, matrix.values, u[0], u[1]};
    for (size_t i = 0; i < sizeof handles / sizeof(starpu_data_handle_t); i++)
        starpu_data_unregister(handles[i]);
    must(yoke_shutdown());
    const double peak = heat[STEPS % 2][CELLS / 2];
    printf("%s; the peak fell to %.3f, and theory gives 0.5\n", yoke_outcome_name(report.outcome),
           peak);
    return fabs(peak - 0.5) < 0.01 ? EXIT_SUCCESS : EXIT_FAILURE;
}
