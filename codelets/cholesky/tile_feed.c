#include "tile_feed.h"

#include "batching/recording.h"
#include "policies/queue.h"
#include "support/error.h"
#include "support/util.h"
#include "tile_sizes.h"

/* Where memory is short: the pieces under way, and how many of their size would fill it. */
enum { WINDOW = 6, PIECES_IN_ROOM = 5 };

extern struct yoke_kernel yoke_potrf, yoke_trsm, yoke_syrk, yoke_gemm;
extern struct yoke_kernel yoke_potrf_f32, yoke_trsm_f32, yoke_syrk_f32, yoke_gemm_f32;

static struct yoke_kernel *const on_doubles[] = {&yoke_potrf, &yoke_trsm, &yoke_syrk, &yoke_gemm};
static struct yoke_kernel *const on_floats[] = {&yoke_potrf_f32, &yoke_trsm_f32, &yoke_syrk_f32,
                                                &yoke_gemm_f32};

/* Tells the feeding thread that a piece has written its last tile. */
struct marker {
    starpu_data_handle_t tile;
    starpu_sem_t is_free;
};

struct yoke_tile_feed {
    const struct yoke_tile_plan *plan;
    struct yoke_kernel *const *kernels;
    yoke_status status;
    int most_handles; /* In a piece. */
    int pieces;
    struct marker markers[WINDOW];

    /* The piece that is being filled. */
    int handle_count, length;
    starpu_data_handle_t handles[YOKE_MAX_BUFFERS];
    struct yoke_tile_operation operations[YOKE_MAX_PERIOD];
};

static bool is_on_cores(const struct yoke_tile_plan *plan)
{
    return !plan->devices[0]->backend->starpu_name;
}

static const struct yoke_device *owner(const struct yoke_tile_plan *plan,
                                       const struct yoke_tile_operation *operation)
{
    return plan->devices[(operation->row + plan->skew * operation->column) % plan->device_count];
}

/* StarPU's policies choose among the backend's devices for themselves. */
static bool is_pinned(const struct yoke_tile_plan *plan)
{
    return !plan->unpinned && yoke_queue_in_use() && !is_on_cores(plan);
}

static struct yoke_range range_of(const struct yoke_tile_operation *operation)
{
    const long rows = starpu_matrix_get_nx(operation->target);
    const long columns = starpu_matrix_get_ny(operation->target);
    const long unit = operation->kernel <= YOKE_TRSM ? YOKE_PANEL : YOKE_BLOCK;
    const bool is_turned = operation->kernel == YOKE_TRSM && operation->call.on_right;
    return yoke_range_make(
        0, howmany(is_turned ? columns : rows, unit), 0,
        operation->kernel == YOKE_POTRF ? 1 : howmany(is_turned ? rows : columns, unit), 0, 1);
}

static yoke_status insert(const struct yoke_tile_feed *feed,
                          const struct yoke_tile_operation *operation)
{
    starpu_data_handle_t buffers[3];
    int count = 0;
    if (operation->kernel == YOKE_POTRF)
        buffers[count++] = operation->target;
    for (int i = 0; i < 2 && operation->others[i]; i++)
        buffers[count++] = operation->others[i];
    if (operation->kernel != YOKE_POTRF)
        buffers[count++] = operation->target;
    const struct yoke_device *device = owner(feed->plan, operation);
    const struct yoke_range range = range_of(operation);
    return yoke_task_insert(feed->kernels[operation->kernel], YOKE_ARG(range), STARPU_DATA_ARRAY,
                            buffers, count, YOKE_ARG(operation->call), STARPU_PRIORITY,
                            operation->priority, STARPU_EXECUTE_WHERE,
                            (unsigned long long)yoke_device_where(device), STARPU_EXECUTE_ON_WORKER,
                            is_pinned(feed->plan) ? device->first_worker : -1, 0);
}

static yoke_status insert_piece(void *argument)
{
    const struct yoke_tile_feed *feed = argument;
    for (int i = 0; i < feed->length; i++)
        YOKE_TRY(insert(feed, &feed->operations[i]));
    return YOKE_OK;
}

static yoke_status submit_piece(struct yoke_tile_feed *feed)
{
    if (!is_pinned(feed->plan) || feed->plan->device_count > 1)
        return insert_piece(feed);
    struct yoke_recording *piece;
    YOKE_TRY(yoke_record(insert_piece, feed, YOKE_BRANCHED, &piece));
    const yoke_status status = yoke_replay(piece, 1, nullptr);
    yoke_recording_destroy(piece);
    return status;
}

