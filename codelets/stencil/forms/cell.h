/* What every form starts from. It follows the user's text, and the lists that text.c writes:
 *
 *   YOKE_FIELDS(X)    X(type, name, stages that read around, stages that write, planes in a ring,
 *                     the kind of parameter that its old values come as)
 *   YOKE_AROUND(X), YOKE_WRITTEN(X), YOKE_FIXED(X)   those of them that any stage reads around,
 *                     that this kernel writes, and that a fixed face sets
 *   YOKE_TABLES(X), YOKE_SETTINGS(X)   X(type, name)
 *   YOKE_TOTALS(X)    X(type, name, index)
 *   YOKE_TERMS(X)     X(type, name, operation, stage) for each reduction
 *   YOKE_RECORDED(X)  those of them that this kernel keeps
 *   YOKE_STAGES(X)    X(stage, axes, back, ahead, lag), for those that this kernel runs
 *   YOKE_BODIES(X)    X(index, call) for each stage, and then each face's rule
 *   YOKE_OFFSETS(X)   X(stages that read there, dx, dy, dz)
 *
 * A set of stages is a mask. Nearly all here is constant once inlined, and what a stage does not
 * use is never loaded. */

#include "pass.h"

#define YOKE_HAS(stages, stage) ((stages) >> (stage) & 1)
#define YOKE_FOR_AXES(axis) \
    YOKE_UNROLL             \
    for (int axis = 0; axis < 3; axis++)

#define YOKE_MEMBER(type, name, rest...) type user_##name;
#define YOKE_INPUT_MEMBER(type, name, rest...) YOKE_GLOBAL const type *user_##name;
#define YOKE_SOURCE_MEMBER(type, name, rest...) YOKE_GLOBAL const type *user_##name[3];
#define YOKE_TARGET_MEMBER(type, name, rest...) YOKE_GLOBAL type *user_##name;

struct yoke_cell {
    YOKE_FIELDS(YOKE_MEMBER)
};

struct yoke_terms {
    YOKE_TERMS(YOKE_MEMBER)
    char never_empty;
};

/* recipe.c lays this out on the host. */
struct yoke_settings {
#if YOKE_HAS_FIXED_FACE
    double fixed[3][2];
#endif
    YOKE_SETTINGS(YOKE_MEMBER)
    char never_empty;
};

/* All that a kernel is given. A source is the pieces before, at and after the one to update. */
struct yoke_grid {
    struct yoke_pass pass;
    struct yoke_settings settings;
    struct {
        YOKE_FIELDS(YOKE_SOURCE_MEMBER)
    } sources;
    struct {
        YOKE_WRITTEN(YOKE_TARGET_MEMBER)
    } targets;
    struct {
        char never_empty;
        YOKE_TABLES(YOKE_INPUT_MEMBER)
        YOKE_TOTALS(YOKE_MEMBER)
    } inputs;
};

