/* Submitting a workload's tasks, and bringing its result home. */

#include "workload.h"

#include "batching/recording.h"
#include "machine.h"
#include "support/error.h"
#include "tasks/ordered.h"

#include <string.h>

/* A step over less is done on one GPU, in a replay, sooner than its tasks reach several. */
#define LEAST_SHARED_LOOP_BYTES 0x1p27

struct piece {
    starpu_data_handle_t handle;
    bool is_due[STARPU_MAXNODES]; /* Where tasks are pinned: its latest value is there, or will be.
                                   */
};

struct run {
    const struct yoke_workload *workload;
    const int *workers; /* Or NULL. */
    bool has_one_device;
    struct piece *pieces; /* Each field has room for one a part. */
};

static struct piece *piece_at(const struct run *run, int field, int part)
{
    const struct yoke_workload *workload = run->workload;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a split field has a part
    return &run->pieces[field * workload->parts +
                        (workload->fields[field].cut == SPLIT ? part : 0)];
}

static void register_pieces(const struct run *run)
{
    const struct yoke_workload *workload = run->workload;
    for (int i = 0; i < MAX_FIELDS; i++)
        for (int part = 0; part < piece_count(workload, i); part++) {
            const struct field *field = &workload->fields[i];
            const size_t offset = (size_t)first_row(workload, i, part) * row_bytes(field);
            starpu_vector_data_register(
                &piece_at(run, i, part)->handle, field->role == SCRATCH ? -1 : STARPU_MAIN_RAM,
                field->host ? (uintptr_t)field->host + offset : 0,
                (uint32_t)(rows_in(workload, i, part) * field->width), element_bytes(field));
            yoke_ordered(piece_at(run, i, part)->handle);
        }
}

static void unregister_pieces(const struct run *run)
{
    for (int i = 0; i < MAX_FIELDS; i++)
        for (int part = 0; part < piece_count(run->workload, i); part++)
            starpu_data_unregister_no_coherency(piece_at(run, i, part)->handle);
}

struct delivery {
    starpu_data_handle_t handle;
    int node;
};

static void end_delivery(void *argument)
{
    AUTO_FREE struct delivery *delivery = argument;
    starpu_data_release_on_node(delivery->handle, delivery->node);
}

/* Has the data copied as soon as the tasks so far have written it. */
static yoke_status deliver(starpu_data_handle_t handle, unsigned node)
{
    struct delivery *delivery = malloc(sizeof *delivery);
    if (!delivery)
        return yoke_fail_no_memory();
    *delivery = (struct delivery){handle, (int)node};
    starpu_data_acquire_on_node_cb(handle, (int)node, STARPU_R, end_delivery, delivery);
    return YOKE_OK;
}

/* StarPU would move nothing until the task is ready. */
static yoke_status send_ahead(const struct run *run, struct use use, unsigned node)
{
    struct piece *piece = piece_at(run, use.field, use.part);
    const bool must_move = use.mode & STARPU_R && !piece->is_due[node];
    if (use.mode & STARPU_W)
        memset(piece->is_due, 0, sizeof piece->is_due);
    piece->is_due[node] = true;
    if (must_move && run->workload->fields[use.field].role == INPUT)
        starpu_data_prefetch_on_node(piece->handle, node, true);
    else if (must_move)
        return deliver(piece->handle, node);
    return YOKE_OK;
}

/* With no loop, a part's tasks are consecutive. */
static bool is_last_use(const struct yoke_workload *workload, uint32_t index, struct use use)
{
    const struct task *end = workload->tasks + workload->task_count;
    for (const struct task *task = &workload->tasks[index + 1];
         task < end && task->part == use.part; task++)
        for (int i = 0; i < MAX_USES && task->uses[i].mode; i++)
            if (task->uses[i].field == use.field)
                return false;
    return true;
}

/* Or a device that runs short of memory would save it to the host. */
static void drop_dead_scratch(const struct run *run, uint32_t index)
{
    const struct use *uses = run->workload->tasks[index].uses;
    for (int i = 0; i < MAX_USES && uses[i].mode; i++)
        if (run->workload->fields[uses[i].field].role == SCRATCH &&
            is_last_use(run->workload, index, uses[i]))
            starpu_data_invalidate_submit(piece_at(run, uses[i].field, uses[i].part)->handle);
}

