/* The GPU peers' one-step stencil kernels, in what CUDA and OpenCL have in common. */

#include "stencil/problem.h"

#ifdef __CUDACC__
#define KERNEL __global__ void
#define ARRAY(type) type *__restrict__
#define ID(axis, member) (int)(blockIdx.member * blockDim.member + threadIdx.member)
#else
#define KERNEL __kernel void
#define ARRAY(type) __global type *restrict
#define ID(axis, member) (int)get_global_id(axis)
#endif

KERNEL hotspot(ARRAY(const float) t, ARRAY(float) next, ARRAY(const float) power,
               const struct stencil_problem p)
{
    const int x = ID(0, x), y = ID(1, y), n = p.nx, i = y * n + x;
    if (x < n && y < p.ny)
        next[i] =
            HOTSPOT(p, t[i], power[i], t[y * n + max(x - 1, 0)] + t[y * n + min(x + 1, n - 1)],
                    t[max(y - 1, 0) * n + x] + t[min(y + 1, p.ny - 1) * n + x]);
}

KERNEL hotspot_3d(ARRAY(const float) t, ARRAY(float) next, ARRAY(const float) power,
                  const struct stencil_problem p)
{
    const int x = ID(0, x), y = ID(1, y), first = ID(2, z) * LAYERS_A_THREAD, layer = p.nx * p.ny;
    if (x >= p.nx || y >= p.ny)
        return;
    const int west = -(x > 0), east = x < p.nx - 1, south = y > 0 ? -p.nx : 0,
              north = y < p.ny - 1 ? p.nx : 0;
    const int column = y * p.nx + x;
    float values[LAYERS_A_THREAD + 2], results[LAYERS_A_THREAD];
#pragma unroll
    for (int k = 0; k < LAYERS_A_THREAD + 2; k++)
        values[k] = t[min(max(first + k - 1, 0), p.nz - 1) * layer + column];
#pragma unroll
    for (int k = 0; k < LAYERS_A_THREAD; k++) {
        const int i = min(first + k, p.nz - 1) * layer + column;
        results[k] = HOTSPOT_3D(p, values[k + 1], power[i], t[i + west] + t[i + east],
                                t[i + south] + t[i + north], values[k] + values[k + 2]);
    }
#pragma unroll
    for (int k = 0; k < LAYERS_A_THREAD; k++)
        if (first + k < p.nz)
            next[(first + k) * layer + column] = results[k];
}

KERNEL fdtd_magnetic(ARRAY(const double) ex, ARRAY(const double) ey, ARRAY(const double) ez,
                     ARRAY(double) hx, ARRAY(double) hy, ARRAY(double) hz,
                     const struct stencil_problem p)
{
    const int layer = p.nx * p.ny, in_layer = ID(0, x), z = ID(2, z), i = z * layer + in_layer;
    if (in_layer >= layer)
        return;
    const bool east = (in_layer + 1) % p.nx, north = in_layer < layer - p.nx, up = z < p.nz - 1;
    const double x = hx[i] - CURL(p.magnetic, 0, (north ? ez[i + p.nx] : 0) - ez[i],
                                  (up ? ey[i + layer] : 0) - ey[i]);
    const double y = hy[i] - CURL(p.magnetic, 1, (up ? ex[i + layer] : 0) - ex[i],
                                  (east ? ez[i + 1] : 0) - ez[i]);
    hz[i] -=
        CURL(p.magnetic, 2, (east ? ey[i + 1] : 0) - ey[i], (north ? ex[i + p.nx] : 0) - ex[i]);
    hx[i] = x;
    hy[i] = y;
}

KERNEL fdtd_electric(ARRAY(double) ex, ARRAY(double) ey, ARRAY(double) ez, ARRAY(const double) hx,
                     ARRAY(const double) hy, ARRAY(const double) hz, const struct stencil_problem p)
{
    const int layer = p.nx * p.ny, in_layer = ID(0, x), z = ID(2, z), i = z * layer + in_layer;
    if (in_layer >= layer)
        return;
    const int west = in_layer % p.nx > 0, south = in_layer >= p.nx ? p.nx : 0, down = z ? layer : 0;
    const double x = ex[i] + CURL(p.electric, 0, hz[i] - hz[i - south], hy[i] - hy[i - down]);
    const double y = ey[i] + CURL(p.electric, 1, hx[i] - hx[i - down], hz[i] - hz[i - west]);
    ez[i] += CURL(p.electric, 2, hy[i] - hy[i - west], hx[i] - hx[i - south]);
    ex[i] = x;
    ey[i] = y;
}

#define TORUS_KERNEL(name, FORMULA)                                                            \
    KERNEL name(ARRAY(const double) u, ARRAY(double) next, const struct stencil_problem p)     \
    {                                                                                          \
        const int x = ID(0, x), y = ID(1, y), n = p.nx;                                        \
        if (x >= n || y >= n)                                                                  \
            return;                                                                            \
        const int west = (x ? x : n) - 1, east = x < n - 1 ? x + 1 : 0;                        \
        const int row = y * n, south = ((y ? y : n) - 1) * n, north = y < n - 1 ? row + n : 0; \
        next[row + x] = FORMULA(p, u + south, u + row, u + north, west, x, east);              \
    }

TORUS_KERNEL(phases, ALLEN_CAHN)
TORUS_KERNEL(advection, LAX_WENDROFF)
