/* What the stencil peers share: a problem's numbers, and the formula for one cell. */
#pragma once

struct stencil_problem {
    int nx, ny, nz;
    float power, x, y, z;            /* Hotspot's rates. That along z is also that to the air. */
    double magnetic[3], electric[3]; /* FDTD's. */
    double dt;                       /* Allen-Cahn's. */
};

/* The layers that one GPU thread goes through. */
enum { LAYERS_A_THREAD = 8 };

#define HOTSPOT_ANY(p, here, watts, along, across, upward)           \
    ((here) + ((p).power * (watts) + (p).z * 80 + (p).z * (upward) + \
               (p).x * ((along)-2 * (here)) + (p).y * ((across)-2 * (here))))
#define HOTSPOT(p, here, watts, along, across) HOTSPOT_ANY(p, here, watts, along, across, -(here))
#define HOTSPOT_3D(p, here, watts, along, across, through) \
    HOTSPOT_ANY(p, here, watts, along, across, (through)-3 * (here))

/* One component of a curl, from the differences along the next axis and the one after. */
#define CURL(rates, axis, next, after) \
    ((rates)[((axis) + 1) % 3] * (next) - (rates)[((axis) + 2) % 3] * (after))

#define ALLEN_CAHN(p, u, sides, corners) \
    ((u) + (p).dt * ((4 * (sides) + (corners)-20 * (u)) * (1.0 / 6) + (u) - (u) * (u) * (u)))
