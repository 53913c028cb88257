/* yoke_factor_batch and yoke_solve_batch on a crew.
 *
 * Members too large for a group go first, by falling order. The small ones are then taken as they
 * lie in the batch, and not from its bins, so that each thread keeps to its own cache lines. It
 * sorts them into groups as it goes. */

#include "backend.h"
#include "batch_blas.h"
#include "cholesky/batch_sides.kernel.h"
#include "kernels/host_compiler.h"
#include "support/counting_sort.h"
#include "support/error.h"
#include "support/util.h"

#include <dlfcn.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

extern const char yoke_cpu_factor_batch_text[], yoke_cpu_solve_batch_text[];

/* Beyond these, a member outgrows a core's own cache, or OpenBLAS's blocks pay off. */
enum { NATIVE_ORDER = 1024, NATIVE_SOLVE_ORDER = 512, NATIVE_SIDES = 2 };

/* Work, in flops: what a member and each of its entries cost beside the arithmetic, what is worth
 * waking a thread for, and the most that a thread takes at a time. */
#define MEMBER_FLOPS 1e3
#define ENTRY_FLOPS 32
#define THREAD_FLOPS 5e5
#define HELPING_FLOPS 5e7

enum { CACHE_LINE = 64, SMALL_HELPING = 64, HELPINGS_A_THREAD = 16 };
enum { TRAYS = YOKE_GROUP_ORDER / YOKE_GROUP_GRAIN };

struct state {
    size_t element_size;
    void *blas;
    struct yoke_library library;
    const struct yoke_native_entries *native;
};

struct batch {
    const struct state *state;
    struct yoke_batch_solve_call call; /* With no columns, it is a factorisation. */
    const struct yoke_binding *const *buffers;
    const int *orders;

    int *ranking; /* The members, if any is large. */
    int large_count;
    double large_flops;
    char *scratch;
    size_t scratch_bytes; /* A thread's. */

    alignas(2 * CACHE_LINE) atomic_int large_taken;
    alignas(2 * CACHE_LINE) atomic_int small_taken;
};

enum { VALUES, STARTS, ORDERS, STRIDES, BINS, INFO, SIDES, SIDE_STARTS, SIDE_STRIDES };
#define ELEMENT(type, buffer, index) ((type *)batch->buffers[buffer]->pointer)[index]

static void *locate(const struct batch *batch, int buffer, int64_t room, int64_t start)
{
    return room < 0 ? (void *)start
                    : &ELEMENT(char, buffer, (size_t)start * batch->state->element_size);
}

/* Returns false if there is nothing to do for the member, whose `info` is then set. */
static inline bool find_member(const struct batch *batch, int index, struct yoke_member *member)
{
    const struct yoke_batch_solve_call *call = &batch->call;
    const int64_t start = ELEMENT(int64_t, STARTS, index);
    member->info = &ELEMENT(int, INFO, index);
    member->order = batch->orders[index];
    member->stride = ELEMENT(int, STRIDES, index);
    if (!call->sides.columns) {
        const int fault = yoke_member_fault(call->factors, member->order, start, member->stride);
        if (fault || !member->order) {
            *member->info = fault;
            return false;
        }
    } else {
        const int64_t side_start = ELEMENT(int64_t, SIDE_STARTS, index);
        member->side_stride = ELEMENT(int, SIDE_STRIDES, index);
        if (!*member->info)
            *member->info = yoke_solve_fault(*call, member->order, start, member->stride,
                                             side_start, member->side_stride);
        if (*member->info || !member->order)
            return false;
        member->sides = locate(batch, SIDES, call->sides.room, side_start);
    }
    member->matrix = locate(batch, VALUES, call->factors.room, start);
    return true;
}

static double flops_of(const struct batch *batch, double order)
{
    const double columns = (double)batch->call.sides.columns;
    return MEMBER_FLOPS + order * order * (ENTRY_FLOPS + (columns > 0 ? 2 * columns : order / 3));
}

static int order_at(const struct batch *batch, int place)
{
    return batch->orders[batch->ranking[place]];
}

static struct yoke_blas_member for_blas(const struct batch *batch, struct yoke_member member)
{
    return (struct yoke_blas_member){batch->state->blas, batch->state->element_size,
                                     batch->call.factors.upper, member};
}

/* How many of the largest members are best shared out, one after another, before the rest. */
static int count_giants(const struct batch *batch, int size)
{
    double shared = 0, left = batch->large_flops, least = INFINITY;
    int count = 0;
    for (int place = 0; !batch->call.sides.columns; place++) {
        const int order = place < batch->large_count ? order_at(batch, place) : 0;
        const double flops = flops_of(batch, order), span = shared + MAX(flops, left / size);
        if (span < least) {
            least = span;
            count = place;
        }
        if (order <= NATIVE_ORDER)
            break;
        shared += flops / yoke_blas_crew_gain(order, size);
        left -= flops;
    }
    return count;
}

