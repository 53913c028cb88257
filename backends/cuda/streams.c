#include "cuda/streams.h"

#include "kernels/program.h"
#include "support/util.h"

/* The sign of the priorities that each stream takes. The first is the worker's own. */
static const int urgencies[] = {-1, -1, -1, 0, 0, 0, 1};

enum { STREAMS = COUNT_OF(urgencies), NONE = -1 };

struct yoke_streams {
    cudaStream_t streams[STREAMS];
    cudaEvent_t junction; /* Of the fork from the worker's stream, and of each join. */
    cudaEvent_t ends[YOKE_MAX_PERIOD];
};

struct schedule {
    uint8_t stream_of[YOKE_MAX_PERIOD];
    /* For each launch, the latest on each other stream that it has yet to wait for, or NONE. */
    int16_t awaited[YOKE_MAX_PERIOD][STREAMS];
    bool is_awaited[YOKE_MAX_PERIOD];
    int tails[STREAMS];
};

yoke_status yoke_streams_create(struct yoke_streams **streams)
{
    return (*streams = calloc(1, sizeof **streams)) ? YOKE_OK : yoke_fail_no_memory();
}

void yoke_streams_destroy(struct yoke_streams *streams)
{
    if (!streams)
        return;
    for (int i = 1; i < STREAMS; i++)
        if (streams->streams[i])
            cudaStreamDestroy(streams->streams[i]);
    for (int i = 0; i < YOKE_MAX_PERIOD; i++)
        if (streams->ends[i])
            cudaEventDestroy(streams->ends[i]);
    if (streams->junction)
        cudaEventDestroy(streams->junction);
    free(streams);
}

/* A stream that ends in a predecessor adds no wait, and the one used longest ago adds the least. */
static int choose_stream(const struct schedule *schedule, int urgency, const uint32_t *before,
                         uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const int stream = schedule->stream_of[before[i]];
        if (urgencies[stream] == urgency && schedule->tails[stream] == (int)before[i])
            return stream;
    }
    int best = NONE;
    for (int stream = 0; stream < STREAMS; stream++)
        if (urgencies[stream] == urgency &&
            (best == NONE || schedule->tails[stream] < schedule->tails[best]))
            best = stream;
    return best;
}

static void make_schedule(const struct yoke_sequence *sequence, struct schedule *schedule)
{
    int16_t reached[STREAMS][STREAMS]; /* How far each stream has waited for each other. */
    memset(reached, NONE, sizeof reached);
    memset(schedule->tails, NONE, sizeof schedule->tails);
    for (uint32_t launch = 0; launch < sequence->length; launch++) {
        uint32_t before[YOKE_MAX_PERIOD];
        const uint32_t count = yoke_sequence_predecessors(sequence, launch, 0, before);
        const int priority = sequence->priorities[launch];
        /* A wrapped codelet asks StarPU for its stream. */
        const int stream =
            yoke_sequence_call(sequence, launch)->kernel->wrapped
                ? 0
                : choose_stream(schedule, (priority > 0) - (priority < 0), before, count);
        schedule->stream_of[launch] = (uint8_t)stream;
        schedule->tails[stream] = reached[stream][stream] = (int16_t)launch;
        schedule->is_awaited[launch] = false;
        memset(schedule->awaited[launch], NONE, sizeof *schedule->awaited);
        for (uint32_t i = 0; i < count; i++) {
            const int other = schedule->stream_of[before[i]];
            if ((int)before[i] > reached[stream][other]) {
                schedule->awaited[launch][other] = reached[stream][other] = (int16_t)before[i];
                schedule->is_awaited[before[i]] = true;
            }
        }
    }
}

static yoke_status mark(cudaEvent_t *event, cudaStream_t stream)
{
    if (!*event)
        YOKE_TRY(yoke_cuda_status(cudaEventCreateWithFlags(event, cudaEventDisableTiming),
                                  "create an event"));
    return yoke_cuda_status(cudaEventRecord(*event, stream), "mark a stream");
}

static yoke_status follow(cudaStream_t stream, cudaEvent_t event)
{
    return yoke_cuda_status(cudaStreamWaitEvent(stream, event, 0), "make a stream wait");
}

static yoke_status fork_streams(struct yoke_streams *pool, const struct schedule *schedule)
{
    YOKE_TRY(mark(&pool->junction, pool->streams[0]));
    for (int i = 1; i < STREAMS; i++) {
        /* CUDA's priorities run down from 0, and it clamps them to what the device has. */
        if (!pool->streams[i])
            YOKE_TRY(yoke_cuda_status(cudaStreamCreateWithPriority(&pool->streams[i],
                                                                   cudaStreamNonBlocking,
                                                                   -1 - urgencies[i]),
                                      "create a stream"));
        if (schedule->tails[i] != NONE)
            YOKE_TRY(follow(pool->streams[i], pool->junction));
    }
    return YOKE_OK;
}

static yoke_status join_streams(struct yoke_streams *pool, const struct schedule *schedule)
{
    for (int i = 1; i < STREAMS; i++)
        if (schedule->tails[i] != NONE) {
            YOKE_TRY(mark(&pool->junction, pool->streams[i]));
            YOKE_TRY(follow(pool->streams[0], pool->junction));
        }
    return YOKE_OK;
}

static yoke_status launch_all(struct yoke_cuda_launcher launcher, struct yoke_streams *pool,
                              const struct schedule *schedule)
{
    for (uint32_t launch = 0; launch < launcher.sequence->length; launch++) {
        cudaStream_t stream = launcher.target.stream = pool->streams[schedule->stream_of[launch]];
        for (int other = 0; other < STREAMS; other++)
            if (schedule->awaited[launch][other] != NONE)
                YOKE_TRY(follow(stream, pool->ends[schedule->awaited[launch][other]]));
        launcher.follows_own_kernel = false;
        YOKE_TRY(yoke_cuda_launch_directly(&launcher, launch));
        if (schedule->is_awaited[launch])
            YOKE_TRY(mark(&pool->ends[launch], stream));
    }
    return YOKE_OK;
}

yoke_status yoke_streams_run(struct yoke_cuda_launcher *launcher)
{
    struct yoke_streams *pool = launcher->worker->streams;
    pool->streams[0] = launcher->target.stream;
    struct schedule schedule;
    make_schedule(launcher->sequence, &schedule);
    YOKE_TRY(fork_streams(pool, &schedule));
    const yoke_status launched = launch_all(*launcher, pool, &schedule);
    const yoke_status joined = join_streams(pool, &schedule);
    return joined ? joined : launched;
}