static yoke_status submit(const struct run *run, uint32_t index)
{
    const struct task *task = &run->workload->tasks[index];
    const int worker = run->workers ? run->workers[index] : -1;
    /* Finishing a part while the next arrives leaves the least to do after the last. A scheduler
     * that has devices to choose from gets no such hint. */
    const bool is_ordered = (run->workers || run->has_one_device) && !run->workload->kind->repeats;
    const int priority = is_ordered ? -task->part : STARPU_DEFAULT_PRIO;
    struct starpu_data_descr accesses[MAX_USES];
    int count = 0;
    for (; count < MAX_USES && task->uses[count].mode; count++) {
        const struct use use = task->uses[count];
        accesses[count] =
            (struct starpu_data_descr){piece_at(run, use.field, use.part)->handle, use.mode};
        if (run->workers)
            YOKE_TRY(send_ahead(run, use, starpu_worker_get_memory_node((unsigned)worker)));
    }
    /* With no value, the list ends one argument early. */
    return yoke_task_insert(task->kernel, YOKE_RANGE(task->range[0], MAX(task->range[1], 1)),
                            STARPU_DATA_MODE_ARRAY, accesses, count, STARPU_EXECUTE_ON_WORKER,
                            worker, STARPU_PRIORITY, priority, task->value_size ? STARPU_VALUE : 0,
                            &task->value, task->value_size, 0);
}

static yoke_status submit_from(const struct run *run, uint32_t first)
{
    for (uint32_t i = first; i < run->workload->task_count; i++) {
        YOKE_TRY(submit(run, i));
        if (run->workers && !run->workload->kind->repeats)
            drop_dead_scratch(run, i);
    }
    return YOKE_OK;
}

static yoke_status submit_loop(void *argument)
{
    const struct run *run = argument;
    return submit_from(run, run->workload->loop_start);
}

/* A replay is one task, so it keeps to one GPU, which runs its parts side by side. */
static bool is_replayed(const struct run *run)
{
    const double bytes = (double)yoke_workload_shape(run->workload).input_bytes;
    return run->has_one_device || (!run->workers && yoke_machine.ranking[0]->accelerator &&
                                   bytes < LEAST_SHARED_LOOP_BYTES);
}

static yoke_status repeat_loop(struct run *run)
{
    const int repeats = run->workload->kind->repeats;
    if (!repeats || !is_replayed(run)) {
        for (int i = 0; i < repeats; i++)
            YOKE_TRY(submit_loop(run));
        return YOKE_OK;
    }
    struct yoke_recording *loop;
    YOKE_TRY(yoke_record(submit_loop, run, YOKE_BRANCHED, &loop));
    const yoke_status status = yoke_replay(loop, repeats, nullptr);
    yoke_recording_destroy(loop);
    return status;
}

static yoke_status compute(struct run *run)
{
    YOKE_TRY(submit_from(run, 0));
    YOKE_TRY(repeat_loop(run));
    const int pieces = piece_count(run->workload, 0);
    for (int part = 0; part < pieces; part++)
        YOKE_TRY(deliver(piece_at(run, 0, part)->handle, STARPU_MAIN_RAM));
    for (int part = 0; part < pieces; part++) {
        starpu_data_acquire(piece_at(run, 0, part)->handle, STARPU_R);
        starpu_data_release(piece_at(run, 0, part)->handle);
    }
    return YOKE_OK;
}

static yoke_status check_call(const struct yoke_workload *workload, const int *workers)
{
    YOKE_TRY(yoke_require_running());
    if (!yoke_may_wait() || yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "a workload's run waits, so it has no place in a task, a "
                                       "callback or a recording");
    for (uint32_t i = 0; workers && i < workload->task_count; i++)
        if ((unsigned)workers[i] >= starpu_worker_get_count())
            return yoke_fail(YOKE_INVALID, "task %u is placed on worker %d, and there are %u", i,
                             workers[i], starpu_worker_get_count());
    return YOKE_OK;
}

yoke_status yoke_workload_run(struct yoke_workload *workload, const int *workers, double *seconds)
{
    YOKE_TRY(check_call(workload, workers));
    AUTO_FREE struct piece *pieces = calloc((size_t)workload->parts * MAX_FIELDS, sizeof *pieces);
    if (!pieces)
        return yoke_fail_no_memory();
    const int devices = yoke_machine_count(yoke_device_where(yoke_machine.ranking[0]));
    struct run run = {workload, workers, devices == 1, pieces};
    register_pieces(&run);
    const double began = yoke_seconds();
    const yoke_status status = compute(&run);
    *seconds = yoke_seconds() - began;
    unregister_pieces(&run);
    return status ? status : yoke_wait();
}
