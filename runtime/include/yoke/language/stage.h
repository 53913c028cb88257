/** @file
 * The kernel language's stencil stages. A stage updates one cell, and yoke/stencil.h runs it over
 * a grid.
 *
 *     YOKE_STAGE(diffuse, YOKE_STAR(2, 1), YOKE_FIELD_INOUT(float, t), YOKE_VALUE(float, rate))
 *     {
 *         YOKE_NEW(t) += rate * (YOKE_NEAR(t, -1, 0) + YOKE_NEAR(t, 1, 0) +
 *                                YOKE_NEAR(t, 0, -1) + YOKE_NEAR(t, 0, 1) - 4 * t);
 *     }
 *
 * Beside the parameters below, a stage takes YOKE_VALUE, YOKE_IN for a table, YOKE_SUM, YOKE_MIN,
 * YOKE_MAX and YOKE_COST. YOKE_FOR_2D and its kin name the cell's coordinates.
 *
 * A stage may be run more than once for a cell, with all but one result thrown away.
 */
#ifndef YOKE_LANGUAGE_STAGE_H
#define YOKE_LANGUAGE_STAGE_H

#define YOKE_STAGE YOKE_KERNEL

/** @name How far a stage reads
 * Along each of the first @p axes axes, @p radius cells either way: at most YOKE_MAX_RADIUS.
 * @{ */

/** Along one axis at a time. */
#define YOKE_STAR(axes, radius) YOKE_REACH(axes, radius, radius, 0)
/** Corners too. */
#define YOKE_BOX(axes, radius) YOKE_REACH(axes, radius, radius, 1)
/** One half of a star. Stages that use these in turn need half the halo. */
#define YOKE_FORWARD(axes, radius) YOKE_REACH(axes, 0, radius, 0)
#define YOKE_BACKWARD(axes, radius) YOKE_REACH(axes, radius, 0, 0)

/** @} @name Fields
 * A field has one element, of any type, for each cell. Its name stands for this cell's element
 * before the stage. Stages that use one name share the field.
 * @{ */

/** A field that is used at this cell alone. */
#define YOKE_CELL_IN(type, name) YOKE_FIELD((const type name), type, name, false, false)
#define YOKE_CELL_INOUT(type, name) \
    YOKE_FIELD((const type name, type *yoke_new_##name), type, name, false, true)

/** A field that is also read at the neighbours. */
#define YOKE_FIELD_IN(type, name) \
    YOKE_FIELD((const type name, const type *yoke_near_##name), type, name, true, false)
#define YOKE_FIELD_INOUT(type, name)                                                               \
    YOKE_FIELD((const type name, const type *yoke_near_##name, type *yoke_new_##name), type, name, \
               true, true)

/** The element at an offset, before the stage: YOKE_NEAR(name, dx[, dy[, dz]]).
 *
 * A constant offset beyond the stage's reach does not compile, and a computed one reads garbage.
 * Put YOKE_UNROLL before a loop over offsets. */
#define YOKE_NEAR(name, offsets...) YOKE_NEAR_PADDED(name, offsets, 0, 0, 0)

/** This cell's element after the stage, to assign to. It starts as the old one. */
#define YOKE_NEW(name) (*yoke_new_##name)

/** @} @name Other parameters
 * @{ */

/** The number of the step being taken, from 0. */
#define YOKE_STEP(name) \
    YOKE_PARAMETER((const int64_t name), (YOKE_DESCRIBE(YOKE_PARAMETER_STEP, int64_t, name)), 0)

/** The latest result of the reduction @p name. A launch then takes one step at most. */
#define YOKE_TOTAL(type, name) \
    YOKE_PARAMETER((const type name), (YOKE_DESCRIBE(YOKE_PARAMETER_TOTAL, type, name)), 0)

/** @} */

/* The rest serves the macros above. */

/* The side of the cube of neighbours. A stencil's text hides this with a macro. */
enum { yoke_near_side = 1 };

#ifndef YOKE_CHECK_OFFSET
#define YOKE_CHECK_OFFSET(dx, dy, dz) 0
#endif

#define YOKE_NEAR_INDEX(dx, dy, dz) (((dz) * yoke_near_side + (dy)) * yoke_near_side + (dx))
#define YOKE_NEAR_PADDED(name, dx, dy, dz, rest...) \
    yoke_near_##name[YOKE_NEAR_INDEX(dx, dy, dz) + YOKE_CHECK_OFFSET(dx, dy, dz)]

#define YOKE_FIELD(declaration, type, name, is_around, is_written)                          \
    YOKE_PARAMETER(declaration,                                                             \
                   (YOKE_DESCRIBE(YOKE_PARAMETER_FIELD, type, name), .around = (is_around), \
                    .written = (is_written)),                                               \
                   0)

/* The types carry the reach as constants. */
#define YOKE_REACH(axes, back, ahead, box)                                                     \
    YOKE_PARAMETER((char (*yoke_reach_axes)[axes], char (*yoke_reach_back)[(back) + 1],        \
                    char (*yoke_reach_ahead)[(ahead) + 1], char (*yoke_reach_box)[(box) + 1]), \
                   (.kind = YOKE_PARAMETER_REACH, .reach = {axes, back, ahead, box}), 0)

#endif
