#include "batching/recording.h"
#include "kernels/program.h"
#include "solver.h"
#include "tasks/ordered.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

extern struct yoke_kernel yoke_fill, yoke_copy, yoke_multiply, yoke_multiply_tiles, yoke_sum_norms,
    yoke_open_run, yoke_assess;

enum { GPU_LANES = 256, GPU_TEAMS_A_UNIT = 4 };
enum { CORE_LANES = 64, CORE_TEAMS = 256, TEAM_ROWS = 4096, LEAST_TEAM_ROWS = 256 };

/* Columns start on a cache line, and an odd number of these apart, so that they share no sets. */
enum { PITCH_GRAIN = 32 };

#define HUGE_PAGE (2UL << 20)

/* The teams depend on the rows and the device alone, so the sums have the same bits in every run.
 * A GPU's take turns along the rows, and a CPU's each have a stretch. */
void yoke_block_lay_teams(struct yoke_block *block)
{
    struct yoke_span *span = &block->span;
    if (block->device->accelerator) {
        block->lanes = span->step = GPU_LANES;
        block->teams =
            MIN(howmany(span->rows, GPU_LANES), GPU_TEAMS_A_UNIT * block->device->teams.units);
        span->stride = block->teams * GPU_LANES;
        span->length = span->rows;
    } else {
        block->lanes = span->stride = CORE_LANES;
        const int cores = get_nprocs();
        const int turns =
            MIN(howmany(span->rows / cores + 1, TEAM_ROWS), howmany(CORE_TEAMS, cores));
        span->step = span->length =
            MAX(roundup(howmany(span->rows, cores * turns), CORE_LANES), LEAST_TEAM_ROWS);
        block->teams = howmany(span->rows, span->step);
    }
    span->pitch = roundup(span->width, PITCH_GRAIN) | PITCH_GRAIN;
}

/* They spare set-up most of its page faults, and scattered reads their TLB misses. */
static void ask_for_huge_pages(starpu_data_handle_t untouched)
{
    starpu_data_acquire(untouched, STARPU_W);
    char *first = starpu_data_handle_to_pointer(untouched, STARPU_MAIN_RAM);
    const size_t skipped = -(uintptr_t)first % HUGE_PAGE;
    madvise(first + skipped, (starpu_data_get_size(untouched) - skipped) / HUGE_PAGE * HUGE_PAGE,
            MADV_HUGEPAGE);
    starpu_data_release(untouched);
}

yoke_status yoke_block_register(struct yoke_block *block, void *home, size_t count,
                                size_t element_size, starpu_data_handle_t *handle)
{
    struct yoke_solver *solver = block->solver;
    count = MAX(count, 1);
    if (count > YOKE_MAX_EXTENT)
        return yoke_fail(YOKE_INVALID,
                         "a block of %d rows needs an array of %zu elements, and %d is the most; "
                         "split it into more blocks",
                         block->span.rows, count, YOKE_MAX_EXTENT);
    block->bytes += count * element_size;
    size_t taken = 0;
    FOR_BLOCKS(other, solver)
        taken += other->device == block->device ? other->bytes : 0;
    if (taken > block->device->memory)
        return yoke_fail(YOKE_NO_MEMORY, "the solver needs over %.1f MiB, and %s allows %.1f MiB",
                         (double)taken / 0x1p20, block->device->name,
                         (double)block->device->memory / 0x1p20);
    if (!reserve(&solver->owned, &solver->owned_capacity, solver->owned_count + 1,
                 sizeof(starpu_data_handle_t)))
        return yoke_fail_no_memory();
    starpu_vector_data_register(handle, home ? STARPU_MAIN_RAM : -1, (uintptr_t)home,
                                (uint32_t)count, element_size);
    solver->owned[solver->owned_count++] = yoke_ordered(*handle);
    if (!home && block->device->memory_node == STARPU_MAIN_RAM &&
        count * element_size >= 2 * HUGE_PAGE)
        ask_for_huge_pages(*handle);
    return YOKE_OK;
}

yoke_status yoke_block_add_doubles(struct yoke_block *block, size_t count,
                                   starpu_data_handle_t *handle)
{
    YOKE_TRY(yoke_block_register(block, nullptr, count, sizeof(double), handle));
    return yoke_block_fill(block, *handle, 0);
}

