/* What a stencil computes: its stages' parameters, merged by name and matched with arguments. */
#pragma once

#include "yoke/stencil.h"

#include "forms/pass.h"

enum { YOKE_MAX_BODIES = YOKE_MAX_STAGES + 6, YOKE_MAX_SETTING_BYTES = 768 };

struct yoke_item {
    const struct yoke_parameter *parameter; /* Its first mention. */
    starpu_data_handle_t data;
    size_t offset; /* Of a value, among the settings. */
    /* As masks: the stages that read a field around or take a reduction's total, and those that
     * write either. */
    unsigned readers, writers;
    /* Fields of one type that no stage reads around together can take turns on one board in local
     * memory. `board` is the first of them, which keeps the stages that read any. */
    int board;
    unsigned board_readers;
};

struct yoke_items {
    int count;
    struct yoke_item of[YOKE_MAX_STENCIL_ARGUMENTS];
};

struct yoke_recipe {
    /* The stages, and then the faces' rules. */
    const struct yoke_kernel *bodies[YOKE_MAX_BODIES];
    struct yoke_reach reaches[YOKE_MAX_BODIES];
    int stage_count, body_count;
    bool uses_step;
    struct yoke_items fields, tables, values, reductions;

    int size[3];
    int faces[3][2]; /* As forms/pass.h gives them. */
    bool has_fixed_face;
    /* forms/cell.h's struct yoke_settings. */
    alignas(16) char settings[YOKE_MAX_SETTING_BYTES];
    size_t settings_size;

    /* Along each axis: how far a whole step reaches, and the farthest that one stage does. */
    int back[3], ahead[3], radii[3];
    /* For one cell: of all the fields, those written, those read around, and their boards. */
    int bytes, written_bytes, around_bytes, board_bytes;
    int stage_around_bytes[YOKE_MAX_STAGES], written_count;
    double flops;
};

yoke_status yoke_recipe_read(const struct yoke_stencil_spec *spec, struct yoke_recipe *recipe);
yoke_status yoke_recipe_set(struct yoke_recipe *recipe, struct yoke_stencil_argument value);

/* The most steps that a launch may take, given who reads reductions: 0 if not even a whole one. */
int yoke_recipe_most_depth(const struct yoke_recipe *recipe);

static inline bool yoke_recipe_wraps(const struct yoke_recipe *recipe, int axis)
{
    return recipe->faces[axis][0] == YOKE_WRAPS;
}

static inline double yoke_cells_in(const int size[3])
{
    return (double)size[0] * size[1] * size[2];
}

static inline int yoke_reach_points(struct yoke_reach reach)
{
    int points = 1;
    for (int axis = 0; axis < reach.axes; axis++)
        points =
            reach.box ? points * (1 + reach.back + reach.ahead) : points + reach.back + reach.ahead;
    return points;
}

static inline bool yoke_reach_covers(struct yoke_reach reach, const int offset[3])
{
    int moves = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int d = offset[axis];
        if (d && (axis >= reach.axes || d < -reach.back || d > reach.ahead))
            return false;
        moves += d != 0;
    }
    return reach.box || moves <= 1;
}

#define YOKE_REFUSE_STENCIL(format, ...) \
    yoke_fail(YOKE_INVALID, "stencil %s: " format, recipe->bodies[0]->name, ##__VA_ARGS__)
