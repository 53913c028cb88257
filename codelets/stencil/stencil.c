#include "batching/recording.h"
#include "passes.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/ordered.h"

#include <limits.h>

static struct starpu_data_filter filter_for(const struct yoke_slabs *slabs, uint32_t *lengths)
{
    for (int i = 0; i < slabs->piece_count; i++)
        lengths[i] = yoke_piece_cells(&slabs->pieces[i]);
    return (struct starpu_data_filter){.filter_func = starpu_vector_filter_list,
                                       .nchildren = (unsigned)slabs->piece_count,
                                       .filter_arg_ptr = lengths};
}

/* With no home, it takes memory only where it is used. */
static starpu_data_handle_t register_scratch(size_t count, const struct yoke_item *like)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, -1, 0, (uint32_t)count, (size_t)like->parameter->size);
    return yoke_ordered(handle);
}

/* StarPU switches between a planned partition and the whole as tasks ask for either. */
static void register_data(struct yoke_stencil *stencil)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    const struct yoke_slabs *slabs = &stencil->slabs;
    uint32_t lengths[YOKE_MAX_PIECES];
    struct starpu_data_filter filter = filter_for(slabs, lengths);
    for (int i = 0; i < recipe->fields.count; i++) {
        const struct yoke_item *field = &recipe->fields.of[i];
        starpu_data_handle_t pieces[YOKE_MAX_PIECES] = {field->data};
        if (slabs->split_axis)
            starpu_data_partition_plan(field->data, &filter, pieces);
        for (int piece = 0; piece < slabs->piece_count; piece++) {
            stencil->data[piece].buffers[i][0] = pieces[piece];
            stencil->data[piece].buffers[i][1] =
                field->writers ? register_scratch(lengths[piece], field) : nullptr;
        }
    }
    starpu_variable_data_register(&stencil->meeting, STARPU_MAIN_RAM,
                                  (uintptr_t)&stencil->first_meeting,
                                  sizeof stencil->first_meeting);
    yoke_ordered(stencil->meeting);
    for (int i = 0; i < recipe->reductions.count; i++)
        for (int piece = 0; piece < slabs->piece_count; piece++)
            stencil->data[piece].partials[i] = register_scratch(
                (size_t)slabs->pass_steps * (size_t)MAX(yoke_piece_teams(&slabs->pieces[piece]), 1),
                &recipe->reductions.of[i]);
}

static struct starpu_codelet delivery_to(unsigned node)
{
    return (struct starpu_codelet){.name = "yoke_send_rim",
                                   .where = STARPU_NOWHERE,
                                   .nbuffers = 1,
                                   .modes = {STARPU_R},
                                   .specific_nodes = 1,
                                   .nodes = {(int)node}};
}

static void address_rims(struct yoke_stencil *stencil)
{
    const struct yoke_slabs *slabs = &stencil->slabs;
    for (int i = 0; i < slabs->piece_count; i++) {
        const struct yoke_piece *piece = &slabs->pieces[i];
        if (!piece->is_rim)
            continue;
        stencil->data[i].to_owner = delivery_to(slabs->sites[piece->slab].device->memory_node);
        stencil->data[i].to_neighbour = delivery_to(yoke_node_across(slabs, piece));
    }
}

static void unregister_data(struct yoke_stencil *stencil)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    const int count = stencil->slabs.piece_count;
    for (int i = 0; i < recipe->fields.count; i++) {
        starpu_data_handle_t pieces[YOKE_MAX_PIECES];
        for (int piece = 0; piece < count; piece++) {
            pieces[piece] = stencil->data[piece].buffers[i][0];
            if (recipe->fields.of[i].writers)
                starpu_data_unregister_no_coherency(stencil->data[piece].buffers[i][1]);
        }
        if (stencil->slabs.split_axis)
            starpu_data_partition_clean(recipe->fields.of[i].data, (unsigned)count, pieces);
    }
    starpu_data_unregister_no_coherency(stencil->meeting);
    for (int i = 0; i < recipe->reductions.count; i++)
        for (int piece = 0; piece < count; piece++)
            starpu_data_unregister_no_coherency(stencil->data[piece].partials[i]);
}

yoke_status yoke_stencil_create(const struct yoke_stencil_spec *spec,
                                const struct yoke_stencil_options *options,
                                struct yoke_stencil **made)
{
    YOKE_TRY(yoke_require_running());
    if (!spec || !made)
        return yoke_fail(YOKE_INVALID, "a stencil needs a spec, and a place to go");
    static const struct yoke_stencil_options defaults;
    options = options ? options : &defaults;
    const size_t pieces = 3 * (size_t)MIN(MAX(options->slab_count, 1), YOKE_MAX_SLABS);
    struct yoke_stencil *stencil = calloc(1, sizeof *stencil + pieces * sizeof *stencil->data);
    if (!stencil)
        return yoke_fail_no_memory();
    yoke_status status = yoke_recipe_read(spec, &stencil->recipe);
    if (status == YOKE_OK)
        status = yoke_slabs_plan(&stencil->recipe, options, &stencil->slabs);
    if (status != YOKE_OK) {
        free(stencil);
        return status;
    }
    register_data(stencil);
    address_rims(stencil);
    *made = stencil;
    return YOKE_OK;
}

