/** @file
 * The types that the host and every device share. They hold only ints, so their layout agrees.
 */
#ifndef YOKE_LANGUAGE_TYPES_H
#define YOKE_LANGUAGE_TYPES_H

/** The indices that a launch covers: begin <= index < end, for x, y and z. */
struct yoke_range {
    int begin[3];
    int end[3];
};

/** The extents of one copy of a buffer, and its strides, in elements. x is contiguous. */
struct yoke_shape {
    int nx, ny, nz;
    int ldy, ldz;
};

enum yoke_operation { YOKE_OPERATION_SUM, YOKE_OPERATION_MIN, YOKE_OPERATION_MAX };

enum {
    YOKE_MAX_BUFFERS = 64,       /**< In one kernel, with the results of reductions. */
    YOKE_MAX_REDUCTIONS = 16,    /**< In one kernel. */
    YOKE_MAX_VALUE_BYTES = 1024, /**< All the values of one kernel together. */
    YOKE_MAX_LANES = 1024,       /**< In one team. AMD's OpenCL allows 256. */
    YOKE_MAX_RADIUS = 4,         /**< Of a stencil's stage. */
    YOKE_MAX_PARTIALS = 2048,    /**< The pieces that a reduction is cut into. */
};

#endif
