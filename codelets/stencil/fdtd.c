#include "yoke/fdtd.h"

#include "fdtd_rates.h"
#include "support/error.h"
#include "support/util.h"

#include <math.h>
#include <string.h>

extern struct yoke_kernel yoke_fdtd_magnetic, yoke_fdtd_electric, yoke_fdtd_probe;

#define LIGHT_SPEED 299792458.0
#define PERMEABILITY 1.25663706212e-6
#define PERMITTIVITY (1 / (PERMEABILITY * LIGHT_SPEED * LIGHT_SPEED))

static const double box_meters[3] = {0.05, 0.04, 0.03};

static double cells_a_meter(const int cells[3], int axis)
{
    return cells[axis] / box_meters[axis];
}

double yoke_fdtd_step_seconds(const int cells[3])
{
    return 1 / (LIGHT_SPEED * hypot(cells_a_meter(cells, 0),
                                    hypot(cells_a_meter(cells, 1), cells_a_meter(cells, 2))));
}

static struct fdtd_rates rates_in(const int cells[3], double medium)
{
    const double scale = yoke_fdtd_step_seconds(cells) / medium;
    return (struct fdtd_rates){scale * cells_a_meter(cells, 0), scale * cells_a_meter(cells, 1),
                               scale * cells_a_meter(cells, 2)};
}

yoke_status yoke_fdtd_create(const struct yoke_fdtd *box,
                             const struct yoke_stencil_options *options,
                             struct yoke_stencil **stencil)
{
    const int *cells = box->cells;
    for (int axis = 0; axis < 3; axis++) {
        if (cells[axis] < 1)
            return yoke_fail(YOKE_INVALID, "fdtd: the box needs a cell along %c", "xyz"[axis]);
        if (box->series[0] && (box->probe[axis] < 0 || box->probe[axis] >= cells[axis]))
            return yoke_fail(YOKE_INVALID, "fdtd: the probe's %c goes from 0 to %d, not %d",
                             "xyz"[axis], cells[axis] - 1, box->probe[axis]);
    }
    const struct fdtd_rates magnetic = rates_in(cells, PERMEABILITY),
                            electric = rates_in(cells, PERMITTIVITY);
    const struct fdtd_cell probe = {box->probe[0], box->probe[1], box->probe[2]};
    const struct yoke_face wall = {.kind = YOKE_FACE_FIXED};
    const struct yoke_stencil_argument always[] = {
        YOKE_DATA("ex", box->e[0]), YOKE_DATA("ey", box->e[1]), YOKE_DATA("ez", box->e[2]),
        YOKE_DATA("hx", box->h[0]), YOKE_DATA("hy", box->h[1]), YOKE_DATA("hz", box->h[2]),
        YOKE_NAMED(magnetic),       YOKE_NAMED(electric)};
    const struct yoke_stencil_argument probed[] = {
        YOKE_DATA("series_x", box->series[0]), YOKE_DATA("series_y", box->series[1]),
        YOKE_DATA("series_z", box->series[2]), YOKE_NAMED(probe)};
    struct yoke_stencil_spec spec = {.stages = {&yoke_fdtd_magnetic, &yoke_fdtd_electric,
                                                box->series[0] ? &yoke_fdtd_probe : nullptr},
                                     .size = {cells[0], cells[1], cells[2]},
                                     .faces = {{[1] = wall}, {[1] = wall}, {[1] = wall}}};
    memcpy(mempcpy(spec.arguments, always, sizeof always), probed,
           box->series[0] ? sizeof probed : 0);
    return yoke_stencil_create(&spec, options, stencil);
}

/* What a difference along the axis makes of the mode's wave number, halved. */
static double wave_number(const int cells[3], const int mode[3], int axis)
{
    return sin(mode[axis] * M_PI / (2 * cells[axis])) * cells_a_meter(cells, axis);
}

static double phase_of_a_step(const int cells[3], const int mode[3])
{
    const double k = hypot(wave_number(cells, mode, 0),
                           hypot(wave_number(cells, mode, 1), wave_number(cells, mode, 2)));
    return 2 * asin(LIGHT_SPEED * yoke_fdtd_step_seconds(cells) * k);
}

double yoke_fdtd_mode_frequency(const int cells[3], const int mode[3])
{
    return phase_of_a_step(cells, mode) / (2 * M_PI * yoke_fdtd_step_seconds(cells));
}

/* E is at right angles to the wave vector, as the vacuum holds no charge. */
static double amplitude_of(const int cells[3], const int mode[3], int component)
{
    if (!mode[0] || !mode[1])
        return component == (mode[0] ? 1 : 0);
    const double kx = wave_number(cells, mode, 0), ky = wave_number(cells, mode, 1),
                 kz = wave_number(cells, mode, 2);
    const double amplitudes[3] = {-kx * kz, -ky * kz, kx * kx + ky * ky};
    return amplitudes[component] / MAX(amplitudes[2], MAX(kx, ky) * kz);
}

static double shape_along(const int cells[3], const int mode[3], int component, int axis, int index)
{
    const double angle = mode[axis] * M_PI / cells[axis];
    return axis == component ? cos(angle * (index + 0.5)) : sin(angle * index);
}

/* Stores the mode times `scale` in `e`, or with an `error` raises that to their difference. */
static yoke_status visit_mode(const int cells[3], const int mode[3], double scale,
                              double *const e[3], double *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (mode[axis] < 0 || mode[axis] >= cells[axis])
            return yoke_fail(
                YOKE_INVALID,
                "fdtd: with %d cells along %c, a mode has from 0 to %d half waves there, not %d",
                cells[axis], "xyz"[axis], cells[axis] - 1, mode[axis]);
    if (!mode[0] + !mode[1] + !mode[2] > 1)
        return yoke_fail(YOKE_INVALID,
                         "fdtd: a cavity mode has half waves along two axes at least");
    AUTO_FREE double *row = calloc((size_t)cells[0], sizeof *row);
    if (!row)
        return yoke_fail_no_memory();
    for (int component = 0; component < 3; component++) {
        double *value = e[component];
        for (int x = 0; x < cells[0]; x++)
            row[x] = scale * amplitude_of(cells, mode, component) *
                     shape_along(cells, mode, component, 0, x);
        for (int z = 0; z < cells[2]; z++)
            for (int y = 0; y < cells[1]; y++) {
                const double factor = shape_along(cells, mode, component, 1, y) *
                                      shape_along(cells, mode, component, 2, z);
                for (int x = 0; x < cells[0]; x++, value++)
                    if (error)
                        *error =
                            isnan(*value) ? INFINITY : MAX(*error, fabs(*value - factor * row[x]));
                    else
                        *value = factor * row[x];
            }
    }
    return YOKE_OK;
}

yoke_status yoke_fdtd_mode_fill(const int cells[3], const int mode[3], double *const e[3])
{
    return visit_mode(cells, mode, 1, e, nullptr);
}

/* H is 0 half a step before E is given, so that is when E peaks. */
yoke_status yoke_fdtd_mode_error(const int cells[3], const int mode[3], long steps,
                                 double *const e[3], double *error)
{
    const double phase = phase_of_a_step(cells, mode);
    *error = 0;
    const double peak = 1 / cos(phase / 2);
    YOKE_TRY(visit_mode(cells, mode, peak * cos(((double)steps + 0.5) * phase), e, error));
    *error /= peak;
    return YOKE_OK;
}