/* Returns how many there were. */
static int factor_giants(const struct batch *batch, struct yoke_job *job, int rank, int size)
{
    const int count = count_giants(batch, size);
    for (int place = 0; place < count; place++) {
        struct yoke_member member = {0};
        if (find_member(batch, batch->ranking[place], &member)) {
            const struct yoke_blas_member a = for_blas(batch, member);
            yoke_blas_member_factor_together(&a, job, rank, size);
        }
    }
    return count;
}

static void treat_alone(const struct batch *batch, const struct yoke_member *member,
                        const struct yoke_member *next, int rank)
{
    const int columns = (int)batch->call.sides.columns;
    const struct yoke_blas_member a = for_blas(batch, *member);
    if (columns > NATIVE_SIDES || (columns && member->order > NATIVE_SOLVE_ORDER))
        yoke_blas_member_solve(&a, columns);
    else if (member->order > NATIVE_ORDER)
        yoke_blas_member_factor(&a);
    else
        batch->state->native->treat_member(member, next, a.upper, columns,
                                           batch->scratch + (size_t)rank * batch->scratch_bytes);
}

static void treat_places(const struct batch *batch, int first, int end, int rank)
{
    struct yoke_member member = {0};
    for (int place = first; place <= end; place++) {
        struct yoke_member next = {0};
        if (place < end && !find_member(batch, batch->ranking[place], &next))
            continue;
        if (member.order)
            treat_alone(batch, &member, &next, rank);
        member = next;
    }
}

static void treat_large(struct batch *batch, int first, int rank, int size)
{
    const double flops = MIN(batch->large_flops / size / HELPINGS_A_THREAD, HELPING_FLOPS);
    for (int helping = 1, place;
         (place = first + atomic_fetch_add(&batch->large_taken, helping)) < batch->large_count;) {
        treat_places(batch, place, MIN(place + helping, batch->large_count), rank);
        helping = 1 + (int)(flops / flops_of(batch, order_at(batch, place)));
    }
}

/* A thread's small members of about one order. A full group is fetched while the one before is
 * treated, and then waits for the next. */
struct tray {
    struct yoke_member_group *filling, *waiting;
    struct yoke_member_group groups[2];
};

static void empty_tray(struct tray *tray)
{
    tray->filling = &tray->groups[0];
    tray->waiting = &tray->groups[1];
    tray->filling->count = tray->waiting->count = 0;
}

static void pass_on(const struct batch *batch, struct tray *tray)
{
    const struct yoke_native_entries *native = batch->state->native;
    struct yoke_member_group *group = tray->waiting, *next = tray->filling;
    int largest = 0;
    for (int i = 0; i < next->count; i++)
        largest = MAX(largest, next->members[i].order);
    next->largest = largest;
    for (int i = next->count; i < native->lanes; i++)
        next->members[i] = (struct yoke_member){0};
    if (group->count)
        native->treat_group(group, next, batch->call.factors.upper, (int)batch->call.sides.columns);
    group->count = 0;
    tray->filling = group;
    tray->waiting = next;
}

/* Where the next member goes, before it is counted by take_in(). */
static struct yoke_member *free_lane(struct tray *tray)
{
    return &tray->filling->members[tray->filling->count];
}

static void take_in(const struct batch *batch, struct tray *tray)
{
    if (++tray->filling->count == batch->state->native->lanes)
        pass_on(batch, tray);
}

/* Smaller members fill the spare lanes of the last groups. */
static void treat_the_rest(const struct batch *batch, const struct tray trays[TRAYS])
{
    struct tray mixed;
    empty_tray(&mixed);
    for (int i = 2 * TRAYS - 1; i >= 0; i--) {
        const struct yoke_member_group *group = &trays[i / 2].groups[i % 2];
        for (int lane = 0; lane < group->count; lane++) {
            *free_lane(&mixed) = group->members[lane];
            take_in(batch, &mixed);
        }
    }
    pass_on(batch, &mixed);
    pass_on(batch, &mixed);
}

/* Orders that are not valid are not ranked among the large, and so are met here. */
static void treat_small(struct batch *batch)
{
    const int count = batch->call.factors.count, largest = batch->call.factors.largest;
    struct tray trays[TRAYS];
    for (int i = 0; i < TRAYS; i++)
        empty_tray(&trays[i]);
    for (int first; (first = atomic_fetch_add(&batch->small_taken, SMALL_HELPING)) < count;)
        for (int index = first; index < MIN(first + SMALL_HELPING, count); index++) {
            const int order = batch->orders[index];
            if (order > YOKE_GROUP_ORDER && order <= largest)
                continue;
            struct tray *tray = &trays[MIN(((unsigned)order - 1) / YOKE_GROUP_GRAIN, TRAYS - 1)];
            if (find_member(batch, index, free_lane(tray)))
                take_in(batch, tray);
        }
    treat_the_rest(batch, trays);
}

