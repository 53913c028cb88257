/* The stencil of phases.kernel.h, on a square torus. */
#pragma once

#include <yoke/stencil.h>

extern struct yoke_kernel separate;

#define PHASES_DT 0.1

static inline yoke_status create_phases(starpu_data_handle_t u, int side,
                                        const struct yoke_stencil_options *options,
                                        struct yoke_stencil **stencil)
{
    const double dt = PHASES_DT;
    const struct yoke_face wrap = {.kind = YOKE_FACE_PERIODIC};
    const struct yoke_stencil_spec spec = {.stages = {&separate},
                                           .size = {side, side},
                                           .faces = {{wrap, wrap}, {wrap, wrap}},
                                           .arguments = {YOKE_DATA("u", u), YOKE_NAMED(dt)}};
    return yoke_stencil_create(&spec, options, stencil);
}