#if YOKE_SPLIT_AXIS
#define YOKE_SOURCE_PARAMETER(type, name, rest...) \
    YOKE_IN(type, before_##name), YOKE_IN(type, old_##name), YOKE_IN(type, after_##name),
#define YOKE_SOURCE_ARGUMENT(type, name, rest...) {before_##name, old_##name, after_##name},
#else
#define YOKE_SOURCE_PARAMETER(type, name, around, written, planes, BUFFER) BUFFER(type, old_##name),
#define YOKE_SOURCE_ARGUMENT(type, name, rest...) {old_##name, old_##name, old_##name},
#endif
#define YOKE_INPUT_PARAMETER(type, name, rest...) YOKE_IN(type, input_##name),
#define YOKE_TARGET_PARAMETER(type, name, rest...) YOKE_OUT(type, new_##name),
#define YOKE_TARGET_ARGUMENT(type, name, rest...) new_##name,
#define YOKE_TABLE_ARGUMENT(type, name) input_##name,
#define YOKE_TOTAL_ARGUMENT(type, name, index) input_##name[pass.total_at[index]],

/* In the order that passes.c gives them. The partial results of reductions follow. */
// clang-format off
#define YOKE_GRID_PARAMETERS                                              \
    YOKE_FIELDS(YOKE_SOURCE_PARAMETER) YOKE_TABLES(YOKE_INPUT_PARAMETER)  \
    YOKE_TOTALS(YOKE_INPUT_PARAMETER) YOKE_WRITTEN(YOKE_TARGET_PARAMETER) \
    YOKE_VALUE(struct yoke_pass, pass), YOKE_VALUE(struct yoke_settings, settings)
// clang-format on
#define YOKE_DECLARE_GRID(grid)               \
    const struct yoke_grid grid = {           \
        pass,                                 \
        settings,                             \
        {YOKE_FIELDS(YOKE_SOURCE_ARGUMENT)},  \
        {YOKE_WRITTEN(YOKE_TARGET_ARGUMENT)}, \
        {0, YOKE_TABLES(YOKE_TABLE_ARGUMENT) YOKE_TOTALS(YOKE_TOTAL_ARGUMENT)}}

/* Picks from a list of three. */
YOKE_INLINE int yoke_on(int axis, int x, int y, int z)
{
    return axis == 0 ? x : axis == 1 ? y : z;
}

YOKE_INLINE int yoke_face_at(int axis, bool high)
{
    return high ? yoke_on(axis, YOKE_HIGH_FACES) : yoke_on(axis, YOKE_LOW_FACES);
}

YOKE_INLINE bool yoke_is_periodic(int axis)
{
    return yoke_face_at(axis, false) == YOKE_WRAPS;
}

YOKE_INLINE int yoke_wrap(int index, int size)
{
    if ((unsigned)index >= (unsigned)size) {
        index %= size;
        index += index < 0 ? size : 0;
    }
    return index;
}

/* The index that stands in for one outside 0 to size - 1. */
YOKE_INLINE int yoke_confine(int axis, int index, int size)
{
    return yoke_is_periodic(axis) ? yoke_wrap(index, size) : min(max(index, 0), size - 1);
}

/* By how much the index is below 0, as a negative number, or above size - 1. */
YOKE_INLINE int yoke_excess(int index, int size)
{
    return index - min(max(index, 0), size - 1);
}

/* A cell's coordinate in the grid, from one that is counted on past a periodic face. */
YOKE_INLINE int yoke_in_grid(const struct yoke_grid *grid, int axis, int index)
{
    return yoke_is_periodic(axis) ? yoke_wrap(index, grid->pass.axes[axis].size) : index;
}

/* Where a cell is stored: in which of the three pieces, and at which element. */
struct yoke_address {
    int piece, element;
};

/* `row` is the coordinate along the split axis, counted on past a periodic face. */
YOKE_INLINE struct yoke_address yoke_address_of(const struct yoke_grid *grid, const int at[3],
                                                int row)
{
    const struct yoke_pass_axis *axes = grid->pass.axes, *split = &axes[YOKE_SPLIT_AXIS];
    const int piece = YOKE_SPLIT_AXIS ? (row >= split->begin) + (row >= split->end) : 1;
    const int inside = row - yoke_on(piece, split->low, split->begin, split->end);
    const int y = YOKE_SPLIT_AXIS == 1 ? inside : at[1];
    const int z = YOKE_SPLIT_AXIS == 2 ? inside : at[2];
    const struct yoke_address address = {piece, (z * axes[1].size + y) * axes[0].size + at[0]};
    return address;
}

#define YOKE_SOURCE(name, piece)                   \
    ((piece) == 1   ? grid->sources.user_##name[1] \
     : (piece) == 0 ? grid->sources.user_##name[0] \
                    : grid->sources.user_##name[2])
#define YOKE_LOAD_FIELD(type, name, rest...) \
    cell.user_##name = YOKE_SOURCE(name, address.piece)[address.element];
#define YOKE_STORE_FIELD(type, name, rest...) grid->targets.user_##name[element] = cell.user_##name;

YOKE_INLINE struct yoke_cell yoke_load_cell(const struct yoke_grid *grid,
                                            struct yoke_address address)
{
    struct yoke_cell cell;
    YOKE_FIELDS(YOKE_LOAD_FIELD)
    return cell;
}

YOKE_INLINE void yoke_store_cell(const struct yoke_grid *grid, int element,
                                 struct yoke_cell cell){YOKE_WRITTEN(YOKE_STORE_FIELD)}

#define YOKE_NO_TERM(type, name, how, rest...) terms.user_##name = YOKE_IDENTITY(how, type);

YOKE_INLINE struct yoke_terms yoke_no_terms(void)
{
    struct yoke_terms terms = {0};
    YOKE_TERMS(YOKE_NO_TERM)
    return terms;
}
