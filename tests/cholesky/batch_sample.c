#include "batch_sample.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

void dpotrf_(const char *triangle, const int *n, double *a, const int *lda, int *info);
void spotrf_(const char *triangle, const int *n, float *a, const int *lda, int *info);
void dpotrs_(const char *triangle, const int *n, const int *columns, const double *a,
             const int *lda, double *b, const int *ldb, int *info);
void openblas_set_num_threads(int count);

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        abort();
    return memory;
}

static double get(const struct shelf *shelf, const void *values, int64_t index)
{
    return shelf->element_size == sizeof(float) ? ((const float *)values)[index]
                                                : ((const double *)values)[index];
}

static void put(struct shelf *shelf, int64_t index, double value)
{
    if (shelf->element_size == sizeof(float))
        ((float *)shelf->values)[index] = ((float *)shelf->before)[index] = (float)value;
    else
        ((double *)shelf->values)[index] = ((double *)shelf->before)[index] = value;
}

static size_t bytes_of(const struct shelf *shelf)
{
    return shelf->room * shelf->element_size;
}

static size_t whole_pages(size_t bytes)
{
    return roundup(bytes, (size_t)getpagesize());
}

/* The sanitizers do not see into kernels, so a page that faults follows the last entry. The
 * matrices are square if `columns` is negative. */
static struct shelf shelf_create(const struct sample *sample, int columns)
{
    struct shelf shelf = {.element_size = sample->way & FLOATS ? sizeof(float) : sizeof(double),
                          .room = 1,
                          .starts = zeros((size_t)sample->count, sizeof(int64_t)),
                          .strides = zeros((size_t)sample->count, sizeof(int))};
    for (int i = 0; i < sample->count; i++) {
        const int order = sample->orders[i], width = columns < 0 ? order : columns;
        shelf.strides[i] = order + (i + (columns >= 0)) % 3;
        shelf.starts[i] = (int64_t)shelf.room - 1 + (i > 0) + i % 2;
        if (order && width)
            shelf.room =
                (size_t)(shelf.starts[i] + (int64_t)(width - 1) * shelf.strides[i] + order);
    }
    const size_t mapped = whole_pages(bytes_of(&shelf));
    char *pages =
        mmap(nullptr, mapped + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && mprotect(pages + mapped, 1, PROT_NONE) == 0);
    shelf.values = pages + mapped - bytes_of(&shelf);
    for (size_t i = 0; i < shelf.room; i++)
        if (sample->way & FLOATS)
            ((uint32_t *)shelf.values)[i] = 0x7fa00000;
        else
            ((uint64_t *)shelf.values)[i] = 0x7ff4000000000000;
    shelf.before = memcpy(zeros(shelf.room, shelf.element_size), shelf.values, bytes_of(&shelf));
    return shelf;
}

static void shelf_free(struct shelf *shelf)
{
    const size_t mapped = whole_pages(bytes_of(shelf));
    munmap((char *)shelf->values + bytes_of(shelf) - mapped, mapped + 1);
    free(shelf->before);
    free(shelf->starts);
    free(shelf->strides);
}

static int64_t index_in(const struct shelf *shelf, int member, int row, int column)
{
    return shelf->starts[member] + (int64_t)column * shelf->strides[member] + row;
}

static int64_t index_of(const struct sample *sample, int member, int row, int column)
{
    return sample->way & UPPER ? index_in(&sample->matrices, member, column, row)
                               : index_in(&sample->matrices, member, row, column);
}

double sample_entry(const struct sample *sample, int member, int row, int column)
{
    return get(&sample->matrices, sample->matrices.values, index_of(sample, member, row, column));
}

static double first_entry(const struct sample *sample, int member, int row, int column)
{
    return get(&sample->matrices, sample->matrices.before, index_of(sample, member, row, column));
}

void sample_set(struct sample *sample, int member, int row, int column, double value)
{
    put(&sample->matrices, index_of(sample, member, row, column), value);
}

/* From -1 to 1. */
static double draw(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (double)(int32_t)(*state >> 32) * 0x1p-31;
}

