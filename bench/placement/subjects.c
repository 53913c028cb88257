/* What is simulated. Each run goes from data on the host to a result there. A child process makes
 * it and then ends, so nothing is freed. Simulated data needs no memory. */

#include "../../codelets/workloads/constants.h"
#include "bench.h"
#include "placement/hand.h"

#include <string.h>
#include <sys/param.h>
#include <yoke/cholesky.h>
#include <yoke/hotspot.h>

enum { TILES_A_SIDE = 16, QUICK_TILES_A_SIDE = 10, STEPS = 256, QUICK_STEPS = 64 };
enum { PROBE_BYTES = 1 << 30 };

void run_workload(struct trial *trial)
{
    struct yoke_workload *workload;
    must(yoke_workload_create(
        &(struct yoke_workload_spec){.name = trial->subject.name, .size = trial->subject.size},
        &workload));
    const int *workers = trial->tactic ? place_by_hand(workload, trial) : nullptr;
    must(yoke_workload_run(workload, workers, &trial->found.seconds));

    const struct yoke_workload_shape shape = yoke_workload_shape(workload);
    trial->found.input_bytes = (double)shape.input_bytes;
    trial->found.result_bytes = (double)shape.result_bytes;
    /* No second step begins before the whole matrix has been used. */
    trial->found.late_share = strcmp(trial->subject.name, "cg") == 0 ? 1 - 1.0 / YOKE_CG_STEPS : 0;
}

static starpu_data_handle_t new_floats(size_t count)
{
    starpu_data_handle_t vector;
    starpu_vector_data_register(&vector, STARPU_MAIN_RAM, 0, (uint32_t)count, sizeof(float));
    return vector;
}

void run_cholesky(struct trial *trial)
{
    const uint32_t n = (uint32_t)trial->subject.size;
    const size_t bytes = (size_t)n * n * sizeof(float);
    starpu_data_handle_t matrix;
    starpu_matrix_data_register(&matrix, STARPU_MAIN_RAM, 0, n, n, n, sizeof(float));
    const struct yoke_cholesky_options options = {
        .tile = (int)howmany(n, settings.quick ? QUICK_TILES_A_SIDE : TILES_A_SIDE),
        .unpinned = !trial->tactic};
    const double began = yoke_seconds();
    must(yoke_cholesky_factor(matrix, &options, &(struct yoke_cholesky_report){0}));
    trial->found.seconds = yoke_seconds() - began;
    trial->found.input_bytes = trial->found.result_bytes = (double)bytes / 2;
}

void run_stencil(struct trial *trial)
{
    const int side = trial->subject.size;
    const size_t cells = (size_t)side * (size_t)side;
    const struct yoke_hotspot chip = {side, side, 1, new_floats(cells), new_floats(cells)};
    struct yoke_stencil_options options = {.slab_count = trial->gpus, .unpinned = !trial->tactic};
    for (int i = 0; i < trial->gpus; i++)
        options.slabs[i] = (struct yoke_slab){.device = i, .weight = 1};
    struct yoke_stencil *stencil;
    must(yoke_hotspot_create(&chip, &options, &stencil));
    const double began = yoke_seconds();
    must(yoke_stencil_advance(stencil, settings.quick ? QUICK_STEPS : STEPS));
    starpu_data_acquire(chip.temperature, STARPU_R);
    trial->found.seconds = yoke_seconds() - began;
    trial->found.result_bytes = (double)cells * sizeof(float);
    trial->found.input_bytes = 2 * trial->found.result_bytes;
}

struct flow {
    starpu_data_handle_t data;
    int node;
    double began, *rate;
};

static void see_arrival(void *argument)
{
    const struct flow *flow = argument;
    *flow->rate = PROBE_BYTES / (yoke_seconds() - flow->began);
    starpu_data_release_on_node(flow->data, flow->node);
}

static void move_all(struct flow *flows, int count)
{
    for (struct flow *flow = flows; flow < flows + count; flow++) {
        flow->began = yoke_seconds();
        starpu_data_acquire_on_node_cb(flow->data, flow->node, STARPU_RW, see_arrival, flow);
    }
    for (struct flow *flow = flows; flow < flows + count; flow++) {
        starpu_data_acquire_on_node(flow->data, STARPU_ACQUIRE_NO_NODE, STARPU_R);
        starpu_data_release_on_node(flow->data, STARPU_ACQUIRE_NO_NODE);
    }
}

/* The first round trip allocates the devices' memory. */
void probe_links(struct trial *trial)
{
    const int gpus = MIN(trial->found.gpus, MAX_GPUS);
    struct flow up[MAX_GPUS], down[MAX_GPUS];
    for (int i = 0; i < gpus; i++) {
        starpu_data_handle_t data = new_floats(PROBE_BYTES / sizeof(float));
        up[i] = (struct flow){data, (int)starpu_worker_get_memory_node((unsigned)i), 0,
                              &trial->found.links.up[i]};
        down[i] = (struct flow){data, STARPU_MAIN_RAM, 0, &trial->found.links.down[i]};
    }
    for (int round = 0; round < 2; round++) {
        move_all(up, gpus);
        move_all(down, gpus);
    }
}
