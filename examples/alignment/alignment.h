/* Needleman-Wunsch: the best score of a global alignment of two sequences.
 *
 *     H(i, j) = max(H(i-1, j-1) + (a_i = b_j ? MATCH : MISMATCH), H(i-1, j) + GAP, H(i, j-1) + GAP)
 *
 * The table is cut into tiles, and only their edges are kept. The tiles of an anti-diagonal are
 * independent, so each anti-diagonal is one launch. */
#pragma once

enum { MATCH = 2, MISMATCH = -1, GAP = -2, ALIGNMENT_TILE = 64 };

#ifndef YOKE_DEVICE
#include <sys/param.h>
#include <yoke/yoke.h>

extern struct yoke_kernel align_tiles;

struct alignment {
    int rows, columns;
    starpu_data_handle_t a, b; /* `rows` and `columns` chars. */
    /* Ints to work in: `columns`, `rows`, and one for each row of tiles. The score ends up as the
     * last element of either edge. */
    starpu_data_handle_t bottom_edge, right_edge, corners;
};

/* The range and a value change at every launch, and the loop still replays from the cache. */
static inline yoke_status submit_alignment(const struct alignment *job)
{
    const int down = howmany(job->rows, ALIGNMENT_TILE),
              across = howmany(job->columns, ALIGNMENT_TILE);
    yoke_status status = YOKE_OK;
    for (int diagonal = 0; diagonal < down + across - 1 && !status; diagonal++)
        status = yoke_task_insert(
            &align_tiles, YOKE_BOUNDS(MAX(0, diagonal - across + 1), MIN(down, diagonal + 1)),
            STARPU_R, job->a, STARPU_R, job->b, STARPU_RW, job->bottom_edge, STARPU_RW,
            job->right_edge, STARPU_RW, job->corners, YOKE_ARG(job->rows), YOKE_ARG(job->columns),
            YOKE_ARG(diagonal), 0);
    return status;
}
#endif
