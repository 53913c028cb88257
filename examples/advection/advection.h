/* The stencil of advection.kernel.h, on a square torus. */
#pragma once

#include <yoke/stencil.h>

extern struct yoke_kernel carry;

/* The scheme is stable while cx^(2/3) + cy^(2/3) is 1 at most. */
#define ADVECTION_CX 0.4
#define ADVECTION_CY 0.25

static inline yoke_status create_advection(starpu_data_handle_t u, int side,
                                           struct yoke_stencil **stencil)
{
    const double cx = ADVECTION_CX, cy = ADVECTION_CY;
    const struct yoke_face wrap = {.kind = YOKE_FACE_PERIODIC};
    const struct yoke_stencil_spec spec = {
        .stages = {&carry},
        .size = {side, side},
        .faces = {{wrap, wrap}, {wrap, wrap}},
        .arguments = {YOKE_DATA("u", u), YOKE_NAMED(cx), YOKE_NAMED(cy)}};
    return yoke_stencil_create(&spec, nullptr, stencil);
}
