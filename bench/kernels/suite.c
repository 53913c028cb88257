/* The examples' team kernels, a reduction, and loops as real programs have them. */

#include "alignment/alignment.h"
#include "bench.h"
#include "flow/flow.h"
#include "scan/scan.h"
#include "transpose/transpose.h"

#include <math.h>

extern struct yoke_kernel sum, largest_change;

#define STEP(name)                                                         \
    static void name(const struct workload *workload, void *const *fields, \
                     [[maybe_unused]] int step, [[maybe_unused]] void *stream)

STEP(step_transpose)
{
    must(submit_transpose(fields[0], fields[1], workload->size, workload->size));
}

STEP(step_scan)
{
    must(submit_scan(fields[0], fields[1], fields[2], workload->size));
}

STEP(step_alignment)
{
    must(submit_alignment(&(struct alignment){workload->size, workload->size, fields[0], fields[1],
                                              fields[2], fields[3], fields[4]}));
}

STEP(step_sum)
{
    must(yoke_task_insert(&sum, YOKE_RANGE(workload->size), STARPU_R, fields[0], STARPU_W,
                          fields[1], 0));
}

STEP(step_flow)
{
    const struct flow flow = {workload->size, workload->size, .relaxation = 1.2f, .force = 1e-5f};
    must(submit_flow_step(flow, (starpu_data_handle_t[]){fields[0], fields[1]}, fields[2],
                          fields[3], step));
}

STEP(step_and_test)
{
    const int n = workload->size;
    const float gain = gain_at(workload, step);
    must(yoke_task_insert(workload->kernels[0], YOKE_RANGE(n, n), STARPU_R, fields[step % 2],
                          STARPU_W, fields[1 - step % 2], STARPU_R, fields[2], YOKE_ARG(n),
                          YOKE_ARG(gain), 0));
    must(yoke_task_insert(&largest_change, YOKE_RANGE(workload->fields->count), STARPU_R,
                          fields[step % 2], STARPU_R, fields[1 - step % 2], STARPU_W, fields[3],
                          0));
    starpu_data_acquire(fields[3], STARPU_R);
    const float change = *(float *)starpu_data_get_local_ptr(fields[3]);
    starpu_data_release(fields[3]);
    if (!(change > 0))
        die(1, "the stencil stopped changing at step %d", step);
}

/* The peer that runs the same algorithm, written directly for the backend. */
static const struct contender *direct_peer(void)
{
    return native_peer() == &stream_peer   ? &cuda_peer
           : native_peer() == &openmp_peer ? &openmp_peer
                                           : nullptr;
}

static int repeats(void)
{
    return settings.on_gpu ? 200 : 4;
}

static void measure_transpose(int side)
{
    const size_t cells = (size_t)side * (size_t)side;
    struct workload workload = {.name = "transpose",
                                .size = side,
                                .steps = repeats(),
                                .bytes = 8.0 * (double)cells,
                                .fields = {{.count = cells}, {.count = cells}},
                                .result = 1,
                                .kernels = {&transpose},
                                .yoke = step_transpose,
                                .cuda = cuda_transpose,
                                .openmp = openmp_transpose};
    MEASURE(&workload, direct_peer());
}

static void measure_scan(int count)
{
    const struct field items = {.element = INTS, .count = (size_t)count};
    struct workload workload = {
        .name = "scan",
        .size = count,
        .steps = repeats(),
        .bytes = 12.0 * count,
        .fields = {items, items, {.element = INTS, .count = (size_t)scan_tile_count(count)}},
        .result = 1,
        .kernels = {&total_tiles, &scan_totals, &scan_tiles},
        .yoke = step_scan,
        .cuda = cuda_scan,
        .openmp = openmp_scan};
    MEASURE(&workload, direct_peer());
}

static void measure_alignment(int length)
{
    const struct field letters = {.element = LETTERS, .count = (size_t)length};
    const struct field edge = {.element = INTS, .count = (size_t)length};
    struct workload workload = {.name = "needleman-wunsch",
                                .size = length,
                                .steps = 2,
                                .fields = {letters, letters, edge, edge, edge},
                                .result = 3,
                                .kernels = {&align_tiles},
                                .yoke = step_alignment,
                                .cuda = cuda_alignment,
                                .openmp = openmp_alignment};
    MEASURE(&workload, direct_peer());
}

static void measure_sum(int count)
{
    struct workload workload = {
        .name = "sum",
        .size = count,
        .steps = repeats(),
        .bytes = 8.0 * count,
        .fields = {{.element = DOUBLES, .count = (size_t)count}, {.element = DOUBLES, .count = 1}},
        .result = 1,
        .kernels = {&sum},
        .yoke = step_sum,
        .cuda = cuda_sum,
        .openmp = openmp_sum};
    MEASURE(&workload, direct_peer());
}

static void measure_flow(int side)
{
    const size_t count = (size_t)side * (size_t)side;
    const int steps = settings.on_gpu ? 10000 : 500;
    float *cells = allocate(9 * count * sizeof *cells);
    fill_at_rest(cells, count);
    char *solid = allocate(count);
    for (int y = 0, i = 0; y < side; y++)
        for (int x = 0; x < side; x++, i++) {
            cells[count + (size_t)i] += 0.01f * (float)drand48();
            solid[i] = (char)(y == 0 || hypot(x - 0.25 * side, y - 0.5 * side) < 0.1 * side);
        }
    struct workload workload = {.name = "lattice-boltzmann",
                                .size = side,
                                .steps = steps,
                                .fields = {{.count = 9 * count, .data = cells},
                                           {.count = 9 * count},
                                           {.element = LETTERS, .count = count, .data = solid},
                                           {.count = (size_t)steps}},
                                .result = 3,
                                .kernels = {&flow_step},
                                .yoke = step_flow};
    MEASURE(&workload, &starpu_peer);
}

static void measure_loops(void)
{
    struct workload varying = stencil_workload("stencil-varying", 64, 1);
    varying.gain_varies = true;
    MEASURE(&varying, &constant_loop_peer, native_peer());

    struct workload tested = stencil_workload("stencil-host-test", 64, 1);
    tested.steps = 2000;
    tested.fields[3].count = 1;
    tested.kernels[1] = &largest_change;
    tested.yoke = step_and_test;
    MEASURE(&tested, &starpu_peer);
}

void kernels_suite(void)
{
    measure_transpose(3001);
    measure_scan(10000019);
    measure_alignment(4099);
    measure_sum(settings.quick ? 20000000 : 100000000);
    if (!settings.quick) {
        measure_transpose(8192);
        measure_scan(1 << 26);
        measure_alignment(16384);
    }
    measure_flow(128);
    measure_loops();
}
