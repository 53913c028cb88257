#include "passes.h"

#include "kernels/program.h"
#include "support/error.h"
#include "tasks/options.h"

#include <string.h>

enum { MAX_ACCESSES = 4 * YOKE_MAX_STENCIL_ARGUMENTS + 2 * YOKE_MOST_TOTALS + 1 };

struct launch {
    int phase, steps;
    enum yoke_duty duty;
};

struct accesses {
    int count;
    struct starpu_data_descr of[MAX_ACCESSES];
};

static unsigned stages_of(const struct yoke_stencil *stencil, int phase)
{
    return yoke_is_plain(stencil) ? 1U << phase : (1U << stencil->recipe.stage_count) - 1;
}

/* The items that these stages write, as a mask. */
static unsigned written_by(const struct yoke_items *items, unsigned stages)
{
    unsigned written = 0;
    for (int i = 0; i < items->count; i++)
        written |= items->of[i].writers & stages ? 1U << i : 0;
    return written;
}

yoke_status yoke_passes_make_kernel(struct yoke_stencil *stencil, int slab, int phase,
                                    enum yoke_duty duty)
{
    struct yoke_kernel **kernel = &stencil->kernels[slab][phase][duty];
    return *kernel ? YOKE_OK
                   : yoke_stencil_make_kernel(&stencil->slabs.sites[slab],
                                              &stencil->slabs.tilings[slab],
                                              stages_of(stencil, phase), duty, kernel);
}

static yoke_status compile(struct yoke_stencil *stencil, enum yoke_duty duty)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    for (int slab = 0; slab < stencil->slabs.count; slab++) {
        const struct yoke_job_site *site = &stencil->slabs.sites[slab];
        for (int phase = 0; phase < yoke_phase_count(stencil); phase++) {
            YOKE_TRY(yoke_passes_make_kernel(stencil, slab, phase, duty));
            YOKE_TRY(yoke_kernel_load(stencil->kernels[slab][phase][duty], site->device));
        }
        for (int i = 0; duty == YOKE_STEPS_AND_RECORDS && i < recipe->reductions.count; i++) {
            if (!stencil->collectors[i])
                YOKE_TRY(yoke_stencil_make_collector(recipe, &recipe->reductions.of[i],
                                                     &stencil->collectors[i]));
            YOKE_TRY(yoke_kernel_load(stencil->collectors[i], site->device));
        }
    }
    return YOKE_OK;
}

yoke_status yoke_passes_compile(struct yoke_stencil *stencil, enum yoke_duty duty)
{
    YOKE_TRY(compile(stencil, duty));
    return yoke_is_plain(stencil) ? compile(stencil, YOKE_COPIES) : YOKE_OK;
}

static void add(struct accesses *accesses, starpu_data_handle_t handle,
                enum starpu_data_access_mode mode)
{
    accesses->of[accesses->count++] = (struct starpu_data_descr){handle, mode};
}

/* In the order of forms/cell.h's YOKE_GRID_PARAMETERS. */
static void list_accesses(const struct yoke_stencil *stencil, int index, struct launch launch,
                          struct accesses *accesses)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    const struct yoke_piece *piece = &stencil->slabs.pieces[index];
    const struct yoke_piece_data *data = stencil->data;
    const unsigned stages = stages_of(stencil, launch.phase);
    const bool is_resident = stencil->slabs.tilings[0].form == YOKE_FORM_RESIDENT;
    accesses->count = 0;
    for (int i = 0; i < recipe->fields.count; i++) {
        const unsigned now = stencil->swapped >> i & 1;
        if (stencil->slabs.split_axis)
            add(accesses, data[piece->before].buffers[i][now], STARPU_R);
        add(accesses, data[index].buffers[i][now],
            is_resident && recipe->fields.of[i].writers ? STARPU_RW : STARPU_R);
        if (stencil->slabs.split_axis)
            add(accesses, data[piece->after].buffers[i][now], STARPU_R);
    }
    for (int i = 0; i < recipe->tables.count; i++)
        add(accesses, recipe->tables.of[i].data, STARPU_R);
    for (int i = 0; i < recipe->reductions.count; i++)
        if (recipe->reductions.of[i].readers)
            add(accesses, recipe->reductions.of[i].data, STARPU_R);
    for (int i = 0; i < recipe->fields.count; i++)
        if (recipe->fields.of[i].writers & stages)
            add(accesses, data[index].buffers[i][!(stencil->swapped >> i & 1)], STARPU_W);
    for (int i = 0; launch.duty == YOKE_STEPS_AND_RECORDS && i < recipe->reductions.count; i++)
        if (recipe->reductions.of[i].writers & stages)
            add(accesses, data[index].partials[i], STARPU_W);
    if (is_resident)
        add(accesses, stencil->meeting, STARPU_RW);
}

