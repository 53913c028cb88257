/* OpenBLAS and an OpenMP product. Each thread of one parallel region keeps a slice of the rows and
 * calls OpenBLAS on it, so only products and reductions wait. OpenBLAS's own threads would fight
 * OpenMP's for the cores, and are not used. */

#include "blas.h"
#include "openmp_step.h"
#include "pinning.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LINE = 8, PAGE = 512 }; /* In doubles. */

static const struct yoke_csr *matrix;
static struct columns vectors;

/* In two sets, so that one reduction may start while the last is being read. */
static alignas(128) double partial_sums[2][CPU_SETSIZE][YOKE_MAX_SHADOWS];
static thread_local int turn, begin, length;

static int most_threads(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed);
}

/* Slices are balanced by entries, with one more for each row, and share no cache line. */
static int first_row_of(int thread)
{
    const long work = (long)matrix->row_starts[matrix->rows] + matrix->rows;
    const long before = work * thread / omp_get_num_threads();
    int low = 0;
    for (int high = matrix->rows; low < high;) {
        const int middle = low + (high - low) / 2;
        if ((long)matrix->row_starts[middle] + middle < before)
            low = middle + 1;
        else
            high = middle;
    }
    return MIN(roundup(low, LINE), matrix->rows);
}

static void run(int threads, blas_job *job, void *context)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
#pragma omp parallel num_threads(threads)
    {
        const int thread = omp_get_thread_num();
        pin(&allowed, thread);
        turn = 0;
        begin = first_row_of(thread);
        length = first_row_of(thread + 1) - begin;
        job(context, thread == 0);
    }
    disband(&allowed);
}

/* A page is placed near the thread that first writes it. */
static void clear(void *count, [[maybe_unused]] bool leads)
{
    for (int i = 0; i < *(int *)count; i++)
        memset(vectors.first + i * vectors.stride + begin, 0, length * sizeof(double));
}

static struct columns open_matrix(const struct yoke_csr *opened, int count)
{
    openblas_set_num_threads(1);
    matrix = opened;
    /* Vectors that are whole pages apart would compete for the same cache sets. */
    vectors.stride = roundup((size_t)matrix->rows, PAGE) + 5 * LINE;
    vectors.first = allocate(count * vectors.stride * sizeof(double));
    run(most_threads(), clear, &count);
    return vectors;
}

static void close_matrix(void)
{
    free(vectors.first);
}

static void copy(double *to, const double *from)
{
    memcpy(to, from, matrix->rows * sizeof *to);
}

static void wait_for_team(void)
{
#pragma omp barrier
}

static void sum_over_team(double *sums, int count)
{
    turn = !turn;
    memcpy(partial_sums[turn][omp_get_thread_num()], sums, count * sizeof *sums);
    wait_for_team();
    memset(sums, 0, count * sizeof *sums);
    for (int thread = 0, threads = omp_get_num_threads(); thread < threads; thread++)
        for (int i = 0; i < count; i++)
            sums[i] += partial_sums[turn][thread][i];
}

static double dot(const double *x, const double *y)
{
    double sum = cblas_ddot(length, x + begin, 1, y + begin, 1);
    sum_over_team(&sum, 1);
    return sum;
}

static void axpy(double a, const double *x, double *y)
{
    cblas_daxpy(length, a, x + begin, 1, y + begin, 1);
}

/* The BLAS would take two passes for this, and has nothing for the next. */
EACH_WIDTH static void add(double a, const double *x, double b, const double *y, double *out)
{
    const int end = begin + length;
#pragma omp simd
    for (int i = begin; i < end; i++)
        out[i] = a * x[i] + b * y[i];
}

EACH_WIDTH static void multiply(const double *x, const double *y, double *out)
{
    const int end = begin + length;
#pragma omp simd
    for (int i = begin; i < end; i++)
        out[i] = x[i] * y[i];
}

static void project(const double *first, int count, const double *x, double *dots)
{
    memset(dots, 0, count * sizeof *dots); /* gemv writes nothing for an empty slice. */
    cblas_dgemv(CblasColMajor, CblasTrans, length, count, 1, first + begin, (int)vectors.stride,
                x + begin, 1, 1, dots, 1);
    sum_over_team(dots, count);
}

static void combine(const double *first, int count, const double *weights, double *y)
{
    cblas_dgemv(CblasColMajor, CblasNoTrans, length, count, 1, first + begin, (int)vectors.stride,
                weights, 1, 1, y + begin, 1);
}

EACH_WIDTH static void product(const double *x, double *y)
{
    const struct yoke_csr a = *matrix;
    wait_for_team();
    for (int row = begin, end = begin + length; row < end; row++) {
        double sum = 0;
        for (int entry = a.row_starts[row]; entry < a.row_starts[row + 1]; entry++)
            sum += a.values[entry] * x[a.columns[entry]];
        y[row] = sum;
    }
}

const struct blas cpu_blas = {.libraries = "OpenBLAS and OpenMP",
                              .most_threads = most_threads,
                              .open = open_matrix,
                              .close = close_matrix,
                              .copy = copy,
                              .run = run,
                              .wait = wait_for_team,
                              .dot = dot,
                              .axpy = axpy,
                              .add = add,
                              .multiply = multiply,
                              .project = project,
                              .combine = combine,
                              .product = product};