struct sample sample_create(int way, int count, const int *orders, int columns,
                            const struct yoke_cholesky_plan_options *options)
{
    openblas_set_num_threads(1);
    struct sample sample = {.way = way,
                            .count = count,
                            .columns = columns,
                            .orders = zeros((size_t)count, sizeof(int)),
                            .info = zeros((size_t)count, sizeof(int)),
                            .faults = zeros((size_t)count, sizeof(int))};
    memcpy(sample.orders, orders, (size_t)count * sizeof *orders);
    memset(sample.info, 1, (size_t)count * sizeof *sample.info);
    sample.matrices = shelf_create(&sample, -1);
    sample.sides = shelf_create(&sample, columns);
    uint64_t state = 1;
    for (int member = 0; member < count; member++) {
        /* The rest of the matrix has eigenvalues within 1.2·√n of 0. */
        const double shift = 3 * sqrt(orders[member]) + 1;
        for (int j = 0; j < orders[member]; j++) {
            for (int i = j; i < orders[member]; i++)
                sample_set(&sample, member, i, j, draw(&state) + (i == j) * shift);
            for (int side = 0; side < columns; side++)
                put(&sample.sides, index_in(&sample.sides, member, j, side), draw(&state));
        }
    }
    if (way & PLANNED)
        OK(yoke_cholesky_plan_create(count, orders, options, &sample.plan));
    return sample;
}

void sample_free(struct sample *sample)
{
    yoke_cholesky_plan_destroy(sample->plan);
    shelf_free(&sample->matrices);
    shelf_free(&sample->sides);
    free(sample->orders);
    free(sample->info);
    free(sample->faults);
}

static starpu_data_handle_t share(void *array, size_t count, size_t element_size)
{
    starpu_data_handle_t vector;
    starpu_vector_data_register(&vector, STARPU_MAIN_RAM, (uintptr_t)array, (uint32_t)MAX(count, 1),
                                element_size);
    return vector;
}

static struct yoke_matrices share_shelf(const struct shelf *shelf, size_t count)
{
    return (struct yoke_matrices){share(shelf->values, shelf->room, shelf->element_size),
                                  share(shelf->starts, count, sizeof(int64_t)),
                                  share(shelf->strides, count, sizeof(int))};
}

static enum yoke_triangle triangle_of(const struct sample *sample)
{
    return sample->way & UPPER ? YOKE_UPPER : YOKE_LOWER;
}

struct shared_sample sample_share(struct sample *sample)
{
    const size_t count = (size_t)sample->count;
    return (struct shared_sample){
        {sample->count, triangle_of(sample), share(sample->orders, count, sizeof(int)),
         share_shelf(&sample->matrices, count), share(sample->info, count, sizeof(int))},
        share_shelf(&sample->sides, count)};
}

void sample_withdraw(const struct shared_sample *shared)
{
    const struct yoke_matrices *both[] = {&shared->batch.matrices, &shared->sides};
    for (int i = 0; i < COUNT_OF(both); i++) {
        starpu_data_unregister(both[i]->values);
        starpu_data_unregister(both[i]->starts);
        starpu_data_unregister(both[i]->strides);
    }
    starpu_data_unregister(shared->batch.orders);
    starpu_data_unregister(shared->batch.info);
    OK(yoke_wait());
}

/* A start that lies outside the shelf becomes NULL. */
static void *pointers_into(const struct shelf *shelf, int count)
{
    char **pointers = zeros((size_t)count, sizeof *pointers);
    for (int i = 0; i < count; i++)
        if ((size_t)shelf->starts[i] < shelf->room)
            pointers[i] = (char *)shelf->values + (size_t)shelf->starts[i] * shelf->element_size;
    return pointers;
}

