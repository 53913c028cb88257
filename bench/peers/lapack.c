#include "lapack.h"

#include "pinning.h"

#include <cblas.h>
#include <omp.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

/* OpenBLAS's idle threads spin for 2^26 or, in some builds, 2^28 clock ticks before they sleep. */
enum { SPINNING_MICROSECONDS = 150000, CHUNKS_A_THREAD = 128 };

/* LAPACKE would first search each matrix for NaN. The last argument is the length of the first. */
void dpotrf_(const char *half, const int *n, double *a, const int *lda, int *info, size_t);
void spotrf_(const char *half, const int *n, float *a, const int *lda, int *info, size_t);
void dpotrs_(const char *half, const int *n, const int *columns, const double *a, const int *lda,
             double *b, const int *ldb, int *info, size_t);

static void work_on_member(const struct stage *stage, int member)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    const char *half = shape->recipe.triangle == YOKE_LOWER ? "L" : "U";
    const int *n = &shape->orders[member], *stride = &shape->strides[member];
    void *matrix = ((void **)stage->arrays[POINTERS])[member];
    int *info = (int *)stage->arrays[INFO] + member;
    if (stage->problem->solves)
        dpotrs_(half, n, &(int){1}, matrix, stride,
                ((double **)stage->arrays[SIDE_POINTERS])[member], n, info, 1);
    else if (shape->recipe.floats)
        spotrf_(half, n, matrix, stride, info, 1);
    else
        dpotrf_(half, n, matrix, stride, info, 1);
}

static void describe(struct remarks *remarks, int threads)
{
    if (remarks)
        snprintf(remarks->variant, sizeof remarks->variant, "OpenBLAS for %s, %d thread%s",
                 openblas_get_corename(), threads, threads > 1 ? "s" : "");
}

static double time_loop(const struct stage *stage, int cores_a_thread, struct remarks *remarks)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const int threads = howmany(CPU_COUNT(&allowed), cores_a_thread);
    const int count = stage->problem->shape.recipe.count;
    const int blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    double began = 0, ended = 0;
#pragma omp parallel num_threads(threads)
    {
        pin(&allowed, omp_get_thread_num());
#pragma omp barrier
#pragma omp single
        began = yoke_seconds();
#pragma omp for schedule(dynamic, 1 + count / threads / CHUNKS_A_THREAD)
        for (int member = 0; member < count; member++)
            work_on_member(stage, member);
#pragma omp single
        ended = yoke_seconds();
    }
    disband(&allowed);
    openblas_set_num_threads(blas_threads);
    describe(remarks, threads);
    return ended - began;
}

double lapack_loop(const struct stage *stage, struct remarks *remarks)
{
    return time_loop(stage, 1, remarks);
}

double lapack_narrow_loop(const struct stage *stage, struct remarks *remarks)
{
    return time_loop(stage, 8, remarks);
}

double lapack_threaded(const struct stage *stage, struct remarks *remarks)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const int blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(CPU_COUNT(&allowed));
    describe(remarks, openblas_get_num_threads());
    const double began = yoke_seconds();
    work_on_member(stage, 0);
    const double seconds = yoke_seconds() - began;
    openblas_set_num_threads(blas_threads);
    usleep(SPINNING_MICROSECONDS);
    return seconds;
}
