/* The workloads in plain OpenMP C. Each ends with a barrier. */

#include "alignment/alignment.h"
#include "arithmetic.h"
#include "openmp_step.h"

#include <omp.h>

enum { TILE = 32, MAX_THREADS = 1024 };

STEP(openmp_copy)
{
    const float *in = fields[0];
    float *out = fields[1];
    const size_t count = workload->fields->count;
#pragma omp for simd schedule(static)
    for (size_t i = 0; i < count; i++)
        out[i] = in[i];
}

STEP(openmp_skeleton)
{
    float *x = fields[0];
    const size_t count = workload->fields->count;
#pragma omp for simd schedule(simd : static)
    for (size_t i = 0; i < count; i++)
        x[i] *= SKELETON_FACTOR;
}

STEP(openmp_stencil)
{
    const int n = workload->size;
    const float gain = gain_at(workload, step);
#pragma omp for schedule(static)
    for (long y = 0; y < n; y++) {
        const float *restrict row = (float *)fields[step % 2] + y * n;
        const float *restrict south = y ? row - n : row, *restrict north =
                                                             y < n - 1 ? row + n : row;
        const float *restrict source = (float *)fields[2] + y * n;
        float *restrict next = (float *)fields[1 - step % 2] + y * n;
#define UPDATE(x, west, east) \
    next[x] = STENCIL(row[x], row[west], row[east], south[x], north[x], gain * source[x])
        UPDATE(0, 0, n > 1);
#pragma omp simd
        for (int x = 1; x < n - 1; x++)
            UPDATE(x, x - 1, x + 1);
        UPDATE(n - 1, MAX(n - 2, 0), n - 1);
    }
}

STEP(openmp_transpose)
{
    const long n = workload->size;
    const float *in = fields[0];
    float *out = fields[1];
#pragma omp for collapse(2) schedule(static)
    for (long top = 0; top < n; top += TILE)
        for (long left = 0; left < n; left += TILE)
            for (long x = left; x < MIN(left + TILE, n); x++)
                for (long y = top; y < MIN(top + TILE, n); y++)
                    out[x * n + y] = in[y * n + x];
}

STEP(openmp_scan)
{
    static int totals[MAX_THREADS];
    const int *in = fields[0];
    int *out = fields[1];
    const long thread = omp_get_thread_num(), threads = omp_get_num_threads();
    const long first = workload->size * thread / threads,
               end = workload->size * (thread + 1) / threads;
    int sum = 0;
    for (long i = first; i < end; i++)
        sum += in[i];
    totals[thread] = sum;
#pragma omp barrier
    sum = 0;
    for (long earlier = 0; earlier < thread; earlier++)
        sum += totals[earlier];
    for (long i = first; i < end; i++)
        out[i] = sum += in[i];
#pragma omp barrier
}

static inline void align_tile(void *const *fields, int n, int top, int left)
{
    const char *a = fields[0], *b = fields[1];
    int *restrict bottom = fields[2], *restrict right = fields[3];
    int *tile_corner = (int *)fields[4] + top / ALIGNMENT_TILE;
    const int end = MIN(left + ALIGNMENT_TILE, n);
    for (int j = left; !top && j < end; j++)
        bottom[j] = GAP * (j + 1);
    int row_corner = left ? *tile_corner : GAP * top;
    *tile_corner = bottom[end - 1];
    for (int i = top; i < MIN(top + ALIGNMENT_TILE, n); i++) {
        int corner = row_corner, score = row_corner = left ? right[i] : GAP * (i + 1);
        for (int j = left; j < end; j++) {
            const int above = bottom[j], paired = corner + (a[i] == b[j] ? MATCH : MISMATCH);
            const int from_earlier_row = MAX(paired, above + GAP);
            bottom[j] = score = MAX(from_earlier_row, score + GAP);
            corner = above;
        }
        right[i] = score;
    }
}

STEP(openmp_alignment)
{
    const int n = workload->size, tiles = howmany(n, ALIGNMENT_TILE);
    for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
#pragma omp for schedule(static)
        for (int down = MAX(0, diagonal - tiles + 1); down < MIN(tiles, diagonal + 1); down++)
            align_tile(fields, n, down * ALIGNMENT_TILE, (diagonal - down) * ALIGNMENT_TILE);
    }
}

STEP(openmp_sum)
{
    const double *x = fields[0];
    double *total = fields[1], sum = 0;
    const long thread = omp_get_thread_num(), threads = omp_get_num_threads();
    const long first = workload->size * thread / threads,
               end = workload->size * (thread + 1) / threads;
#pragma omp single
    *total = 0;
#pragma omp simd reduction(+ : sum)
    for (long i = first; i < end; i++)
        sum += x[i];
#pragma omp atomic
    *total += sum;
#pragma omp barrier
}