void sample_factor(struct sample *sample)
{
    if (!(sample->way & POINTERS)) {
        const struct shared_sample shared = sample_share(sample);
        OK(yoke_cholesky_batch_factor(&shared.batch, sample->plan));
        sample_withdraw(&shared);
        return;
    }
    const struct yoke_batch_place place = {.plan = sample->plan};
    void *a = pointers_into(&sample->matrices, sample->count);
    if (sample->way & FLOATS)
        OK(yoke_spotrf_vbatched(triangle_of(sample), sample->orders, a, sample->matrices.strides,
                                sample->info, sample->count, sample->plan ? &place : nullptr));
    else
        OK(yoke_dpotrf_vbatched(triangle_of(sample), sample->orders, a, sample->matrices.strides,
                                sample->info, sample->count, sample->plan ? &place : nullptr));
    free(a);
}

void sample_solve(struct sample *sample)
{
    if (!(sample->way & POINTERS)) {
        const struct shared_sample shared = sample_share(sample);
        OK(yoke_cholesky_batch_solve(&shared.batch, sample->plan, &shared.sides, sample->columns));
        sample_withdraw(&shared);
        return;
    }
    const struct yoke_batch_place place = {.plan = sample->plan};
    void *a = pointers_into(&sample->matrices, sample->count);
    void *b = pointers_into(&sample->sides, sample->count);
    if (sample->way & FLOATS)
        OK(yoke_spotrs_vbatched(triangle_of(sample), sample->orders, sample->columns, a,
                                sample->matrices.strides, b, sample->sides.strides, sample->info,
                                sample->count, &place));
    else
        OK(yoke_dpotrs_vbatched(triangle_of(sample), sample->orders, sample->columns, a,
                                sample->matrices.strides, b, sample->sides.strides, sample->info,
                                sample->count, &place));
    free(a);
    free(b);
}

/* The leading minor of order n of a member, as it is or as it was, for the caller to free(). */
static double *lower_triangle(const struct sample *sample, int member, int n, bool as_it_was)
{
    double *l = zeros((size_t)n * n, sizeof *l);
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            l[j * n + i] = (as_it_was ? first_entry : sample_entry)(sample, member, i, j);
    return l;
}

/* In the sample's precision. OpenBLAS takes a pivot that is NaN or infinite for a good one. */
static int lapack_factor(const struct sample *sample, int n, double *a)
{
    int info = 0;
    if (n && sample->way & FLOATS) {
        float *rounded = zeros((size_t)n * n, sizeof *rounded);
        for (int i = 0; i < n * n; i++)
            rounded[i] = (float)a[i];
        spotrf_("L", &n, rounded, &n, &info);
        for (int i = 0; i < n * n; i++)
            a[i] = rounded[i];
        free(rounded);
    } else if (n) {
        dpotrf_("L", &n, a, &n, &info);
    }
    for (int j = 0; j < (info ? info - 1 : n); j++)
        if (!isfinite(a[j * n + j]))
            return j + 1;
    return info;
}

/* Puts an entry that a call may write back as it was, in a copy of the shelf. */
static void excuse(const struct shelf *shelf, char *copy, int64_t index)
{
    const size_t offset = (size_t)index * shelf->element_size;
    memcpy(copy + offset, (char *)shelf->before + offset, shelf->element_size);
}

static char *copy_values(const struct shelf *shelf)
{
    return memcpy(zeros(shelf->room, shelf->element_size), shelf->values, bytes_of(shelf));
}

static void expect_no_other_change(const struct sample *sample, const struct shelf *shelf,
                                   char *copy)
{
    cr_assert(!memcmp(copy, shelf->before, bytes_of(shelf)), "way %d: a stray write", sample->way);
    free(copy);
}

static void expect_info(const struct sample *sample, int member, int info)
{
    if (sample->info[member] != info)
        cr_assert_fail("way %d, member %d of order %d: info is %d, not %d", sample->way, member,
                       sample->orders[member], sample->info[member], info);
}

/* For an entry of a result of order n, if `square` is the scale of the products that made it. */
static double tolerance(const struct sample *sample, int n, double square)
{
    return (n + 16) * (sample->way & FLOATS ? FLT_EPSILON + FLT_TRUE_MIN / square
                                            : DBL_EPSILON + DBL_TRUE_MIN / square);
}

