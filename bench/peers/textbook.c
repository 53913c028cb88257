/* The textbook peer's set-up, which is not timed. */

#include "textbook.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { COMMON_VECTORS = 6, SMOOTHING_VECTORS = 3, TRIALS = 3, SMALL_ROWS = 200000 };

struct job {
    const struct textbook *textbook;
    int limit;
    struct solution solution;
};

static void orthonormalise(void *context, [[maybe_unused]] bool leads)
{
    textbook_orthonormalise(((struct job *)context)->textbook);
}

static void iterate(void *context, bool leads)
{
    struct job *job = context;
    const struct solution solution = textbook_iterate(job->textbook, job->limit);
    if (leads)
        job->solution = solution;
}

static struct solution run(const struct textbook *textbook, blas_job *work, int limit)
{
    struct job job = {textbook, .limit = limit};
    textbook->blas->run(textbook->variant.threads, work, &job);
    return job.solution;
}

static void draw_shadows(const struct textbook *textbook, unsigned seed, double *scratch)
{
    for (int k = 0; k < textbook->shadows; k++) {
        fill_randomly(scratch, textbook->matrix->rows, seed * YOKE_MAX_SHADOWS + k);
        textbook->blas->copy(textbook->p + k * textbook->stride, scratch);
    }
    run(textbook, orthonormalise, 0);
}

static bool invert_diagonal(const struct yoke_csr *matrix, double *inverse)
{
    for (int row = 0; row < matrix->rows; row++) {
        double diagonal = 0;
        for (int entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++)
            diagonal += matrix->columns[entry] == row ? matrix->values[entry] : 0;
        if (diagonal == 0)
            return false;
        inverse[row] = 1 / diagonal;
    }
    return true;
}

static double *take(struct columns *vectors, int count)
{
    double *taken = vectors->first;
    vectors->first += count * vectors->stride;
    return taken;
}

static void allocate_vectors(struct textbook *textbook)
{
    const int s = textbook->shadows;
    struct columns vectors = textbook->blas->open(
        textbook->matrix, COMMON_VECTORS + (s ? SMOOTHING_VECTORS + 3 * s : 0));
    textbook->stride = vectors.stride;
    textbook->b = take(&vectors, 1);
    textbook->x = take(&vectors, 1);
    textbook->spare = take(&vectors, 1);
    textbook->r = take(&vectors, 1);
    textbook->v = take(&vectors, 1);
    textbook->inverse_diagonal = take(&vectors, 1);
    if (!s)
        return;
    textbook->gap = take(&vectors, 1);
    textbook->smooth_r = take(&vectors, 1);
    textbook->rough_x = take(&vectors, 1);
    textbook->p = take(&vectors, s);
    textbook->g = take(&vectors, s);
    textbook->u = take(&vectors, s);
}

/* Times the best of a few short solves, since on a GPU the first loads kernels. One long enough
 * will do on the CPU. Keeps the variant if it is the fastest yet. */
static bool try_variant(struct textbook *textbook, struct textbook_variant variant)
{
    struct textbook trial = *textbook;
    trial.variant = variant;
    const int limit = 2 * (trial.shadows + 1) + (trial.matrix->rows < SMALL_ROWS ? 50 : 5);
    double best = INFINITY, spent = 0;
    for (int i = 0; i < TRIALS && (spent < 0.2 || trial.blas != &cpu_blas); i++) {
        const struct solution solution = run(&trial, iterate, limit);
        best = fmin(best, solution.seconds / solution.products);
        spent += solution.seconds;
    }
    if (best >= textbook->product_seconds)
        return false;
    textbook->variant = variant;
    textbook->product_seconds = best;
    return true;
}

static void tune(struct textbook *textbook)
{
    struct textbook_variant variant = textbook->variant;
    while (variant.threads && try_variant(textbook, variant))
        variant.threads /= 2;
    variant = textbook->variant;
    variant.gemv_projects = true;
    try_variant(textbook, variant);
    variant = textbook->variant;
    variant.gemv_combines = true;
    if (textbook->shadows > 2)
        try_variant(textbook, variant);
}

void textbook_open(struct textbook *textbook, const struct blas *blas, const struct task *task)
{
    *textbook = (struct textbook){.blas = blas,
                                  .matrix = &task->system->matrix,
                                  .shadows = task->shadows,
                                  .variant.threads = blas->most_threads(),
                                  .product_seconds = INFINITY};
    allocate_vectors(textbook);
    blas->copy(textbook->b, task->system->b);
    double *scratch = allocate(textbook->matrix->rows * sizeof *scratch);
    if (invert_diagonal(textbook->matrix, scratch))
        blas->copy(textbook->inverse_diagonal, scratch);
    else
        textbook->inverse_diagonal = nullptr;
    draw_shadows(textbook, task->seed, scratch);
    free(scratch);
    tune(textbook);
}

void textbook_close(struct textbook *textbook)
{
    textbook->blas->close();
}

struct solution textbook_solve(const struct textbook *textbook, const struct task *task, double *x)
{
    draw_shadows(textbook, task->seed, x);
    const struct solution solution = run(textbook, iterate, task->limit);
    textbook->blas->copy(x, textbook->x);
    return solution;
}