static void work(void *batch, struct yoke_job *job, int rank, int size)
{
    treat_large(batch, factor_giants(batch, job, rank, size), rank, size);
    treat_small(batch);
}

static yoke_status rank_large(struct batch *batch, int largest)
{
    const int count = batch->call.factors.count;
    batch->ranking = malloc((size_t)count * sizeof *batch->ranking);
    AUTO_FREE int *at_least =
        batch->ranking ? yoke_sort_descending(batch->orders, count, largest, batch->ranking)
                       : nullptr;
    if (!at_least)
        return yoke_fail_no_memory();
    batch->large_count = at_least[YOKE_GROUP_ORDER + 1];
    for (int order = YOKE_GROUP_ORDER + 1; order <= largest; order++)
        batch->large_flops += (at_least[order] - at_least[order + 1]) * flops_of(batch, order);
    return YOKE_OK;
}

static yoke_status hire_and_work(struct batch *batch, int workers)
{
    const struct yoke_batch_call *call = &batch->call.factors;
    const int most = yoke_find_extremes(batch->orders, call->count).most;
    const int largest = MAX(MIN(most, call->largest), 0);
    if (largest > YOKE_GROUP_ORDER)
        YOKE_TRY(rank_large(batch, largest));
    const double flops = batch->large_flops + (call->count - batch->large_count) *
                                                  flops_of(batch, MIN(largest, YOKE_GROUP_ORDER));
    const int threads = (int)MIN(1 + flops / THREAD_FLOPS, workers);
    if (batch->large_count) {
        const int order = MIN(largest, NATIVE_ORDER);
        batch->scratch_bytes = roundup(batch->state->native->scratch_bytes(order), CACHE_LINE);
        if (!(batch->scratch = aligned_alloc(CACHE_LINE, (size_t)threads * batch->scratch_bytes)))
            return yoke_fail_no_memory();
    }
    yoke_crew_run(threads, false, work, batch);
    return YOKE_OK;
}

static yoke_status run(const struct yoke_invocation *invocation, struct yoke_batch_solve_call call)
{
    struct batch batch = {.state = invocation->state,
                          .call = call,
                          .buffers = invocation->buffers,
                          .orders = invocation->buffers[ORDERS]->pointer};
    const yoke_status status = hire_and_work(&batch, invocation->device->workers);
    free(batch.ranking);
    free(batch.scratch);
    return status;
}

static yoke_status run_factor(const struct yoke_invocation *invocation)
{
    const struct yoke_batch_call *call = invocation->value;
    return run(invocation, (struct yoke_batch_solve_call){.factors = *call});
}

static yoke_status run_solve(const struct yoke_invocation *invocation)
{
    return run(invocation, *(const struct yoke_batch_solve_call *)invocation->value);
}

static void unload(void *loaded)
{
    struct state *state = loaded;
    yoke_library_close(&state->library);
    yoke_openblas_unload(state->blas);
    free(state);
}

static yoke_status fill_state(const struct yoke_device *device, const char *source,
                              struct state *state)
{
    YOKE_TRY(yoke_openblas_load(device, state->element_size, &state->blas));
    AUTO_FREE char *text = nullptr;
    if (asprintf(&text, "#define REAL %s\n#define REAL_BYTES %zu\n%s",
                 state->element_size == sizeof(float) ? "float" : "double", state->element_size,
                 source) < 0)
        return yoke_fail_no_memory();
    struct yoke_blob binary = {0};
    yoke_status status = yoke_compile(&device->compiler, text, &binary);
    if (status == YOKE_OK)
        status = yoke_library_open(binary, &state->library);
    free(binary.data);
    if (status == YOKE_OK)
        state->native = dlsym(state->library.handle, "yoke_entries");
    return status;
}

static yoke_status load(const struct yoke_device *device, size_t element_size, const char *source,
                        void **loaded)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return yoke_fail_no_memory();
    state->element_size = element_size;
    const yoke_status status = fill_state(device, source, state);
    if (status == YOKE_OK)
        *loaded = state;
    else
        unload(state);
    return status;
}

static yoke_status load_factor(const struct yoke_device *device, size_t element_size, void **state)
{
    return load(device, element_size, yoke_cpu_factor_batch_text, state);
}

static yoke_status load_solve(const struct yoke_device *device, size_t element_size, void **state)
{
    return load(device, element_size, yoke_cpu_solve_batch_text, state);
}

const struct yoke_override yoke_cpu_factor_batch = {
    .kernel = "yoke_factor_batch", .load = load_factor, .unload = unload, .run = run_factor};
const struct yoke_override yoke_cpu_solve_batch = {
    .kernel = "yoke_solve_batch", .load = load_solve, .unload = unload, .run = run_solve};