static void expect_factor(const struct sample *sample, int member)
{
    const int n = sample->orders[member];
    double *l = lower_triangle(sample, member, n, true);
    const int info = lapack_factor(sample, n, l), sound = info ? info - 1 : n;
    expect_info(sample, member, info);
    for (int i = 0; i < sound; i++) {
        const double square = first_entry(sample, member, i, i);
        const double bound = tolerance(sample, n, square) * sqrt(square);
        for (int j = 0; j <= i; j++)
            if (!(fabs(sample_entry(sample, member, i, j) - l[j * n + i]) <= bound))
                cr_assert_fail("way %d, member %d of order %d: L(%d, %d) is %.17g, not %.17g",
                               sample->way, member, n, i, j, sample_entry(sample, member, i, j),
                               l[j * n + i]);
    }
    free(l);
}

void expect_factors(const struct sample *sample)
{
    char *copy = copy_values(&sample->matrices);
    for (int member = 0; member < sample->count; member++) {
        if (sample->faults[member]) {
            expect_info(sample, member, sample->faults[member]);
            continue;
        }
        expect_factor(sample, member);
        for (int j = 0; j < sample->orders[member]; j++)
            for (int i = j; i < sample->orders[member]; i++)
                excuse(&sample->matrices, copy, index_of(sample, member, i, j));
    }
    expect_no_other_change(sample, &sample->matrices, copy);
}

static void expect_solution(const struct sample *sample, int member, char *copy)
{
    const struct shelf *sides = &sample->sides;
    const int n = sample->orders[member];
    double *l = lower_triangle(sample, member, n, false);
    double *x = zeros((size_t)n * sample->columns, sizeof *x), largest = 0;
    for (int i = 0; i < n * sample->columns; i++)
        x[i] = get(sides, sides->before, index_in(sides, member, i % n, i / n));
    int info;
    dpotrs_("L", &n, &sample->columns, l, &n, x, &n, &info);
    for (int i = 0; i < n * sample->columns; i++)
        largest = fmax(largest, fabs(x[i]));
    for (int i = 0; i < n * sample->columns; i++) {
        const int64_t index = index_in(sides, member, i % n, i / n);
        if (!(fabs(get(sides, sides->values, index) - x[i]) <= tolerance(sample, n, 1) * largest))
            cr_assert_fail("way %d, member %d of order %d: X(%d, %d) is %.17g, not %.17g",
                           sample->way, member, n, i % n, i / n, get(sides, sides->values, index),
                           x[i]);
        excuse(sides, copy, index);
    }
    free(l);
    free(x);
}

void expect_solutions(const struct sample *sample)
{
    char *copy = copy_values(&sample->sides);
    for (int member = 0; member < sample->count; member++) {
        expect_info(sample, member, sample->faults[member]);
        if (!sample->faults[member] && sample->orders[member])
            expect_solution(sample, member, copy);
    }
    expect_no_other_change(sample, &sample->sides, copy);
}

void factor_and_solve(struct sample *sample)
{
    sample_factor(sample);
    expect_factors(sample);
    memcpy(sample->faults, sample->info, (size_t)sample->count * sizeof *sample->info);
    sample_solve(sample);
    expect_solutions(sample);
    sample_free(sample);
}

double factor_residual(const struct sample *sample, int member, bool of_lapack)
{
    const int n = sample->orders[member];
    double *l = lower_triangle(sample, member, n, of_lapack), worst = 0;
    cr_assert_eq(of_lapack ? lapack_factor(sample, n, l) : sample->info[member], 0);
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) {
            long double rest = first_entry(sample, member, i, j);
            for (int k = 0; k <= j; k++)
                rest -= (long double)l[k * n + i] * l[k * n + j];
            const double error = fabs((double)rest) / sqrt(first_entry(sample, member, i, i)) /
                                 sqrt(first_entry(sample, member, j, j));
            worst = error <= worst || isnan(worst) ? worst : error;
        }
    free(l);
    return worst;
}

void with_and_without_overrides(void (*test)(void))
{
    start();
    test();
    if (backend_is("opencl"))
        return; /* It has none for batches. */
    stop();
    start_with((struct yoke_options){.no_overrides = true});
    test();
}
