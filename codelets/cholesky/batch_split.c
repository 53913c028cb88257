/* A batch in StarPU's data, on several devices. One task at a time may write the batch's vector, so
 * the device that holds it copies the members out to parcels, and their results back. */

#include "batch.h"
#include "batching/recording.h"

extern struct yoke_kernel yoke_pack_members, yoke_pack_members_f32, yoke_unpack_members,
    yoke_unpack_members_f32;

struct label {
    starpu_data_handle_t members;
    starpu_data_handle_t faults; /* For a solve, the parcel's own `info` serves. */
};

struct split {
    const struct yoke_batch_job *whole;
    const struct yoke_device *holder;
    struct yoke_deal deal;
    struct label *labels; /* One for each parcel. */
};

static const struct yoke_device *find_holder(const struct yoke_cholesky_plan *plan,
                                             starpu_data_handle_t values)
{
    for (int i = 0; i < plan->device_count; i++)
        if (starpu_data_is_on_node(values, plan->devices[i]->memory_node))
            return plan->devices[i];
    return plan->devices[0];
}

static const struct yoke_matrices *matrices_of(const struct yoke_batch_job *job, bool sides)
{
    return sides ? &job->sides : &job->batch.matrices;
}

static starpu_data_handle_t faults_of(const struct split *split, uint32_t index)
{
    starpu_data_handle_t faults = split->labels[index].faults;
    return faults ? faults : split->deal.parcels[index].job.batch.info;
}

static yoke_status pack(const struct split *split, uint32_t index, bool sides)
{
    const struct yoke_batch_job *whole = split->whole, *part = &split->deal.parcels[index].job;
    const struct yoke_matrices *from = matrices_of(whole, sides), *to = matrices_of(part, sides);
    const struct yoke_packing packing = {whole->call, sides};
    return yoke_task_insert(
        KERNEL_FOR(from->values, yoke_pack_members), YOKE_RANGE(part->batch.count), STARPU_R,
        from->values, STARPU_R, from->starts, STARPU_R, from->strides, STARPU_R,
        whole->batch.orders, STARPU_R,
        whole->call.sides.columns ? whole->batch.info : whole->batch.orders, STARPU_R,
        split->labels[index].members, STARPU_W, to->values, STARPU_R, to->starts, STARPU_R,
        part->batch.orders, STARPU_RW, faults_of(split, index), YOKE_ARG(packing),
        ON_DEVICE(split->holder, true));
}

static yoke_status unpack(const struct split *split, uint32_t index)
{
    const struct yoke_batch_job *whole = split->whole, *part = &split->deal.parcels[index].job;
    const bool sides = whole->call.sides.columns;
    const struct yoke_matrices *from = matrices_of(part, sides), *to = matrices_of(whole, sides);
    const struct yoke_packing packing = {whole->call, sides};
    return yoke_task_insert(
        KERNEL_FOR(to->values, yoke_unpack_members), YOKE_RANGE(part->batch.count), STARPU_RW,
        to->values, STARPU_R, to->starts, STARPU_R, to->strides,
        index || sides ? STARPU_RW : yoke_batch_info_mode(&whole->batch), whole->batch.info,
        STARPU_R, split->labels[index].members, STARPU_R, from->values, STARPU_R, from->starts,
        STARPU_R, part->batch.orders, STARPU_R, faults_of(split, index), STARPU_R, part->batch.info,
        YOKE_ARG(packing), ON_DEVICE(split->holder, true));
}

static yoke_status send(struct split *split, uint32_t index)
{
    struct yoke_parcel *parcel = &split->deal.parcels[index];
    struct label *label = &split->labels[index];
    YOKE_TRY(yoke_parcel_open(&split->deal, parcel));
    label->members = yoke_batch_vector(parcel->members, (size_t)parcel->count, sizeof(int));
    if (parcel->job.call.sides.columns) {
        YOKE_TRY(pack(split, index, false));
        return pack(split, index, true);
    }
    label->faults = yoke_batch_zeros(parcel->count);
    return pack(split, index, false);
}

/* All is packed first, so that no device waits for the holder to finish a parcel of its own. */
static yoke_status submit_parcels(struct split *split)
{
    struct yoke_parcel *parcels = split->deal.parcels;
    for (uint32_t i = 0; i < split->deal.count; i++)
        YOKE_TRY(send(split, i));
    for (uint32_t i = 0; i < split->deal.count; i++)
        YOKE_TRY(yoke_batch_submit(&parcels[i].job, parcels[i].plan));
    for (uint32_t i = 0; i < split->deal.count; i++)
        YOKE_TRY(unpack(split, i));
    return YOKE_OK;
}

yoke_status yoke_batch_split(const struct yoke_batch_job *job,
                             const struct yoke_cholesky_plan *plan)
{
    if (!yoke_may_wait() || yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "a batch on several devices has no place in a task, a "
                                       "callback or a recording");
    starpu_data_handle_t values = job->batch.matrices.values;
    struct split split = {.whole = job,
                          .holder = find_holder(plan, values),
                          .deal = {.call = job->call,
                                   .element_size = starpu_vector_get_elemsize(values),
                                   .orders = plan->orders}};
    yoke_status status = yoke_deal_out(&split.deal, plan->devices, plan->device_count);
    if (status == YOKE_OK)
        status = (split.labels = calloc(split.deal.count, sizeof *split.labels))
                     ? submit_parcels(&split)
                     : yoke_fail_no_memory();
    for (uint32_t i = 0; split.labels && i < split.deal.count; i++) {
        yoke_batch_drop(split.labels[i].members);
        yoke_batch_drop(split.labels[i].faults);
    }
    free(split.labels);
    yoke_deal_free(&split.deal);
    return status;
}
