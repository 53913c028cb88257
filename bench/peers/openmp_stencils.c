/* A step of each stencil in plain OpenMP C: rows are shared out, and vectorised between their ends.
 */

#include "openmp_step.h"

#include <sys/param.h>

/* Runs UPDATE(x, west, east) along a row, where the cells beyond the ends are `before` and `after`.
 */
#define ALONG_ROW(n, before, after)                                                \
    UPDATE(0, before, (n) > 1 ? 1 : (after));                                      \
    _Pragma("omp simd") for (int x = 1; x < (n) - 1; x++) UPDATE(x, x - 1, x + 1); \
    if ((n) > 1)                                                                   \
    UPDATE((n) - 1, (n) - 2, after)

STEP(openmp_hotspot)
{
    const struct stencil_problem p = workload->problem;
    const long n = p.nx, layer = n * p.ny;
#pragma omp for collapse(2) schedule(static)
    for (int z = 0; z < p.nz; z++)
        for (int y = 0; y < p.ny; y++) {
            const long start = z * layer + y * n;
            const float *restrict t = (float *)fields[step % 2] + start, *restrict power =
                                                                             (float *)fields[2] +
                                                                             start;
            const float *restrict south = y ? t - n : t, *restrict north = y < p.ny - 1 ? t + n : t;
            const float *restrict down = z ? t - layer : t, *restrict up =
                                                                z < p.nz - 1 ? t + layer : t;
            float *restrict next = (float *)fields[1 - step % 2] + start;
            if (p.nz == 1) {
#define UPDATE(x, west, east) \
    next[x] = HOTSPOT(p, t[x], power[x], t[west] + t[east], south[x] + north[x])
                ALONG_ROW(p.nx, 0, p.nx - 1);
#undef UPDATE
            } else {
#define UPDATE(x, west, east) \
    next[x] = HOTSPOT_3D(p, t[x], power[x], t[west] + t[east], south[x] + north[x], down[x] + up[x])
                ALONG_ROW(p.nx, 0, p.nx - 1);
#undef UPDATE
            }
        }
}

/* Once it is inlined, only one formula is left in the loop. */
[[gnu::always_inline]] static inline void step_torus(const struct stencil_problem p,
                                                     void *const *fields, int step, bool advects)
{
    const long n = p.nx;
#pragma omp for schedule(static)
    for (long y = 0; y < n; y++) {
        const double *grid = fields[step % 2], *restrict u = grid + y * n;
        const double *restrict south = grid + ((y ? y : n) - 1) * n, *restrict north =
                                                                         y < n - 1 ? u + n : grid;
        double *restrict next = (double *)fields[1 - step % 2] + y * n;
#define UPDATE(x, west, east)                                           \
    next[x] = advects ? LAX_WENDROFF(p, south, u, north, west, x, east) \
                      : ALLEN_CAHN(p, south, u, north, west, x, east)
        ALONG_ROW(p.nx, p.nx - 1, 0);
#undef UPDATE
    }
}

STEP(openmp_phases)
{
    step_torus(workload->problem, fields, step, false);
}

STEP(openmp_advection)
{
    step_torus(workload->problem, fields, step, true);
}

#define FDTD_ROWS                                                                                  \
    const long start = z * layer + y * n;                                                          \
    double *restrict ex = (double *)fields[0] + start, *restrict ey = (double *)fields[1] + start, \
                     *restrict ez = (double *)fields[2] + start,                                   \
                     *restrict hx = (double *)fields[3] + start,                                   \
                     *restrict hy = (double *)fields[4] + start,                                   \
                     *restrict hz = (double *)fields[5] + start

/* A weight of 0 stands for a wall, which keeps branches out of the rows. */
STEP(openmp_fdtd)
{
    const struct stencil_problem p = workload->problem;
    const long n = p.nx, layer = n * p.ny;
#pragma omp for collapse(2) schedule(static)
    for (int z = 0; z < p.nz; z++)
        for (int y = 0; y < p.ny; y++) {
            FDTD_ROWS;
            const long north = y < p.ny - 1 ? n : 0, up = z < p.nz - 1 ? layer : 0;
            const double has_north = north > 0, has_up = up > 0;
#define UPDATE(x, east_ey, east_ez)                                                              \
    hx[x] -=                                                                                     \
        CURL(p.magnetic, 0, has_north * ez[(x) + north] - ez[x], has_up * ey[(x) + up] - ey[x]), \
        hy[x] -= CURL(p.magnetic, 1, has_up * ex[(x) + up] - ex[x], (east_ez) - ez[x]),          \
        hz[x] -= CURL(p.magnetic, 2, (east_ey) - ey[x], has_north * ex[(x) + north] - ex[x])
#pragma omp simd
            for (long x = 0; x < n - 1; x++)
                UPDATE(x, ey[x + 1], ez[x + 1]);
            UPDATE(n - 1, 0, 0);
#undef UPDATE
        }
#pragma omp for collapse(2) schedule(static)
    for (int z = 0; z < p.nz; z++)
        for (int y = 0; y < p.ny; y++) {
            FDTD_ROWS;
            const long south = y ? n : 0, down = z ? layer : 0;
#define UPDATE(x, west)                                                            \
    ex[x] += CURL(p.electric, 0, hz[x] - hz[(x) - south], hy[x] - hy[(x) - down]), \
        ey[x] += CURL(p.electric, 1, hx[x] - hx[(x) - down], hz[x] - hz[west]),    \
        ez[x] += CURL(p.electric, 2, hy[x] - hy[west], hx[x] - hx[(x) - south])
            UPDATE(0, 0);
#pragma omp simd
            for (long x = 1; x < n; x++)
                UPDATE(x, x - 1);
#undef UPDATE
        }
}
