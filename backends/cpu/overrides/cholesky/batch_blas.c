#include "batch_blas.h"

#include "support/util.h"

enum { PANEL = 128 };

/* A block of L, as it is stored. */
static struct yoke_blas_matrix block_of(const struct yoke_blas_member *a, int top, int left,
                                        int rows, int columns)
{
    const size_t stride = (size_t)a->member.stride;
    const size_t offset =
        a->upper ? (size_t)top * stride + (size_t)left : (size_t)left * stride + (size_t)top;
    return (struct yoke_blas_matrix){(char *)a->member.matrix + offset * a->element_size,
                                     a->upper ? columns : rows, a->upper ? rows : columns,
                                     a->member.stride};
}

void yoke_blas_member_factor(const struct yoke_blas_member *a)
{
    const int order = a->member.order;
    *a->member.info = yoke_openblas_potrf(a->blas, a->upper, block_of(a, 0, 0, order, order));
}

void yoke_blas_member_solve(const struct yoke_blas_member *a, int columns)
{
    const int order = a->member.order;
    const struct yoke_blas_matrix t = block_of(a, 0, 0, order, order);
    const struct yoke_blas_matrix b = {a->member.sides, order, columns, a->member.side_stride};
    yoke_openblas_trsm(a->blas, false, a->upper, a->upper, t, b);
    yoke_openblas_trsm(a->blas, false, a->upper, !a->upper, t, b);
}

/* Takes the panel at `left` out of the one at `later`. */
static void update_panel(const struct yoke_blas_member *a, int left, int later)
{
    const int width = MIN(a->member.order - later, PANEL), below = a->member.order - later - width;
    const struct yoke_blas_matrix across = block_of(a, later, left, width, PANEL);
    yoke_openblas_syrk(a->blas, a->upper, a->upper, across,
                       block_of(a, later, later, width, width));
    const struct yoke_blas_matrix down = block_of(a, later + width, left, below, PANEL);
    yoke_openblas_gemm(a->blas, a->upper, !a->upper, a->upper ? across : down,
                       a->upper ? down : across, block_of(a, later + width, later, below, width));
}

static void factor_corner(const struct yoke_blas_member *a, int left)
{
    const int width = MIN(a->member.order - left, PANEL);
    const int info = yoke_openblas_potrf(a->blas, a->upper, block_of(a, left, left, width, width));
    *a->member.info = info ? left + info : 0;
}

/* Right-looking. Panels shrink, so they are dealt out there and back. */
void yoke_blas_member_factor_together(const struct yoke_blas_member *a, struct yoke_job *job,
                                      int rank, int size)
{
    const int order = a->member.order;
    if (rank == 0)
        factor_corner(a, 0);
    for (int left = 0, next = PANEL; next < order; left = next, next += PANEL) {
        yoke_crew_barrier(job, rank);
        if (*a->member.info)
            return;
        const int top = next + (order - next) * rank / size;
        const int end = next + (order - next) * (rank + 1) / size;
        yoke_openblas_trsm(a->blas, !a->upper, a->upper, true,
                           block_of(a, left, left, PANEL, PANEL),
                           block_of(a, top, left, end - top, PANEL));
        yoke_crew_barrier(job, rank);
        for (int turn = 0, later = next; later < order; turn++, later += PANEL)
            if ((turn / size % 2 ? size - 1 - turn % size : turn % size) == rank)
                update_panel(a, left, later);
        if (rank == 0)
            factor_corner(a, next);
    }
}

/* A thread needs some three panels, or it mostly waits for the corners. */
double yoke_blas_crew_gain(int order, int size)
{
    return MIN(0.85 * size, order / (3.0 * PANEL));
}
