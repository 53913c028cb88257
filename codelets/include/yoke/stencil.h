/** @file
 * Running stencils: stages from a kernel file (language/stage.h), over a grid, many steps a launch.
 *
 *     extern struct yoke_kernel diffuse;
 *     const struct yoke_stencil_spec spec = {
 *         .stages = {&diffuse}, .size = {nx, ny},
 *         .arguments = {YOKE_DATA("t", t), YOKE_NAMED(rate)}};
 *     yoke_stencil_create(&spec, NULL, &stencil);
 *     yoke_stencil_advance(stencil, 1000);
 *
 * One thread at a time may use a stencil.
 */
#ifndef YOKE_STENCIL_H
#define YOKE_STENCIL_H

#include <yoke/yoke.h>

YOKE_PUBLIC_BEGIN

enum {
    YOKE_MAX_STAGES = 8,
    YOKE_MAX_STENCIL_ARGUMENTS = 32,
    YOKE_MAX_DEPTH = 64,
    YOKE_MAX_SLABS = 16,
};

/** The most cells in a grid, and along one side. */
#define YOKE_MAX_CELLS 2147483647
#define YOKE_MAX_STENCIL_SIDE 1000000000

/** What a stage reads beyond one face of the grid. Beyond a corner, x's face acts first. */
struct yoke_face {
    enum yoke_face_kind {
        YOKE_FACE_CLAMP,    /**< The nearest cell. */
        YOKE_FACE_FIXED,    /**< `value`, in each field that a stage writes. The others clamp. */
        YOKE_FACE_PERIODIC, /**< The other side of the grid, whose face must be periodic too. */
        YOKE_FACE_RULE,     /**< What `rule` makes of the nearest cell. */
    } kind;
    double value;
    /** A stage with no reach and no reduction. Its coordinate across the face is that of the
     * missing cell, and the others are inside the grid. */
    const struct yoke_kernel *rule;
};

/** What a stage's parameter of this name stands for.
 *
 * | parameter        | argument                                                                   |
 * |------------------|----------------------------------------------------------------------------|
 * | a field          | `data`: a vector with an element for each cell; x varies fastest, then y   |
 * | YOKE_IN          | `data`                                                                     |
 * | a reduction      | `data`: a vector of any length L; step k's result goes to element k % L    |
 * | YOKE_VALUE       | `value` and `size`, copied at once                                         |
 *
 * Before the first step, YOKE_TOTAL reads the last element of its reduction's vector. */
struct yoke_stencil_argument {
    const char *name;
    starpu_data_handle_t data;
    const void *value;
    size_t size;
};

#define YOKE_DATA(name, handle) {name, handle, NULL, 0}

/** A variable as the value of the same name. */
#define YOKE_NAMED(variable) {#variable, NULL, &(variable), sizeof(variable)}

/** How a device goes through the grid. What is left zero is chosen for the device and the grid. */
struct yoke_tiling {
    enum yoke_form {
        YOKE_FORM_AUTO,
        YOKE_FORM_PLAIN,     /**< A launch for each stage of each step: the reference. */
        YOKE_FORM_REGISTERS, /**< A tile's steps in registers and local memory, for GPUs. */
        YOKE_FORM_CACHE,     /**< A tile's steps as a wave through a core's cache, for CPUs. */
        /** As in registers, for a grid that fits the chip: tiles stay there, and swap halos. */
        YOKE_FORM_RESIDENT,
    } form;
    int depth;    /**< Steps in a launch, or between two swaps of halos. */
    int tile[3];  /**< A team's cells, with their halo. This needs a `form` and a `depth`. */
    int patch[3]; /**< With `tile`, in registers: the cells that each lane holds. */
};

/** A share of the grid along z, or in 2D along y, for one device. */
struct yoke_slab {
    int device;    /**< As yoke_device_at() counts them. */
    double weight; /**< Its part of the grid. With all zero, they follow the devices' speeds. */
};

struct yoke_stencil_spec {
    /** A step runs these in order, up to the first NULL. They and the rules share one file. */
    const struct yoke_kernel *stages[YOKE_MAX_STAGES];
    int size[3];                  /**< In cells. A zero for y or z counts as 1. */
    struct yoke_face faces[3][2]; /**< For each axis, the low face and the high one. */
    struct yoke_stencil_argument arguments[YOKE_MAX_STENCIL_ARGUMENTS];
};

/** Where and how a stencil runs. None of this changes more than the rounding. */
struct yoke_stencil_options {
    struct yoke_tiling tiling;
    /** With none, the whole grid goes to the backend of yoke_backend_name(). */
    struct yoke_slab slabs[YOKE_MAX_SLABS];
    int slab_count;
    /** Cuts the slabs for those devices, but lets the scheduler place them on any of their kind. */
    bool unpinned;
};

struct yoke_stencil;

/** Plans a stencil, or refuses one that is malformed or too large for its devices.
 *
 * @p options may be NULL. This touches no data.
 * Each field that is written gets a second buffer, on the device alone.
 * The kernels and the data must outlive the stencil. */
yoke_status yoke_stencil_create(const struct yoke_stencil_spec *spec,
                                const struct yoke_stencil_options *options,
                                struct yoke_stencil **stencil);

/** Compiles the kernels and moves the fields to their devices, and waits. Otherwise the first
 * steps do that. */
yoke_status yoke_stencil_prepare(struct yoke_stencil *stencil);

/** Submits @p steps steps, and does not wait for them.
 *
 * Between calls the program may use the data as it likes, in tasks or by acquiring it. Ask for
 * many steps at once: a launch takes many, and a call takes at least two launches. */
yoke_status yoke_stencil_advance(struct yoke_stencil *stencil, long steps);

/** Changes a value, for the steps that are submitted from now on. */
yoke_status yoke_stencil_set(struct yoke_stencil *stencil, struct yoke_stencil_argument value);

/** The tiling chosen for the @p slab-th slab, which is 0 for a grid that is not split. */
struct yoke_tiling yoke_stencil_tiling(const struct yoke_stencil *stencil, int slab);

/** Gives the first of its kernels, for yoke_kernel_text(). It lasts as long as the stencil. */
yoke_status yoke_stencil_kernel(struct yoke_stencil *stencil, struct yoke_kernel **kernel);

/** Waits for all tasks, and frees the stencil. Call it before yoke_shutdown(). NULL is ignored. */
void yoke_stencil_destroy(struct yoke_stencil *stencil);

YOKE_PUBLIC_END
#endif
