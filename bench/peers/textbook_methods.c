/* Preconditioned CG, and the bi-orthogonal IDR(s) of van Gijzen and Sonneveld with residual
 * smoothing. */

#include "textbook.h"

#include <math.h>

/* Below this cosine between t and r, ω is enlarged. */
#define LEAST_COSINE 0.7

/* One thread's view of a solve. */
struct solve {
    const struct textbook *book;
    int products, limit;
    double squares, target; /* Of the residual. */
    double vectors_moved;
};

static double *column(const struct solve *solve, double *first, int index)
{
    return first + index * solve->book->stride;
}

static double dot(struct solve *solve, const double *x, const double *y)
{
    solve->vectors_moved += 1 + (x != y);
    return solve->book->blas->dot(x, y);
}

static void axpy(struct solve *solve, double a, const double *x, double *y)
{
    solve->vectors_moved += 3;
    solve->book->blas->axpy(a, x, y);
}

static void add(struct solve *solve, double a, const double *x, double b, const double *y,
                double *out)
{
    solve->vectors_moved += 2 + (x != y);
    solve->book->blas->add(a, x, b, y, out);
}

static void scale(struct solve *solve, double a, const double *x, double *out)
{
    add(solve, a, x, 0, x, out);
}

static void project(struct solve *solve, double *first, int count, const double *x, double *dots)
{
    if (count > 1 && solve->book->variant.gemv_projects) {
        solve->vectors_moved += count + (x < first || x >= column(solve, first, count));
        solve->book->blas->project(first, count, x, dots);
        return;
    }
    for (int i = 0; i < count; i++)
        dots[i] = dot(solve, column(solve, first, i), x);
}

static void combine(struct solve *solve, double *first, int count, const double *weights, double *y)
{
    if (count > 1 && solve->book->variant.gemv_combines) {
        solve->vectors_moved += count + 2;
        solve->book->blas->combine(first, count, weights, y);
        return;
    }
    for (int i = 0; i < count; i++)
        axpy(solve, weights[i], column(solve, first, i), y);
}

/* Returns `out`, or `x` where there is no preconditioner. */
static double *precondition(struct solve *solve, double *x, double *out)
{
    if (!solve->book->inverse_diagonal)
        return x;
    solve->vectors_moved += 3;
    solve->book->blas->multiply(solve->book->inverse_diagonal, x, out);
    return out;
}

static void product(struct solve *solve, const double *x, double *y)
{
    solve->vectors_moved += 2;
    solve->products++;
    solve->book->blas->product(x, y);
}

/* A breakdown ends in a NaN, and so ends the iteration. */
static bool goes_on(const struct solve *solve)
{
    return solve->squares > solve->target && solve->products < solve->limit;
}

/* Returns z = B⁻¹r, with rᵀz in `rho`. */
static const double *precondition_residual(struct solve *solve, double *rho)
{
    const struct textbook *book = solve->book;
    double *z = precondition(solve, book->r, book->spare), dots[2];
    const int count = z == book->r ? 1 : 2;
    project(solve, z, count, book->r, dots);
    *rho = dots[0];
    solve->squares = dots[count - 1];
    return z;
}

static void conjugate_gradients(struct solve *solve)
{
    const struct textbook *book = solve->book;
    double *p = book->v, *q = book->spare, rho;
    scale(solve, 1, precondition_residual(solve, &rho), p);
    for (;;) {
        product(solve, p, q);
        const double last_rho = rho, alpha = rho / dot(solve, p, q);
        axpy(solve, alpha, p, book->x);
        axpy(solve, -alpha, q, book->r);
        const double *z = precondition_residual(solve, &rho);
        if (!goes_on(solve))
            return;
        add(solve, 1, z, rho / last_rho, p, p);
    }
}

struct idr {
    double m[YOKE_MAX_SHADOWS][YOKE_MAX_SHADOWS]; /* PᵀG, a column after another. */
    double f[YOKE_MAX_SHADOWS];                   /* Pᵀr. */
    double omega;
    bool first_cycle; /* In which G and U count as 0. */
};

/* Steps along u, whose product is g, and smooths. */
static void advance(struct solve *solve, double step, const double *u, const double *g)
{
    const struct textbook *book = solve->book;
    axpy(solve, step, u, book->rough_x);
    axpy(solve, -step, g, book->r);

    double dots[2];
    add(solve, 1, book->smooth_r, -1, book->r, book->gap);
    project(solve, book->gap, 2, book->gap, dots);
    const double gamma = dots[1] / dots[0];
    axpy(solve, -gamma, book->gap, book->smooth_r);
    add(solve, gamma, book->rough_x, 1 - gamma, book->x, book->x);
    solve->squares = dot(solve, book->smooth_r, book->smooth_r);
}

