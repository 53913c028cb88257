/* The stencil interface, beside one-step kernels: Hotspot, Hotspot3D, FDTD and two examples. */

#include "advection/advection.h"
#include "bench.h"
#include "phases/phases.h"
#include "stencil/slabs.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <yoke/fdtd.h>
#include <yoke/hotspot.h>

#define BEYOND_CACHES 4e8

static yoke_status create_hotspot(const struct workload *workload, void *const *fields,
                                  struct yoke_stencil **stencil)
{
    const struct stencil_problem *p = &workload->problem;
    const struct yoke_stencil_options split = slab_on_each_device();
    return yoke_hotspot_create(&(struct yoke_hotspot){p->nx, p->ny, p->nz, fields[0], fields[2]},
                               workload->split_backend ? &split : nullptr, stencil);
}

static yoke_status create_fdtd(const struct workload *workload, void *const *fields,
                               struct yoke_stencil **stencil)
{
    const struct stencil_problem *p = &workload->problem;
    const struct yoke_fdtd box = {.cells = {p->nx, p->ny, p->nz},
                                  .e = {fields[0], fields[1], fields[2]},
                                  .h = {fields[3], fields[4], fields[5]}};
    return yoke_fdtd_create(&box, nullptr, stencil);
}

static yoke_status create_mixture(const struct workload *workload, void *const *fields,
                                  struct yoke_stencil **stencil)
{
    return create_phases(fields[0], workload->size, nullptr, stencil);
}

static yoke_status create_wind(const struct workload *workload, void *const *fields,
                               struct yoke_stencil **stencil)
{
    return create_advection(fields[0], workload->size, stencil);
}

static void describe_hotspot(struct workload *workload, size_t cells)
{
    struct stencil_problem *p = &workload->problem;
    const double thickness = 0.0005, area = 0.016 * 0.016 / p->nx / p->ny;
    const double dt =
        yoke_hotspot_step_seconds(&(struct yoke_hotspot){p->nx, p->ny, p->nz, nullptr, nullptr});
    const double scale = dt / (0.5 * 1.75e6 * thickness * area);
    p->power = (float)scale;
    p->x = p->y = (float)(scale * 200 * thickness);
    p->z = (float)(scale * 100 * area * p->nz / thickness);
    for (int i = 0; i < 3; i++)
        workload->fields[i].count = cells;
    workload->bytes = 12.0 * (double)cells;
    workload->create = create_hotspot;
    workload->cuda = cuda_hotspot;
    workload->openmp = openmp_hotspot;
    workload->opencl[0] = p->nz > 1 ? "hotspot_3d" : "hotspot";
}

static void describe_slabs(struct workload *workload, size_t cells)
{
    describe_hotspot(workload, cells);
    workload->split_backend = backend_for_slabs();
}

static void describe_fdtd(struct workload *workload, size_t cells)
{
    struct stencil_problem *p = &workload->problem;
    const int sides[] = {p->nx, p->ny, p->nz};
    const double light = 299792458, permeability = 1.25663706212e-6, meters[] = {0.05, 0.04, 0.03};
    for (int axis = 0; axis < 3; axis++) {
        const double slope = yoke_fdtd_step_seconds(sides) * sides[axis] / meters[axis];
        p->magnetic[axis] = slope / permeability;
        p->electric[axis] = slope * permeability * light * light;
    }
    for (int i = 0; i < 6; i++)
        workload->fields[i] = (struct field){.element = DOUBLES, .count = cells};
    workload->bytes = 144.0 * (double)cells;
    workload->signed_tolerance = 1e-9;
    workload->create = create_fdtd;
    workload->cuda = cuda_fdtd;
    workload->openmp = openmp_fdtd;
    workload->opencl[0] = "fdtd_magnetic";
    workload->opencl[1] = "fdtd_electric";
}

