/** @file
 * Makes a C compiler check a kernel file, and define a struct yoke_kernel for each kernel in it.
 *
 * The includer defines yoke_defines and yoke_source, the texts to compile at run time, and may
 * define YOKE_SUFFIX, which is added to the objects' names.
 */
#ifndef YOKE_LANGUAGE_DESCRIBE_H
#define YOKE_LANGUAGE_DESCRIBE_H

/* The macros declare names that a kernel need not use. */
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wint-to-pointer-cast"
#pragma GCC diagnostic error "-Wimplicit-function-declaration"

#include "host.h"
#include "signature.h"

#define YOKE_LANES_X 1
#define YOKE_LANES_Y 1
#ifndef YOKE_SUFFIX
#define YOKE_SUFFIX
#endif

#define YOKE_PARAMETER(declaration, description, cost, ...) \
    (declaration, description, cost, __VA_ARGS__)
#define YOKE_DECLARATION_OF(declaration, description, cost, member) YOKE_UNWRAP declaration
#define YOKE_DESCRIPTION_OF(declaration, description, cost, member) {YOKE_UNWRAP description}
#define YOKE_COST_OF(declaration, description, cost, member) (void)cost
#define YOKE_MEMBER_OF(declaration, description, cost, member) member

// clang-format off
#define YOKE_DESCRIBE(what, T, identifier)                                                    \
    .kind = (what), .name = #identifier, .type = #T, .size = sizeof(T),                       \
    .alignment = _Alignof(T), .type_class = _Generic(*(T *)0,                                 \
        float: YOKE_TYPE_FLOAT, double: YOKE_TYPE_DOUBLE, char: YOKE_TYPE_INT,                \
        signed char: YOKE_TYPE_INT, unsigned char: YOKE_TYPE_INT, short: YOKE_TYPE_INT,       \
        unsigned short: YOKE_TYPE_INT, int: YOKE_TYPE_INT, unsigned: YOKE_TYPE_INT,           \
        long: YOKE_TYPE_INT, unsigned long: YOKE_TYPE_INT, default: YOKE_TYPE_OTHER)

#define YOKE_KERNEL(kernel, ...)                                                              \
    static const struct yoke_parameter yoke_parameters_##kernel[] = {                         \
        YOKE_MAP(YOKE_DESCRIPTION_OF, __VA_ARGS__)};                                          \
    static struct yoke_cost yoke_cost_##kernel(double nx, double ny, double nz,               \
                                               const void *range_and_values)                  \
    {                                                                                         \
        const struct {                                                                        \
            struct yoke_range yoke_range;                                                     \
            YOKE_EACH(YOKE_MEMBER_OF, __VA_ARGS__)                                            \
        } *given = range_and_values;                                                          \
        struct yoke_cost cost = {0, 0};                                                       \
        YOKE_MAP(YOKE_COST_OF, __VA_ARGS__);                                                  \
        return cost;                                                                          \
    }                                                                                         \
    struct yoke_kernel YOKE_JOIN(kernel, YOKE_SUFFIX) = {                                     \
        #kernel, yoke_defines, yoke_source, yoke_parameters_##kernel,                         \
        sizeof yoke_parameters_##kernel / sizeof(struct yoke_parameter), yoke_cost_##kernel,  \
        0};                                                                                   \
    static inline void yoke_body_##kernel(const struct yoke_point yoke_at,                    \
                                          YOKE_MAP(YOKE_DECLARATION_OF, __VA_ARGS__))
// clang-format on

/* Only a constant times zero is a null pointer constant, which takes the other arm's type. */
#define YOKE_CONSTANT_OR_0(x) _Generic(1 ? (void *)((x) * 0L) : (int *)1, int *: (x), default: 0)
#define YOKE_IS_IN_REACH(axis, d)                                                        \
    (!(d) || ((axis) < sizeof *yoke_reach_axes && -(d) < (int)sizeof *yoke_reach_back && \
              (d) < (int)sizeof *yoke_reach_ahead))
#define YOKE_CHECK_CONSTANTS(dx, dy, dz)                                               \
    (0 * (int)sizeof(struct {                                                          \
         _Static_assert(YOKE_IS_IN_REACH(0, dx) && YOKE_IS_IN_REACH(1, dy) &&          \
                            YOKE_IS_IN_REACH(2, dz) &&                                 \
                            (sizeof *yoke_reach_box > 1 || !(dx) + !(dy) + !(dz) > 1), \
                        "this neighbour is beyond the reach that the stage declares"); \
         char never_empty;                                                             \
     }))
#define YOKE_CHECK_OFFSET(dx, dy, dz) \
    YOKE_CHECK_CONSTANTS(YOKE_CONSTANT_OR_0(dx), YOKE_CONSTANT_OR_0(dy), YOKE_CONSTANT_OR_0(dz))

#define YOKE_JOIN(a, b) YOKE_JOIN_NOW(a, b)
#define YOKE_JOIN_NOW(a, b) a##b

/* Applies a macro to each item of a list. Each rescan takes one more item. */
#define YOKE_MAP(macro, ...) YOKE_RESCAN_192(YOKE_MAP_NEXT(macro, __VA_ARGS__))
#define YOKE_MAP_NEXT(macro, item, ...) \
    macro item __VA_OPT__(, YOKE_MAP_LATER YOKE_NO_ARGUMENTS(macro, __VA_ARGS__))
#define YOKE_MAP_LATER() YOKE_MAP_NEXT
/* The same, with no commas between. */
#define YOKE_EACH(macro, ...) YOKE_RESCAN_192(YOKE_EACH_NEXT(macro, __VA_ARGS__))
#define YOKE_EACH_NEXT(macro, item, ...) \
    macro item __VA_OPT__(YOKE_EACH_LATER YOKE_NO_ARGUMENTS(macro, __VA_ARGS__))
#define YOKE_EACH_LATER() YOKE_EACH_NEXT
#define YOKE_NO_ARGUMENTS ()
#define YOKE_RESCAN_192(...) YOKE_RESCAN_64(YOKE_RESCAN_64(YOKE_RESCAN_64(__VA_ARGS__)))
#define YOKE_RESCAN_64(...) \
    YOKE_RESCAN_16(YOKE_RESCAN_16(YOKE_RESCAN_16(YOKE_RESCAN_16(__VA_ARGS__))))
#define YOKE_RESCAN_16(...) YOKE_RESCAN_4(YOKE_RESCAN_4(YOKE_RESCAN_4(YOKE_RESCAN_4(__VA_ARGS__))))
#define YOKE_RESCAN_4(...) YOKE_RESCAN(YOKE_RESCAN(YOKE_RESCAN(__VA_ARGS__)))
#define YOKE_RESCAN(...) __VA_ARGS__

#include "../language.h"

#endif
