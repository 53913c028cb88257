/* Loops of one small kernel: the skeleton of Ekelund, Markidis and Peng, and a 5-point stencil. */

#include "bench.h"

#include <sys/param.h>

extern struct yoke_kernel skeleton, stencil, stencil_by_hand;

enum { MAX_SIDE = 46340, BEYOND_CACHES = 4096 };

static void submit_skeleton(const struct workload *workload, void *const *fields, int step,
                            void *stream)
{
    (void)step, (void)stream;
    must(yoke_task_insert(&skeleton, YOKE_RANGE(workload->fields->count), STARPU_RW, fields[0], 0));
}

static void submit_stencil(const struct workload *workload, void *const *fields, int step,
                           void *stream)
{
    (void)stream;
    const int n = workload->size, count = field_count(workload);
    const float gain = gain_at(workload, step);
    for (void *const *chain = fields; chain < fields + count; chain += 3)
        must(yoke_task_insert(workload->kernels[0], YOKE_RANGE(n, n), STARPU_R, chain[step % 2],
                              STARPU_W, chain[1 - step % 2], STARPU_R, chain[2], YOKE_ARG(n),
                              YOKE_ARG(gain), 0));
}

/* 10,000 steps, or fewer where those would take long. */
static int steps_for(int side)
{
    const double cells = (double)side * side;
    const double affordable = (settings.on_gpu ? 4.2e10 : 3e8 * MIN(settings.cores, 4)) / cells;
    const int most = settings.on_gpu && side >= 8192 ? 400 : 10000;
    return (int)MAX(MIN(affordable, most) / (settings.quick ? 4 : 2), 2) * 2;
}

static struct workload skeleton_workload(int side)
{
    const size_t cells = (size_t)side * (size_t)side;
    return (struct workload){.name = "skeleton",
                             .size = side,
                             .steps = steps_for(side),
                             .bytes = side >= BEYOND_CACHES ? 8.0 * (double)cells : 0,
                             .fields = {{.count = cells}},
                             .kernels = {&skeleton},
                             .yoke = submit_skeleton,
                             .cuda = cuda_skeleton,
                             .openmp = openmp_skeleton,
                             .opencl = {"skeleton"}};
}

struct workload stencil_workload(const char *name, int side, int chains)
{
    const size_t cells = (size_t)side * (size_t)side;
    struct workload workload = {.name = name,
                                .size = side,
                                .steps = steps_for(side),
                                .bytes = side >= BEYOND_CACHES ? 12.0 * (double)cells : 0,
                                .result = 3 * (chains - 1),
                                .kernels = {&stencil},
                                .yoke = submit_stencil,
                                .cuda = cuda_stencil,
                                .openmp = openmp_stencil,
                                .opencl = {"stencil"}};
    for (int i = 0; i < 3 * chains; i++)
        workload.fields[i].count = cells;
    return workload;
}

static void measure_side(int side)
{
    const bool cuda = native_peer() == &stream_peer;
    struct workload workloads[] = {skeleton_workload(side), stencil_workload("stencil", side, 1)};
    /* The graph goes before the plain launches: see peers/cuda.c. */
    for (int i = 0; i < 2; i++) {
        if (settings.sweep)
            sweep(&workloads[i]);
        else
            MEASURE(&workloads[i], cuda ? &cuda_graph_peer : nullptr, &starpu_peer, native_peer(),
                    settings.on_gpu && side == 64 ? &device_only_peer : nullptr);
    }
    if (settings.sweep || settings.quick)
        return;
    struct workload by_hand = stencil_workload("stencil-by-hand", side, 1);
    by_hand.kernels[0] = &stencil_by_hand;
    MEASURE(&by_hand, cuda ? &cuda_graph_peer : native_peer());
}

void batch_suite(void)
{
    static const int sides[] = {64, 512, 1024, 2048, 8192};
    if (settings.size > MAX_SIDE)
        die(2, "a side has %d cells at most", MAX_SIDE);
    if (settings.size)
        measure_side(settings.size);
    for (int i = 0; !settings.size && i < (settings.quick ? 3 : 5); i++)
        measure_side(sides[i]);
    if (!settings.sweep && native_peer() == &stream_peer) {
        struct workload chains = stencil_workload("stencil-4-chains", 64, 4);
        MEASURE(&chains, &stream_peer);
    }
    if (!settings.sweep)
        measure_idling();
}
