/* Replaying a recording: as one task that runs its sequence again and again, or launch by launch.
 */

#include "batching/group.h"
#include "batching/recording.h"
#include "policies/workers.h"
#include "stats.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/binding.h"
#include "tasks/insert.h"
#include "tasks/options.h"
#include "tasks/throttle.h"

/* The launches between two looks at the flag. A look leaves an accelerator idle for as long as
 * some twenty launches that return at once take, so there they grow rarer as the replay goes on. */
enum { LOOK_ON_HOST = 24, LOOK_ON_ACCELERATOR = 96, GROWTH = 8 };

struct replay {
    struct yoke_recording *recording;
    long rounds;
    int stop_slot; /* Or -1. */
};

static long rounds_until_look(const struct yoke_recording *recording, bool on_accelerator,
                              long done)
{
    if (!on_accelerator)
        return howmany(LOOK_ON_HOST, recording->length);
    /* A power of two is a whole number of graphs. */
    return (long)power_of_two_at_least(
        (uint64_t)MAX(howmany(LOOK_ON_ACCELERATOR, recording->length), done / GROWTH));
}

static bool is_set(const struct yoke_device *device, struct yoke_binding stop)
{
    int flag = 0;
    stop.element_size = sizeof flag;
    stop.shape = (struct yoke_shape){1, 1, 1, 1, 1};
    yoke_binding_copy(device, &stop, (char *)&flag, false);
    return flag;
}

static yoke_status run_rounds(const struct replay *replay, struct yoke_binding *bindings)
{
    struct yoke_device *device = yoke_machine.device_of_worker[starpu_worker_get_id()];
    const struct yoke_recording *recording = replay->recording;
    struct yoke_sequence sequence = recording->sequence;
    sequence.bindings = bindings;
    sequence.stop = replay->stop_slot < 0 ? nullptr : &bindings[replay->stop_slot];
    if (replay->rounds == 1 && recording->order == YOKE_BRANCHED && recording->has_priorities)
        sequence.priorities = recording->priorities;
    for (long done = 0;;) {
        long rounds = MIN(replay->rounds - done, recording->sequence.length / recording->length);
        if (sequence.stop)
            rounds = MIN(rounds, rounds_until_look(recording, device->accelerator, done));
        sequence.length = (uint32_t)rounds * recording->length;
        YOKE_TRY(yoke_run_here(&sequence));
        if ((done += rounds) == replay->rounds)
            return YOKE_OK;
        YOKE_TRY(device->backend->drain(device));
        if (sequence.stop && is_set(device, *sequence.stop))
            return YOKE_OK;
    }
}

static void run_replay(void *interfaces[], void *replay)
{
    struct yoke_binding bindings[YOKE_MAX_BUFFERS];
    for (int i = 0; i < starpu_task_get_current()->nbuffers; i++)
        yoke_binding_read(interfaces[i], &bindings[i]);
    YOKE_COUNT(tasks, 1);
    yoke_defer_failure(run_rounds(replay, bindings));
}

static void end_replay(void *replay)
{
    yoke_recording_destroy(((struct replay *)replay)->recording);
    free(replay);
}

static struct starpu_codelet replayer = {.name = "yoke_replay",
                                         .nbuffers = STARPU_VARIABLE_NBUFFERS};

static void install_replayer(void)
{
    yoke_install_everywhere(&replayer, run_replay);
}

static yoke_status submit_whole(struct replay plan, const struct yoke_request *request,
                                uint32_t where)
{
    for (uint32_t i = 0; i < plan.recording->length; i++)
        YOKE_TRY(yoke_programs_load(plan.recording->launches[i].kernel, where));
    struct replay *replay = malloc(sizeof *replay);
    if (!replay)
        return yoke_fail_no_memory();
    *replay = plan;
    replay->recording->owners++;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_replayer);
    struct starpu_task *task = starpu_task_create();
    task->cl = &replayer;
    task->cl_arg = task->callback_arg = replay;
    task->callback_func = end_replay;
    yoke_task_place(task, &request->placement, where);
    yoke_task_add_accesses(task, request);
    yoke_throttle();
    yoke_workers_make_way();
    const yoke_status status = yoke_task_submit(task);
    if (status != YOKE_OK)
        end_replay(replay);
    return status;
}

static yoke_status read_flag(starpu_data_handle_t stop, int *flag)
{
    const int error = starpu_data_acquire_on_node(stop, STARPU_MAIN_RAM, STARPU_R);
    if (error)
        return yoke_fail(YOKE_INVALID, "could not wait for the flag: %s", strerror(-error));
    if (!YOKE_SIMULATED)
        memcpy(flag, starpu_data_handle_to_pointer(stop, STARPU_MAIN_RAM), sizeof *flag);
    starpu_data_release_on_node(stop, STARPU_MAIN_RAM);
    return YOKE_OK;
}

static yoke_status insert_rounds(const struct yoke_recording *recording, long rounds,
                                 starpu_data_handle_t stop)
{
    int stopped = 0;
    for (long done = 1; done <= rounds && !stopped; done++) {
        for (uint32_t i = 0; i < recording->length; i++) {
            struct yoke_arguments launch = recording->launches[i];
            launch.request.thread = this_thread();
            YOKE_TRY(yoke_insert(&launch));
        }
        if (stop && done % rounds_until_look(recording, false, done) == 0)
            YOKE_TRY(read_flag(stop, &stopped));
    }
    return YOKE_OK;
}

static bool can_be_flag(starpu_data_handle_t handle)
{
    struct yoke_binding view;
    return !starpu_data_get_nb_children(handle) &&
           yoke_binding_read(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM), &view) &&
           yoke_shape_span(view.shape) && view.element_size >= sizeof(int);
}

yoke_status yoke_replay(struct yoke_recording *recording, long rounds, starpu_data_handle_t stop)
{
    YOKE_TRY(yoke_require_running());
    if (!recording || rounds < 0)
        return yoke_fail(YOKE_INVALID, "a replay needs a recording, and 0 rounds or more");
    if (yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "a replay cannot be recorded");
    if (stop && !can_be_flag(stop))
        return yoke_fail(YOKE_INVALID, "the data of a replay's flag must begin with an int");
    if (!rounds || !recording->length)
        return YOKE_OK;

    struct yoke_arguments whole = recording->whole;
    const struct replay plan = {
        recording, rounds,
        stop ? yoke_request_cover(&whole.request, (struct yoke_access){stop, YOKE_READ, 0}) : -1};
    enum yoke_fallback reason;
    uint32_t where;
    if (recording->is_whole && (!stop || plan.stop_slot >= 0) &&
        yoke_groups_accept(&whole, &reason) && yoke_choose_workers(&whole, &where) == YOKE_OK)
        return submit_whole(plan, &whole.request, where);
    return insert_rounds(recording, rounds, stop);
}