/* A value that no stage needs stays zero, so that the launches repeat exactly. */
static void describe_pass(const struct yoke_stencil *stencil, const struct yoke_piece *piece,
                          struct launch launch, struct yoke_pass *pass)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    memset(pass, 0, sizeof *pass);
    pass->first_step = recipe->uses_step ? stencil->step : 0;
    pass->steps = launch.steps;
    pass->depth = stencil->slabs.depth;
    memcpy(pass->axes, piece->axes, sizeof pass->axes);
    for (int i = 0; i < recipe->reductions.count; i++) {
        const struct yoke_item *reduction = &recipe->reductions.of[i];
        if (!reduction->readers)
            continue;
        const int64_t length = starpu_vector_get_nx(reduction->data);
        const bool is_done = reduction->writers < 1U << launch.phase;
        pass->total_at[i] = (unsigned)((stencil->step + length - !is_done) % length);
    }
}

/* A slab's pieces keep to one CPU worker too. Side by side, a rim could take all the idle cores,
 * and leave the rest of the slab with one. */
static int worker_for(const struct yoke_slabs *slabs, int slab)
{
    const struct yoke_device *device = slabs->sites[slab].device;
    if (device->backend->worker_type == STARPU_CPU_WORKER)
        return slabs->split_axis ? device->first_worker + slab % device->workers : -1;
    return slabs->is_pinned ? device->first_worker : -1;
}

static yoke_status insert_on(const struct yoke_stencil *stencil, const struct yoke_piece *piece,
                             struct yoke_kernel *kernel, struct yoke_range range,
                             const struct accesses *accesses, const void *first_value,
                             size_t first_size, const void *second_value, size_t second_size)
{
    const struct yoke_device *device = stencil->slabs.sites[piece->slab].device;
    return yoke_task_insert(kernel, YOKE_ARG(range), STARPU_DATA_MODE_ARRAY, accesses->of,
                            accesses->count, STARPU_VALUE, first_value, first_size, STARPU_VALUE,
                            second_value, second_size, STARPU_EXECUTE_WHERE,
                            (unsigned long long)yoke_device_where(device), STARPU_EXECUTE_ON_WORKER,
                            worker_for(&stencil->slabs, piece->slab), STARPU_PRIORITY,
                            STARPU_DEFAULT_PRIO + piece->is_rim, 0);
}

static yoke_status launch_piece(const struct yoke_stencil *stencil, int index, struct launch launch)
{
    const struct yoke_piece *piece = &stencil->slabs.pieces[index];

    struct yoke_range range;
    for (int axis = 0; axis < 3; axis++) {
        range.begin[axis] = yoke_is_plain(stencil) ? piece->axes[axis].begin : 0;
        range.end[axis] = yoke_is_plain(stencil) ? piece->axes[axis].end : piece->axes[axis].tiles;
    }
    struct accesses accesses;
    struct yoke_pass pass;
    list_accesses(stencil, index, launch, &accesses);
    describe_pass(stencil, piece, launch, &pass);
    return insert_on(stencil, piece, stencil->kernels[piece->slab][launch.phase][launch.duty],
                     range, &accesses, &pass, sizeof pass, stencil->recipe.settings,
                     stencil->recipe.settings_size);
}

static yoke_status deliver(struct starpu_codelet *delivery, starpu_data_handle_t rim)
{
    struct starpu_task *task = starpu_task_create();
    task->cl = delivery;
    task->handles[0] = rim;
    return yoke_task_submit(task);
}

static bool joins_two_devices(const struct yoke_piece_data *rim)
{
    const unsigned own = (unsigned)rim->to_owner.nodes[0],
                   across = (unsigned)rim->to_neighbour.nodes[0];
    return own != across && starpu_node_get_kind(own) != STARPU_CPU_RAM &&
           starpu_node_get_kind(across) != STARPU_CPU_RAM;
}

/* A rim that came after the cores would be taken from the first device to get it. That copy waits
 * for the two devices' other copies, and theirs for it, so the cores would load one by one. */
