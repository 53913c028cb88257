/* How the solvers' teams go through rows, and add up their sums in an order that is fixed. */
#pragma once

#include "../unrolled.h"
#include "state.h"

/* The host sets these for each device and method. */
#ifndef LANES
#define ON_GPU 1
#define LANES 256
#define SHADOWS 4
#endif

#define PRODUCT_TERMS (SHADOWS ? SHADOWS + 2 : 3)
#define TERM_PITCH YOKE_TERM_PITCH(SHADOWS)
#define FOLDERS 16

#define TEAM yoke_at.index[0]
#define FIRST_OWN_ROW (TEAM * span.step)
#define END_OF_OWN_ROWS (FIRST_OWN_ROW + min(span.length, span.rows - FIRST_OWN_ROW))
#define FOR_OWN_ROWS(i) YOKE_SWEEP(i, FIRST_OWN_ROW, END_OF_OWN_ROWS, span.stride)
#define FOR_SHADOWS(j) FOR_COUNT(j, SHADOWS)
#define COLUMN(vectors, j) ((vectors) + (int64_t)(j) * span.pitch)

/* The parameters of a kernel that sweeps rows, and adds up so many terms. */
#define SWEEPING(terms, flops, vectors)                                          \
    YOKE_TEAM(LANES), YOKE_LOCAL(double, board, [terms][LANES + 1]),             \
        YOKE_COST(nx * LANES * 8 * (flops), 8.0 * given->span.rows * (vectors)), \
        YOKE_VALUE(struct yoke_span, span)

YOKE_INLINE unsigned scramble(unsigned bits)
{
    bits = (bits ^ bits >> 16) * 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA77U;
    return bits ^ bits >> 16;
}

/* The shadow vectors are random, so they are worked out and never stored. They need not be
 * orthonormal: the iterates depend only on the spaces that the first j of them span. */
YOKE_INLINE double shadow(unsigned seed, int row, int j)
{
    return (int)(scramble(row + scramble(~seed)) * (scramble(j + 1) | 1));
}

#define BEGIN_SUMS(count)               \
    YOKE_PRIVATE(double, terms[count]); \
    YOKE_LANES(lane)                    \
        FOR_COUNT(j, count)             \
    YOKE_OWN(terms[j]) = 0
#define ADD_TERM(j, value) (YOKE_OWN(terms[j]) += (value))
#define ADD_SHADOW_TERMS(i, value) \
    FOR_SHADOWS(j)                 \
    ADD_TERM(j, shadow(seed, span.first_row + (i), j) * (value))
#define END_SUMS(count, row)                     \
    YOKE_LANES(lane)                             \
        FOR_COUNT(j, count)                      \
            board[j][lane] = YOKE_OWN(terms[j]); \
    fold_lanes(board, count, row)

YOKE_INLINE void fold_lanes(YOKE_SHARED double (*board)[LANES + 1], int count,
                            YOKE_GLOBAL double *row)
{
    YOKE_SPREAD_2D(folder, term, FOLDERS, count) {
        double sum = 0;
        FOR_COUNT(i, LANES / FOLDERS)
            sum += board[term][i * FOLDERS + folder];
        board[term][folder] = sum;
    }
    YOKE_SPREAD(term, count) {
        double sum = 0;
        FOR_COUNT(folder, FOLDERS)
            sum += board[term][folder];
        row[term] = sum;
    }
}

/* The parameters of a kernel whose one team adds up the rows that the others left. */
#define DECIDING                                                                  \
    YOKE_TEAM(LANES), YOKE_LOCAL(double, totals, [LANES]), YOKE_IN(double, sums), \
        YOKE_VALUE(int, sum_count)

YOKE_INLINE void fold_teams(YOKE_GLOBAL const double *sums, int count, int pitch,
                            YOKE_SHARED double *totals)
{
    YOKE_PRIVATE(double, total);
    YOKE_LANES(lane)
        YOKE_OWN(total) = 0;
    YOKE_SWEEP(first, 0, count, YOKE_LOADS_IN_FLIGHT * LANES)
        FOR_COUNT(i, YOKE_LOADS_IN_FLIGHT)
            YOKE_OWN(total) += sums[first + i * LANES];
    YOKE_LANES(lane)
        totals[lane] = YOKE_OWN(total);
    YOKE_SPREAD(term, pitch) {
        double sum = 0;
        FOR_COUNT(i, LANES / pitch)
            sum += totals[i * pitch + term];
        totals[term] = sum;
    }
}

/* Notes the estimate that the products so far have reached, and says whether the run ends there. */
YOKE_INLINE int judge(const struct yoke_progress *now, YOKE_GLOBAL double *history, double square)
{
    const double estimate = sqrt(square < 0 ? 0 : square) / (now->scale * now->b_norm);
    history[now->products % YOKE_HISTORY_LENGTH] = estimate;
    return estimate <= now->target       ? YOKE_HALT_TARGET
           : now->products >= now->limit ? YOKE_HALT_LIMIT
                                         : YOKE_RUNNING;
}

YOKE_INLINE void conclude(YOKE_GLOBAL struct yoke_progress *progress,
                          const struct yoke_progress *now, int halt)
{
    progress->halt = halt;
    progress->products = now->products + !halt;
    progress->steps = now->steps + !halt;
}
