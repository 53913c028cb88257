#include "flow.h"

YOKE_CONSTANT int east[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
YOKE_CONSTANT int north[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
YOKE_CONSTANT int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
YOKE_CONSTANT float weight[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                                 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

static inline int wrap(int i, int count)
{
    return i < 0 ? count - 1 : i == count ? 0 : i;
}

/* Relaxes a cell towards equilibrium, pushes it, and returns its velocity along x. */
static inline float collide(struct cell *cell, const struct flow *flow)
{
    float density = 0, u = 0, v = 0;
    YOKE_UNROLL
    for (int q = 0; q < 9; q++) {
        density += cell->f[q];
        u += (float)east[q] * cell->f[q];
        v += (float)north[q] * cell->f[q];
    }
    const float per_mass = 1 / density;
    u *= per_mass;
    v *= per_mass;
    YOKE_UNROLL
    for (int q = 0; q < 9; q++) {
        const float along = 3 * ((float)east[q] * u + (float)north[q] * v);
        const float equilibrium =
            weight[q] * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        cell->f[q] += flow->relaxation * (equilibrium - cell->f[q]) +
                      3 * weight[q] * (float)east[q] * flow->force;
    }
    return u + 0.5f * flow->force * per_mass;
}

YOKE_KERNEL(flow_step, YOKE_IN(float, cells), YOKE_IN(char, solid), YOKE_OUT(float, next),
            YOKE_SUM_AT(float, mean_velocity, step), YOKE_VALUE(struct flow, flow),
            YOKE_VALUE(int, step), YOKE_COST(160 * nx * ny, 73 * nx * ny))
{
    YOKE_FOR_2D(x, y) {
        const int plane = flow.width * flow.height, here = y * flow.width + x;
        const bool is_solid = solid[here];
        struct cell own, cell;
        YOKE_UNROLL
        for (int q = 0; q < 9; q++)
            own.f[q] = cells[q * plane + here];
        YOKE_UNROLL
        for (int q = 0; q < 9; q++) {
            const int from =
                wrap(y - north[q], flow.height) * flow.width + wrap(x - east[q], flow.width);
            /* What would come out of a solid cell is what went towards it. */
            const float arriving = cells[q * plane + from];
            cell.f[q] = solid[from] ? own.f[opposite[q]] : arriving;
        }
        const float velocity = collide(&cell, &flow);
        YOKE_UNROLL
        for (int q = 0; q < 9; q++)
            next[q * plane + here] = is_solid ? own.f[q] : cell.f[q];
        YOKE_REDUCE(mean_velocity, is_solid ? 0 : velocity / (float)plane);
    }
}
