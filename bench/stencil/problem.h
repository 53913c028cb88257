/* What the stencil peers share: a problem's numbers, and the formula for one cell. */
#pragma once

struct stencil_problem {
    int nx, ny, nz;
    float power, x, y, z;            /* Hotspot's rates. That along z is also that to the air. */
    double magnetic[3], electric[3]; /* FDTD's. */
    double dt;                       /* Allen-Cahn's. */
    double cx, cy;                   /* Lax-Wendroff's. */
};

/* The layers that one GPU thread goes through. */
enum { LAYERS_A_THREAD = 8 };

#define HOTSPOT_ANY(p, here, watts, along, across, upward)           \
    ((here) + ((p).power * (watts) + (p).z * 80 + (p).z * (upward) + \
               (p).x * ((along) - 2 * (here)) + (p).y * ((across) - 2 * (here))))
#define HOTSPOT(p, here, watts, along, across) HOTSPOT_ANY(p, here, watts, along, across, -(here))
#define HOTSPOT_3D(p, here, watts, along, across, through) \
    HOTSPOT_ANY(p, here, watts, along, across, (through) - 3 * (here))

/* One component of a curl, from the differences along the next axis and the one after. */
#define CURL(rates, axis, next, after) \
    ((rates)[((axis) + 1) % 3] * (next) - (rates)[((axis) + 2) % 3] * (after))

/* The 9-point formulas take three rows, `s`, `u` and `n`, and three columns, `w`, `x` and `e`. */
#define ALLEN_CAHN(p, s, u, n, w, x, e)                                       \
    ((u)[x] + (p).dt * ((4 * ((u)[w] + (u)[e] + (s)[x] + (n)[x]) +            \
                         ((s)[w] + (s)[e] + (n)[w] + (n)[e]) - 20 * (u)[x]) * \
                            (1.0 / 6) +                                       \
                        (u)[x] - (u)[x] * (u)[x] * (u)[x]))
#define LAX_WENDROFF(p, s, u, n, w, x, e)                                       \
    ((u)[x] - (p).cx / 2 * ((u)[e] - (u)[w]) - (p).cy / 2 * ((n)[x] - (s)[x]) + \
     (p).cx * (p).cx / 2 * ((u)[e] - 2 * (u)[x] + (u)[w]) +                     \
     (p).cy * (p).cy / 2 * ((n)[x] - 2 * (u)[x] + (s)[x]) +                     \
     (p).cx * (p).cy / 4 * ((n)[e] - (n)[w] - (s)[e] + (s)[w]))