/* How many of a call's last steps have a result that is not overwritten unread. */
static long recorded_steps(const struct yoke_recipe *recipe)
{
    long steps = 0;
    for (int i = 0; i < recipe->reductions.count; i++) {
        const struct yoke_item *reduction = &recipe->reductions.of[i];
        steps =
            MAX(steps, reduction->readers ? LONG_MAX : (long)starpu_vector_get_nx(reduction->data));
    }
    return steps;
}

static enum yoke_duty duty_for(bool records)
{
    return records ? YOKE_STEPS_AND_RECORDS : YOKE_STEPS;
}

/* Launches carry the step's number, and rims are sent by tasks that no recording sees. */
static yoke_status refuse_recording(const struct yoke_recipe *recipe)
{
    return yoke_current_recording ? YOKE_REFUSE_STENCIL("its steps cannot be recorded") : YOKE_OK;
}

yoke_status yoke_stencil_prepare(struct yoke_stencil *stencil)
{
    YOKE_TRY(refuse_recording(&stencil->recipe));
    const long recorded = recorded_steps(&stencil->recipe);
    YOKE_TRY(yoke_passes_load_rims(stencil));
    for (enum yoke_duty duty = duty_for(recorded == LONG_MAX); duty <= duty_for(recorded > 0);
         duty++) {
        YOKE_TRY(yoke_passes_compile(stencil, duty));
        YOKE_TRY(yoke_passes_settle(stencil, duty, true));
    }
    return yoke_wait();
}

/* An even number of passes leaves the fields where they began, so the end is cut to give one. The
 * last is short, as it may be the only one to reduce. */
static int next_depth(const struct yoke_stencil *stencil, long left)
{
    return (int)MIN(stencil->swapped || left == 1 ? left : left - 1, stencil->slabs.pass_steps);
}

yoke_status yoke_stencil_advance(struct yoke_stencil *stencil, long steps)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    YOKE_TRY(refuse_recording(recipe));
    if (steps < 0)
        return YOKE_REFUSE_STENCIL("it cannot take %ld steps", steps);
    const long recorded = recorded_steps(recipe);
    if (steps > recorded)
        YOKE_TRY(yoke_passes_compile(stencil, YOKE_STEPS));
    if (steps && recorded)
        YOKE_TRY(yoke_passes_compile(stencil, YOKE_STEPS_AND_RECORDS));
    if (steps)
        YOKE_TRY(yoke_passes_load_rims(stencil));
    for (long left = steps; left > 0;) {
        const int depth = next_depth(stencil, left);
        left -= depth;
        YOKE_TRY(yoke_passes_step(stencil, depth, duty_for(left < recorded)));
    }
    return yoke_passes_settle(stencil, duty_for(recorded > 0), false);
}

yoke_status yoke_stencil_set(struct yoke_stencil *stencil, struct yoke_stencil_argument value)
{
    return yoke_recipe_set(&stencil->recipe, value);
}

struct yoke_tiling yoke_stencil_tiling(const struct yoke_stencil *stencil, int slab)
{
    return slab >= 0 && slab < stencil->slabs.count ? stencil->slabs.tilings[slab]
                                                    : (struct yoke_tiling){0};
}

yoke_status yoke_stencil_kernel(struct yoke_stencil *stencil, struct yoke_kernel **kernel)
{
    const enum yoke_duty duty = duty_for(stencil->recipe.reductions.count);
    YOKE_TRY(yoke_passes_make_kernel(stencil, 0, 0, duty));
    *kernel = stencil->kernels[0][0][duty];
    return YOKE_OK;
}

void yoke_stencil_destroy(struct yoke_stencil *stencil)
{
    if (!stencil)
        return;
    unregister_data(stencil);
    starpu_task_wait_for_all();
    for (int slab = 0; slab < stencil->slabs.count; slab++)
        for (int phase = 0; phase < yoke_phase_count(stencil); phase++)
            for (int duty = 0; duty < YOKE_DUTY_COUNT; duty++)
                yoke_kernel_destroy(stencil->kernels[slab][phase][duty]);
    for (int i = 0; i < stencil->recipe.reductions.count; i++)
        yoke_kernel_destroy(stencil->collectors[i]);
    free(stencil);
}