yoke_status yoke_passes_load_rims(struct yoke_stencil *stencil)
{
    const struct yoke_slabs *slabs = &stencil->slabs;
    for (int index = 0; slabs->is_pinned && index < slabs->piece_count; index++) {
        struct yoke_piece_data *data = &stencil->data[index];
        if (!slabs->pieces[index].is_rim || !joins_two_devices(data))
            continue;
        for (int i = 0; i < stencil->recipe.fields.count; i++) {
            starpu_data_handle_t rim = data->buffers[i][stencil->swapped >> i & 1];
            YOKE_TRY(deliver(&data->to_owner, rim));
            YOKE_TRY(deliver(&data->to_neighbour, rim));
        }
    }
    return YOKE_OK;
}

/* StarPU would fetch a rim only once its reader is ready, which is after that device's core. */
static yoke_status send_rim(struct yoke_stencil *stencil, int index, int phase)
{
    struct yoke_piece_data *data = &stencil->data[index];
    const unsigned written = written_by(&stencil->recipe.fields, stages_of(stencil, phase));
    for (int i = 0; i < stencil->recipe.fields.count; i++)
        if (written >> i & 1)
            YOKE_TRY(deliver(&data->to_neighbour, data->buffers[i][!(stencil->swapped >> i & 1)]));
    return YOKE_OK;
}

/* The rims go first, as other devices wait for them. */
static yoke_status launch_everywhere(struct yoke_stencil *stencil, struct launch launch)
{
    const struct yoke_slabs *slabs = &stencil->slabs;
    for (int i = 0; i < slabs->piece_count; i++)
        if (slabs->pieces[i].is_rim) {
            YOKE_TRY(launch_piece(stencil, i, launch));
            if (slabs->is_pinned)
                YOKE_TRY(send_rim(stencil, i, launch.phase));
        }
    for (int i = 0; i < slabs->piece_count; i++)
        if (!slabs->pieces[i].is_rim)
            YOKE_TRY(launch_piece(stencil, i, launch));
    return YOKE_OK;
}

static yoke_status collect(const struct yoke_stencil *stencil, int reduction, int steps)
{
    starpu_data_handle_t series = stencil->recipe.reductions.of[reduction].data;
    const unsigned length = starpu_vector_get_nx(series);
    /* Of steps that would share an element, the last is the one that counts. */
    const struct yoke_range range =
        yoke_range_make(MAX(steps - (long)length, 0), steps, 0, 1, 0, 1);
    const struct yoke_series_place place = {(unsigned)(stencil->step % length), length};
    for (int i = 0; i < stencil->slabs.piece_count; i++) {
        const struct yoke_piece *piece = &stencil->slabs.pieces[i];
        const struct yoke_partials_shape shape = {MAX(yoke_piece_teams(piece), 1), i > 0};
        struct accesses accesses;
        accesses.count = 0;
        add(&accesses, stencil->data[i].partials[reduction], STARPU_R);
        add(&accesses, series, STARPU_RW);
        YOKE_TRY(insert_on(stencil, piece, stencil->collectors[reduction], range, &accesses, &shape,
                           sizeof shape, &place, sizeof place));
    }
    return YOKE_OK;
}

yoke_status yoke_passes_step(struct yoke_stencil *stencil, int steps, enum yoke_duty duty)
{
    const struct yoke_recipe *recipe = &stencil->recipe;
    for (int phase = 0; phase < yoke_phase_count(stencil); phase++) {
        const unsigned stages = stages_of(stencil, phase);
        YOKE_TRY(launch_everywhere(stencil, (struct launch){phase, steps, duty}));
        stencil->swapped ^= written_by(&recipe->fields, stages);
        for (int i = 0; duty == YOKE_STEPS_AND_RECORDS && i < recipe->reductions.count; i++)
            if (recipe->reductions.of[i].writers & stages)
                YOKE_TRY(collect(stencil, i, steps));
    }
    stencil->step += steps;
    return YOKE_OK;
}

yoke_status yoke_passes_settle(struct yoke_stencil *stencil, enum yoke_duty duty, bool always)
{
    for (int phase = 0; phase < yoke_phase_count(stencil); phase++) {
        const unsigned fields = written_by(&stencil->recipe.fields, stages_of(stencil, phase));
        if (always || stencil->swapped & fields)
            YOKE_TRY(launch_everywhere(
                stencil, (struct launch){phase, 0, yoke_is_plain(stencil) ? YOKE_COPIES : duty}));
        stencil->swapped &= ~fields;
    }
    return YOKE_OK;
}