/* u_k = ω·B⁻¹(r − Gc) + Uc, over the columns from k on, where Mc = f. */
static void build_direction(struct solve *solve, const struct idr *idr, int k)
{
    const struct textbook *book = solve->book;
    double *u = column(solve, book->u, k), *g = column(solve, book->g, k);
    if (idr->first_cycle) {
        scale(solve, idr->omega, precondition(solve, book->r, book->v), u);
        return;
    }
    const int count = book->shadows - k;
    double c[YOKE_MAX_SHADOWS] = {0}, minus_c[YOKE_MAX_SHADOWS] = {0};
    for (int i = 0; i < count; i++) {
        double rest = idr->f[k + i];
        for (int j = 0; j < i; j++)
            rest -= idr->m[k + j][k + i] * c[j];
        c[i] = rest / idr->m[k + i][k + i];
        minus_c[i] = -c[i];
    }
    add(solve, 1, book->r, minus_c[0], g, book->v);
    combine(solve, column(solve, g, 1), count - 1, minus_c + 1, book->v);
    add(solve, idr->omega, precondition(solve, book->v, book->v), c[0], u, u);
    combine(solve, column(solve, u, 1), count - 1, c + 1, u);
}

static void shadow_step(struct solve *solve, struct idr *idr, int k)
{
    const struct textbook *book = solve->book;
    double *u = column(solve, book->u, k), *g = column(solve, book->g, k);
    build_direction(solve, idr, k);
    product(solve, u, g);

    double minus_alpha[YOKE_MAX_SHADOWS];
    for (int i = 0; i < k; i++) {
        minus_alpha[i] = -dot(solve, column(solve, book->p, i), g) / idr->m[i][i];
        axpy(solve, minus_alpha[i], column(solve, book->g, i), g);
    }
    project(solve, column(solve, book->p, k), book->shadows - k, g, &idr->m[k][k]);
    combine(solve, book->u, k, minus_alpha, u);

    const double beta = idr->f[k] / idr->m[k][k];
    for (int i = k + 1; i < book->shadows; i++)
        idr->f[i] -= beta * idr->m[k][i];
    advance(solve, beta, u, g);
}

static void closing_step(struct solve *solve, struct idr *idr)
{
    const struct textbook *book = solve->book;
    double *v = precondition(solve, book->r, book->v), *t = book->spare, dots[2];
    product(solve, v, t);
    project(solve, t, 2, t, dots);
    const double cosine = fabs(dots[1]) / sqrt(dots[0] * dot(solve, book->r, book->r));
    idr->omega = dots[1] / dots[0] * fmax(LEAST_COSINE / cosine, 1);
    advance(solve, idr->omega, v, t);
}

static void induced_dimension_reduction(struct solve *solve)
{
    const struct textbook *book = solve->book;
    scale(solve, 1, book->r, book->smooth_r);
    scale(solve, 1, book->x, book->rough_x);
    for (struct idr idr = {.omega = 1, .first_cycle = true}; goes_on(solve);) {
        project(solve, book->p, book->shadows, book->r, idr.f);
        for (int k = 0; k < book->shadows && goes_on(solve); k++)
            shadow_step(solve, &idr, k);
        if (goes_on(solve))
            closing_step(solve, &idr);
        idr.first_cycle = false;
    }
}

void textbook_orthonormalise(const struct textbook *textbook)
{
    struct solve solve = {.book = textbook};
    for (int k = 0; k < textbook->shadows; k++) {
        double *p = column(&solve, textbook->p, k);
        for (double *earlier = textbook->p; earlier < p; earlier += textbook->stride)
            axpy(&solve, -dot(&solve, earlier, p), earlier, p);
        scale(&solve, 1 / sqrt(dot(&solve, p, p)), p, p);
    }
}

struct solution textbook_iterate(const struct textbook *textbook, int limit)
{
    struct solve solve = {.book = textbook, .limit = limit};
    textbook->blas->wait();
    const double began = yoke_seconds();
    scale(&solve, 0, textbook->b, textbook->x);
    scale(&solve, 1, textbook->b, textbook->r);
    solve.squares = dot(&solve, textbook->r, textbook->r);
    solve.target = TOLERANCE * TOLERANCE * solve.squares;

    /* The updated residual drifts, so the method starts again if the true one falls short. */
    while (goes_on(&solve)) {
        (textbook->shadows ? induced_dimension_reduction : conjugate_gradients)(&solve);
        textbook->blas->product(textbook->x, textbook->r);
        add(&solve, 1, textbook->b, -1, textbook->r, textbook->r);
        solve.squares = dot(&solve, textbook->r, textbook->r);
    }

    const double rows = textbook->matrix->rows;
    const double entries = textbook->matrix->row_starts[textbook->matrix->rows];
    const double matrix_bytes = entries * (sizeof(double) + sizeof(int)) + rows * sizeof(int);
    return (struct solution){.seconds = yoke_seconds() - began,
                             .products = solve.products,
                             .bytes = solve.vectors_moved * rows * sizeof(double) +
                                      solve.products * matrix_bytes};
}