static void describe_torus(struct workload *workload, size_t cells)
{
    for (int i = 0; i < 2; i++)
        workload->fields[i] = (struct field){.element = DOUBLES, .count = cells, .offset = -1.5};
    workload->bytes = 16.0 * (double)cells;
}

static void describe_phases(struct workload *workload, size_t cells)
{
    describe_torus(workload, cells);
    workload->problem.dt = PHASES_DT;
    workload->signed_tolerance = 1e-7; /* Where two phases meet, small differences grow. */
    workload->create = create_mixture;
    workload->cuda = cuda_phases;
    workload->openmp = openmp_phases;
    workload->opencl[0] = "phases";
}

/* This one shows what an unseen stencil gets, so no model or tile may be fitted to it. */
static void describe_advection(struct workload *workload, size_t cells)
{
    describe_torus(workload, cells);
    workload->problem.cx = ADVECTION_CX;
    workload->problem.cy = ADVECTION_CY;
    workload->signed_tolerance = 1e-9;
    workload->create = create_wind;
    workload->cuda = cuda_advection;
    workload->openmp = openmp_advection;
    workload->opencl[0] = "advection";
}

/* A depth of 0 makes a cube. Each list of sides ends far beyond the caches, or as the paper's do.
 */
static const struct family {
    const char *name;
    void (*describe)(struct workload *workload, size_t cells);
    double height; /* For each cell of width. */
    int depth;
    int sides[8], quick_sides[3];
} families[] = {
    {"hotspot", describe_hotspot, 1, 1, {64, 199, 512, 1024, 2048, 4099, 8192}, {64, 2048}},
    {"hotspot-slabs", describe_slabs, 1, 1, {8192}, {0}},
    {"hotspot3d", describe_hotspot, 1, 8, {64, 512}, {512}},
    {"hotspot3d-cube", describe_hotspot, 1, 0, {101, 400}, {0}},
    {"fdtd", describe_fdtd, 0.8, 15, {25}, {25}},
    {"fdtd-flat", describe_fdtd, 1, 10, {50, 101, 200, 300}, {0}},
    {"fdtd-cube", describe_fdtd, 1, 0, {224}, {0}},
    {"phases", describe_phases, 1, 1, {64, 511, 1024, 2048, 6007}, {1024}},
    {"advection", describe_advection, 1, 1, {72, 601, 1536, 5801}, {601}},
};

static void measure_side(const struct family *family, int side)
{
    struct workload workload = {.name = family->name,
                                .size = side,
                                .problem = {.nx = side,
                                            .ny = (int)ceil(family->height * side),
                                            .nz = family->depth ? family->depth : side}};
    workload.cells = (double)side * workload.problem.ny * workload.problem.nz;
    if (!is_wanted(&workload))
        return;
    if (workload.cells > YOKE_MAX_CELLS)
        die(2, "a grid has %d cells at most", YOKE_MAX_CELLS);
    family->describe(&workload, (size_t)workload.cells);
    const double affordable =
        (settings.on_gpu ? 3e11 : 3e9 * MIN(settings.cores, 8)) / workload.bytes;
    workload.steps = (int)MAX(MIN(affordable, 10000) / (settings.quick ? 4 : 2), 16) * 2;
    workload.bytes = workload.bytes > BEYOND_CACHES && !workload.split_backend ? workload.bytes : 0;
    if (!workload.split_backend)
        MEASURE(&workload, native_peer() == &stream_peer ? &cuda_graph_peer : native_peer());
    else if (has_devices_to_share())
        MEASURE(&workload, &one_device_peer);
}

void stencil_suite(void)
{
    for (const struct family *family = families;
         family < families + sizeof families / sizeof *families; family++) {
        if (settings.size && (settings.workload || family->depth))
            measure_side(family, settings.size);
        for (const int *side = settings.quick ? family->quick_sides : family->sides;
             !settings.size && *side; side++)
            measure_side(family, *side);
    }
}
