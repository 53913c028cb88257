/* t = A·source for any matrix in compressed rows. Each team takes a tile of consecutive entries,
 * however they fall into rows. A row belongs to the tile that it starts in, and each later tile
 * that it reaches leaves it a carry. */

#include "sweep.h"

#define TILE YOKE_TILE_ENTRIES
#define RUN 32

/* Gives each tile the first row that starts in it or later, and the one past the last all rows. */
YOKE_KERNEL(yoke_find_first_rows, YOKE_IN(int, starts), YOKE_OUT(int, first_rows),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(int, tiles))
{
    YOKE_FOR(tile) {
        int low = tile < tiles ? 0 : pattern.rows, high = pattern.rows;
        while (low < high) {
            const int middle = low + (high - low) / 2;
            if (starts[middle] - pattern.base < tile * TILE)
                low = middle + 1;
            else
                high = middle;
        }
        first_rows[tile] = low;
    }
}

/* Keeps the entries that lie in the row of their own column. With none, `kept` has one element. */
YOKE_KERNEL(yoke_keep_diagonal, YOKE_IN(int, starts), YOKE_IN(int, columns),
            YOKE_IN(double, values), YOKE_OUT(double, kept),
            YOKE_VALUE(struct yoke_pattern, pattern))
{
    YOKE_FOR(e) {
        const int row = pattern.entries ? columns[e] - pattern.base : 0, entry = e + pattern.base;
        kept[e] =
            row < pattern.rows && starts[row] <= entry && entry < starts[row + 1] ? values[e] : 0;
    }
}

/* A team's part of the matrix. Entries count from its first. */
struct tile {
    YOKE_GLOBAL const double *values, *x;
    YOKE_GLOBAL const int *columns, *starts;
    int base, origin, count, last; /* The last is the matrix's. */
    int first_row, end_of_rows;
};

YOKE_INLINE double term_of(struct tile tile, int e)
{
    return tile.values[e] * YOKE_GATHER(tile.x, tile.columns[e] - tile.base);
}

#if ON_GPU

/* The gaps put the runs' first terms in different banks. */
#define TERM(e) terms[(e) + (e) / RUN]

/* Leaves each term, and the sum of each run of them. */
YOKE_INLINE void prepare(struct tile tile, YOKE_SHARED double *terms, YOKE_SHARED double *runs)
{
    if (tile.count)
        YOKE_SPREAD(e, TILE)
            TERM(e) = term_of(tile, min(e, tile.last));
    YOKE_SPREAD(run, TILE / RUN) {
        double sum = 0;
        FOR_COUNT(e, RUN)
            sum += TERM(run * RUN + e);
        runs[run] = sum;
    }
}

/* A long row adds up whole runs, so that its one lane does not hold up the rest. */
YOKE_INLINE double add_up(YOKE_SHARED const double *terms, YOKE_SHARED const double *runs, int from,
                          int to)
{
    double sum = 0;
    if (to - from >= 2 * RUN) {
        for (; from % RUN; from++)
            sum += TERM(from);
        for (; from + RUN <= to; from += RUN)
            sum += runs[from / RUN];
    }
    YOKE_LOOP(e, from, to)
        sum += TERM(e);
    return sum;
}

#else

/* Leaves the sum of each row so far at each entry. A core would mispredict the end of each uneven
 * row, so there is one loop, whose sum is multiplied by 0 where a row starts. It takes two entries
 * a turn, which halves the chain of dependent operations. */
YOKE_INLINE void prepare(struct tile tile, YOKE_SHARED double *terms, YOKE_SHARED double *runs)
{
    YOKE_SPREAD(e, TILE)
        terms[e] = 1;
    YOKE_SPREAD(lane, 1) {
        for (int row = tile.first_row; row < tile.end_of_rows; row++)
            terms[tile.starts[row] - tile.origin] = 0;
        double sum = 0;
        int e = 0;
        for (; e + 1 < tile.count; e += 2) {
            const double first = term_of(tile, e), second = term_of(tile, e + 1);
            const double keep_first = terms[e], keep_second = terms[e + 1];
            terms[e] = sum * keep_first + first;
            terms[e + 1] = sum = sum * (keep_first * keep_second) + (first * keep_second + second);
        }
        if (e < tile.count)
            terms[e] = sum * terms[e] + term_of(tile, e);
    }
}

YOKE_INLINE double add_up(YOKE_SHARED const double *terms, YOKE_SHARED const double *runs, int from,
                          int to)
{
    const double last = terms[max(to - 1, 0)];
    return from < to ? last : 0;
}

#endif

YOKE_KERNEL(yoke_multiply_tiles, YOKE_TEAM(LANES), YOKE_LOCAL(double, terms, [TILE + TILE / RUN]),
            YOKE_LOCAL(double, runs, [TILE / RUN]), YOKE_COST(nx *TILE * 16, nx *TILE * 20),
            YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, values), YOKE_IN(int, starts),
            YOKE_IN(int, columns), YOKE_IN(int, first_rows), YOKE_IN(double, source),
            YOKE_INOUT(double, t), YOKE_INOUT(double, carries), YOKE_VALUE(struct yoke_span, span),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(struct yoke_product, product))
{
    const int first = TEAM * TILE;
    const struct tile tile = {.values = values + first,
                              .x = COLUMN(source, product.column),
                              .columns = columns + first,
                              .starts = starts,
                              .base = pattern.base,
                              .origin = first + pattern.base,
                              .count = min(TILE, pattern.entries - first),
                              .last = pattern.entries - first - 1,
                              .first_row = first_rows[TEAM],
                              .end_of_rows = first_rows[TEAM + 1]};
    if (progress->halt && !product.always)
        return;
    prepare(tile, terms, runs);
    YOKE_SWEEP(row, max(tile.first_row - 1, 0), tile.end_of_rows, LANES)
        *(row < tile.first_row ? carries + TEAM : t + row) =
            add_up(terms, runs, max(starts[row] - tile.origin, 0),
                   min(starts[row + 1] - tile.origin, tile.count));
}

/* The first tile that a row reaches into adds all of its carries. */
YOKE_KERNEL(yoke_add_carries, YOKE_IN(struct yoke_progress, progress), YOKE_IN(int, starts),
            YOKE_IN(int, first_rows), YOKE_IN(double, carries), YOKE_INOUT(double, t),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(struct yoke_product, product))
{
    YOKE_FOR(tile) {
        const int row = first_rows[tile] - 1;
        if ((!progress->halt || product.always) && row >= first_rows[tile - 1]) {
            double sum = t[row];
            YOKE_LOOP(reached, tile, (starts[row + 1] - pattern.base + TILE - 1) / TILE)
                sum += carries[reached];
            t[row] = sum;
        }
    }
}
