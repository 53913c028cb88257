#include "systems.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SYSTEMS = 64 };

static struct system systems[MAX_SYSTEMS];
static int system_count;

void stop_solving(void)
{
    stop();
    while (system_count--) {
        yoke_csr_free(&systems[system_count].a);
        free(systems[system_count].b);
    }
}

void multiply(const struct yoke_csr *a, const double *x, double *product)
{
    for (int row = 0; row < a->rows; row++) {
        long double sum = 0;
        for (int e = a->row_starts[row] - a->base; e < a->row_starts[row + 1] - a->base; e++)
            sum += (long double)a->values[e] * (x ? x[a->columns[e] - a->base] : 1);
        product[row] = (double)sum;
    }
}

struct system system_of(struct yoke_csr matrix)
{
    cr_assert_lt(system_count, MAX_SYSTEMS);
    double *b = calloc(2 * (size_t)matrix.rows, sizeof *b);
    multiply(&matrix, nullptr, b);
    return systems[system_count++] = (struct system){matrix, b, b + matrix.rows};
}

struct system grid_system(int nx, int ny, int nz, double peclet)
{
    struct yoke_csr matrix;
    OK(yoke_csr_generate((int[]){nx, ny, nz}, peclet, &matrix));
    return system_of(matrix);
}

static struct yoke_csr allocate_matrix(int order, size_t room)
{
    return (struct yoke_csr){order, 0, calloc((size_t)order + 1, sizeof(int)),
                             calloc(room + 1, sizeof(int)), calloc(room + 1, sizeof(double))};
}

struct system dense_system(int order, const double *rows)
{
    const struct yoke_csr a = allocate_matrix(order, (size_t)order * (size_t)order);
    for (int i = 0, entries = 0; i < order * order; i++) {
        a.columns[entries] = i % order;
        a.values[entries] = rows[i];
        a.row_starts[i / order + 1] = entries += rows[i] != 0;
    }
    return system_of(a);
}

struct system random_system(int order, int (*length)(int row), unsigned short seed)
{
    unsigned short state[3] = {seed};
    size_t room = 0;
    for (int row = 0; row < order; row++)
        room += 1 + (size_t)length(row);
    const struct yoke_csr a = allocate_matrix(order, room);
    for (int row = 0, e = 0; row < order; a.row_starts[++row] = e) {
        const int diagonal = e + (int)(nrand48(state) % (length(row) + 1));
        for (; e <= a.row_starts[row] + length(row); e++) {
            a.columns[e] = e == diagonal ? row : (int)(nrand48(state) % order);
            a.values[e] = e == diagonal ? 1 + 0.5 * length(row) : erand48(state) - 0.75;
        }
    }
    struct system system = system_of(a);
    for (int row = 0; row < order; row++)
        system.b[row] = erand48(state) - 0.5;
    return system;
}

double residual_of(const struct system *system)
{
    double *product = calloc((size_t)system->a.rows, sizeof *product);
    multiply(&system->a, system->x, product);
    long double r_r = 0, b_b = 0;
    for (int i = 0; i < system->a.rows; i++) {
        r_r += powl(system->b[i] - product[i], 2);
        b_b += powl(system->b[i], 2);
    }
    free(product);
    return (double)sqrtl(b_b ? r_r / b_b : r_r);
}

struct yoke_report solve(struct system *system, struct yoke_solver_options options,
                         struct yoke_goal goal)
{
    struct yoke_report report;
    OK(yoke_solve(&system->a, system->b, system->x, &options, &goal, &report));
    for (int i = 0; i < system->a.rows; i++)
        cr_assert(isfinite(system->x[i]));
    const double residual = residual_of(system);
    cr_assert(fabs(report.residual - residual) <= 1e-4 * residual + 1e-13, "%g, but truly %g",
              report.residual, residual);
    cr_assert_eq(report.outcome == YOKE_CONVERGED, report.residual <= goal.tolerance);
    return report;
}

int converge(struct system *system, struct yoke_solver_options options)
{
    const struct yoke_report report = solve(system, options, (struct yoke_goal){.tolerance = 1e-8});
    cr_assert_eq(report.outcome, YOKE_CONVERGED, "%s at %g after %d products",
                 yoke_outcome_name(report.outcome), report.residual, report.products);
    return report.products;
}

struct yoke_matrix share_matrix(const struct yoke_csr *a)
{
    const size_t entries = (size_t)(a->row_starts[a->rows] - a->base);
    return (struct yoke_matrix){.rows = a->rows,
                                .base = a->base,
                                .row_starts = copy_of(a->row_starts, a->rows + 1UL, sizeof(int)),
                                .columns = copy_of(a->columns, entries, sizeof(int)),
                                .values = copy_of(a->values, entries, sizeof(double))};
}