yoke_status yoke_block_fill(struct yoke_block *block, starpu_data_handle_t vector, double value)
{
    LAUNCH(block, yoke_fill, YOKE_RANGE(starpu_vector_get_nx(vector)), BUFFERS(vector),
           YOKE_ARG(value));
    return YOKE_OK;
}

yoke_status yoke_block_copy(struct yoke_block *block, starpu_data_handle_t from, int64_t from_first,
                            starpu_data_handle_t to, int64_t to_first, int count)
{
    LAUNCH(block, yoke_copy, YOKE_RANGE(count), BUFFERS(from, to), YOKE_ARG(from_first),
           YOKE_ARG(to_first));
    return YOKE_OK;
}

yoke_status yoke_submit_once(const struct yoke_solver *solver, yoke_status (*submit)(void *context),
                             void *context)
{
    if (solver->options.schedule == YOKE_SCHEDULE_INSERTED)
        return submit(context);
    struct yoke_recording *recording = nullptr;
    yoke_status status = yoke_record(submit, context, YOKE_SINGLE_FILE, &recording);
    if (status == YOKE_OK)
        status = yoke_replay(recording, 1, nullptr);
    yoke_recording_destroy(recording);
    return status;
}

yoke_status yoke_fetch(starpu_data_handle_t handle)
{
    const int error = starpu_data_acquire(handle, STARPU_R);
    if (error)
        return yoke_fail(YOKE_INVALID, "a solver could not wait: %s", strerror(-error));
    starpu_data_release(handle);
    return yoke_take_deferred_failure();
}

/* Variants are kept for the life of the process, so that later solvers compile nothing. */
static struct variant {
    struct yoke_kernel *base, *kernel;
    int constants[5];
    struct variant *next;
} *variants;

static yoke_status add_variant(struct variant wanted, struct yoke_kernel **kernel)
{
    static const char *const names[] = {"ON_GPU", "LANES", "SHADOWS", "WIDTH", "HAS_DIAGONALS"};
    char texts[COUNT_OF(names)][32];
    const char *defines[COUNT_OF(names) + 1] = {0};
    for (int i = 0; i < COUNT_OF(names); i++) {
        snprintf(texts[i], sizeof texts[i], "%s=%d", names[i], wanted.constants[i]);
        defines[i] = texts[i];
    }
    AUTO_FREE struct variant *added = malloc(sizeof *added);
    if (!added)
        return yoke_fail_no_memory();
    YOKE_TRY(yoke_kernel_specialize(wanted.base, defines, kernel));
    *added = wanted;
    added->kernel = *kernel;
    added->next = variants;
    variants = added;
    added = nullptr;
    return YOKE_OK;
}

/* Some kernels need only tell IDR from CG, and so serve every s. */
static int shadows_for(const struct yoke_solver *solver, const struct yoke_kernel *base)
{
    const bool serves_all = base == &yoke_multiply_tiles || base == &yoke_sum_norms ||
                            base == &yoke_open_run || base == &yoke_assess;
    return serves_all ? MIN(solver->options.shadows, 1) : solver->options.shadows;
}

yoke_status yoke_block_kernel(const struct yoke_block *block, struct yoke_kernel *base,
                              struct yoke_kernel **kernel)
{
    *kernel = base;
    if (base->parameters->kind != YOKE_PARAMETER_TEAM)
        return YOKE_OK;
    const bool has_width = base == &yoke_multiply;
    const struct variant wanted = {
        base, .constants = {block->device->accelerator, block->lanes,
                            shadows_for(block->solver, base), has_width ? block->pattern.width : 1,
                            has_width && block->layout == YOKE_LAYOUT_DIAGONALS}};

    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const struct variant *known = variants;
    while (known && (known->base != base ||
                     memcmp(known->constants, wanted.constants, sizeof wanted.constants) != 0))
        known = known->next;
    *kernel = known ? known->kernel : nullptr;
    const yoke_status status = known ? YOKE_OK : add_variant(wanted, kernel);
    pthread_mutex_unlock(&lock);
    return status;
}

yoke_status yoke_block_load(const struct yoke_block *block, struct yoke_kernel *const *kernels)
{
    for (; *kernels; kernels++) {
        struct yoke_kernel *kernel;
        YOKE_TRY(yoke_block_kernel(block, *kernels, &kernel));
        YOKE_TRY(yoke_kernel_load(kernel, block->device));
    }
    return YOKE_OK;
}
