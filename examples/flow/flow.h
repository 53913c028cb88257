/* A D2Q9 lattice-Boltzmann flow (BGK) on a periodic grid, pushed along x, past solid cells. */
#pragma once

/* A grid is stored as nine planes of floats, one for each direction, so that neighbouring points
 * read neighbouring addresses. */
struct cell {
    float f[9]; /* The fluid that moves in each direction. */
};

struct flow {
    int width, height;
    float relaxation; /* 1/τ. The viscosity is (τ - 1/2)/3. */
    float force;
};

#ifndef YOKE_DEVICE
#include <yoke/yoke.h>

extern struct yoke_kernel flow_step;

static inline void fill_at_rest(float *planes, size_t cells)
{
    for (size_t q = 0; q < 9; q++)
        for (size_t i = 0; i < cells; i++)
            planes[q * cells + i] = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
}

/* Writes cells[1 - step % 2], and the mean velocity along x as element `step` of `history`. */
static inline yoke_status submit_flow_step(struct flow flow, const starpu_data_handle_t cells[2],
                                           starpu_data_handle_t solid, starpu_data_handle_t history,
                                           int step)
{
    return yoke_task_insert(&flow_step, YOKE_RANGE(flow.width, flow.height), STARPU_R,
                            cells[step % 2], STARPU_R, solid, STARPU_W, cells[1 - step % 2],
                            STARPU_RW, history, YOKE_ARG(flow), YOKE_ARG(step), 0);
}
#endif
