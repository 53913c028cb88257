/* A part stays on one GPU, so each large input crosses a bus once. Parts are dealt by the speed of
 * the GPUs' links, and joins go to the GPU that is nearest to the rest. Worker i is GPU i. */

#include "placement/hand.h"

#include "bench.h"

#include <math.h>

static double slowness_to_all(int gpu, int gpus)
{
    double sum = 0;
    for (int other = 0; other < gpus; other++)
        if (other != gpu)
            sum += 1 / starpu_transfer_bandwidth(starpu_worker_get_memory_node((unsigned)other),
                                                 starpu_worker_get_memory_node((unsigned)gpu));
    return sum;
}

static int most_central(int gpus)
{
    int best = 0;
    for (int gpu = 1; gpu < gpus; gpu++)
        best = slowness_to_all(gpu, gpus) < slowness_to_all(best, gpus) ? gpu : best;
    return best;
}

/* Each part goes where it would arrive first. Neighbours in number tend to share a switch, so half
 * of the GPUs is every other one. */
static void deal_parts(const struct trial *trial, int hub, int parts, int *owners)
{
    const int stride = trial->tactic == BY_HAND_ON_HALF ? 2 : 1;
    int dealt[MAX_GPUS] = {0};
    for (int part = 0; part < parts; part++) {
        double soonest = INFINITY;
        owners[part] = hub;
        for (int gpu = hub % stride; gpu < trial->gpus; gpu += stride) {
            const double arrival = (dealt[gpu] + 1) / trial->links->up[gpu];
            if (arrival < soonest) {
                soonest = arrival;
                owners[part] = gpu;
            }
        }
        dealt[owners[part]]++;
    }
}

const int *place_by_hand(const struct yoke_workload *workload, const struct trial *trial)
{
    const struct yoke_workload_shape shape = yoke_workload_shape(workload);
    const int hub = most_central(trial->gpus);
    int owners[YOKE_WORKLOAD_MAX_PARTS];
    deal_parts(trial, hub, shape.parts, owners);
    int *workers = allocate((size_t)shape.tasks * sizeof *workers);
    for (int task = 0; task < shape.tasks; task++) {
        const int part = yoke_workload_part_of(workload, task);
        workers[task] = part < 0 ? hub : owners[part];
    }
    return workers;
}
