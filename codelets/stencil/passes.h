/* A stencil's state, and the launches that take it forward. */
#pragma once

#include "slabs.h"
#include "text.h"

struct yoke_piece_data {
    /* For each field: the user's buffer, and a second one if it is written. */
    starpu_data_handle_t buffers[YOKE_MAX_STENCIL_ARGUMENTS][2];
    starpu_data_handle_t partials[YOKE_MOST_TOTALS];
    /* These bring a rim to its slab's memory and to the neighbour's, and run nothing. */
    struct starpu_codelet to_owner, to_neighbour;
};

struct yoke_stencil {
    struct yoke_recipe recipe;
    struct yoke_slabs slabs;
    int64_t step;
    unsigned swapped; /* The fields that are in their second buffers now, as a mask. */
    /* By slab, by phase, and by duty. Each is made at its first use. */
    struct yoke_kernel *kernels[YOKE_MAX_SLABS][YOKE_MAX_STAGES][YOKE_DUTY_COUNT];
    struct yoke_kernel *collectors[YOKE_MOST_TOTALS];
    starpu_data_handle_t meeting; /* The resident form's counter, and its home. */
    unsigned first_meeting;
    struct yoke_piece_data data[];
};

static inline bool yoke_is_plain(const struct yoke_stencil *stencil)
{
    return stencil->slabs.tilings[0].form == YOKE_FORM_PLAIN;
}

/* A phase is the stages that one kernel runs: one in the plain form, and otherwise all. */
static inline int yoke_phase_count(const struct yoke_stencil *stencil)
{
    return yoke_is_plain(stencil) ? stencil->recipe.stage_count : 1;
}

yoke_status yoke_passes_make_kernel(struct yoke_stencil *stencil, int slab, int phase,
                                    enum yoke_duty duty);

/* Makes and compiles all that passes of this kind need, so that none fails half way. */
yoke_status yoke_passes_compile(struct yoke_stencil *stencil, enum yoke_duty duty);

/* Comes before a call's first pass. */
yoke_status yoke_passes_load_rims(struct yoke_stencil *stencil);

/* Takes `steps` steps in one pass on each piece. */
yoke_status yoke_passes_step(struct yoke_stencil *stencil, int steps, enum yoke_duty duty);

/* Leaves each field in the user's buffer. With `always`, it copies also those that are there.
 * The blocked forms copy with the kernel of this `duty`. */
yoke_status yoke_passes_settle(struct yoke_stencil *stencil, enum yoke_duty duty, bool always);