/* StarPU would wait until a task is ready. With several devices, the tiles that are only read are
 * left to it, as another device may not have finished them. */
static void send_ahead(const struct yoke_tile_feed *feed)
{
    const struct yoke_tile_plan *plan = feed->plan;
    if (plan->device_count == 1)
        for (int i = 0; i < feed->handle_count; i++)
            starpu_data_prefetch_on_node(feed->handles[i], plan->devices[0]->memory_node, true);
    else
        for (int i = 0; i < feed->length; i++)
            starpu_data_prefetch_on_node(feed->operations[i].target,
                                         owner(plan, &feed->operations[i])->memory_node, true);
}

static void release_at_home(void *tile)
{
    starpu_data_release(tile);
}

static void send_home(const struct yoke_tile_feed *feed)
{
    for (int i = 0; i < feed->length; i++)
        if (feed->operations[i].is_last)
            starpu_data_acquire_cb(feed->operations[i].target, STARPU_R, release_at_home,
                                   feed->operations[i].target);
}

static void reach_marker(void *argument)
{
    struct marker *marker = argument;
    starpu_data_release_on_node(marker->tile, STARPU_ACQUIRE_NO_NODE);
    starpu_sem_post(&marker->is_free);
}

static void wait_for(struct marker *marker)
{
    while (starpu_sem_wait(&marker->is_free) != 0)
        continue; /* A signal came. */
}

void yoke_tile_feed_end_piece(struct yoke_tile_feed *feed)
{
    if (!feed->length)
        return;
    const struct yoke_tile_plan *plan = feed->plan;
    struct marker *marker = &feed->markers[feed->pieces++ % WINDOW];
    if (plan->room)
        wait_for(marker);
    if (plan->moves && is_pinned(plan))
        send_ahead(feed);
    feed->status = submit_piece(feed);
    if (plan->moves)
        send_home(feed);
    if (plan->room) {
        marker->tile = feed->operations[feed->length - 1].target;
        starpu_data_acquire_on_node_cb(marker->tile, STARPU_ACQUIRE_NO_NODE, STARPU_R, reach_marker,
                                       marker);
    }
    feed->length = feed->handle_count = 0;
}

/* Adds the operation's handles to the piece's, unless they are too many. */
static bool take_handles(struct yoke_tile_feed *feed, const struct yoke_tile_operation *operation)
{
    const starpu_data_handle_t used[] = {operation->others[0], operation->others[1],
                                         operation->target};
    int count = feed->handle_count;
    for (int i = 0; i < COUNT_OF(used); i++) {
        bool is_known = !used[i];
        for (int j = 0; j < count; j++)
            is_known |= feed->handles[j] == used[i];
        if (is_known)
            continue;
        if (count == feed->most_handles)
            return false;
        feed->handles[count++] = used[i];
    }
    feed->handle_count = count;
    return true;
}

void yoke_tile_feed_add(struct yoke_tile_feed *feed, struct yoke_tile_operation operation)
{
    while (feed->status == YOKE_OK &&
           (feed->length == YOKE_MAX_PERIOD || !take_handles(feed, &operation)))
        yoke_tile_feed_end_piece(feed);
    if (feed->status == YOKE_OK)
        feed->operations[feed->length++] = operation;
}

yoke_status yoke_tile_feed_open(const struct yoke_tile_plan *plan, size_t element_size,
                                struct yoke_tile_feed **opened)
{
    struct yoke_tile_feed *feed = *opened = calloc(1, sizeof *feed);
    if (!feed)
        return yoke_fail_no_memory();
    feed->plan = plan;
    feed->kernels = element_size == sizeof(double) ? on_doubles : on_floats;
    feed->most_handles =
        plan->room ? MIN(MAX(plan->room / PIECES_IN_ROOM, 3), YOKE_MAX_BUFFERS) : YOKE_MAX_BUFFERS;
    for (int i = 0; i < WINDOW; i++)
        starpu_sem_init(&feed->markers[i].is_free, false, 1);
    return YOKE_OK;
}

yoke_status yoke_tile_feed_close(struct yoke_tile_feed *feed)
{
    yoke_tile_feed_end_piece(feed);
    for (int i = 0; i < WINDOW; i++) {
        wait_for(&feed->markers[i]);
        starpu_sem_destroy(&feed->markers[i].is_free);
    }
    const yoke_status status = feed->status;
    free(feed);
    return status;
}
