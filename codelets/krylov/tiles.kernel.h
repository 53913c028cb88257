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
    int first_row, end_of_rows, rows;
};

/* In 64 bits, a CPU's compiler takes the base out of the loop. */
#if ON_GPU
typedef int place;
#else
typedef int64_t place;
#endif

YOKE_INLINE double term_of(struct tile tile, place e)
{
    return tile.values[e] * YOKE_GATHER(tile.x, (place)tile.columns[e] - tile.base);
}

YOKE_INLINE int end_of(struct tile tile, int row)
{
    return min(tile.starts[row + 1] - tile.origin, tile.count);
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

YOKE_INLINE void multiply_tile(struct tile tile, YOKE_SHARED double *terms,
                               YOKE_SHARED double *runs, YOKE_GLOBAL double *carry,
                               YOKE_GLOBAL double *t)
{
    prepare(tile, terms, runs);
    YOKE_SWEEP(row, max(tile.first_row - 1, 0), tile.end_of_rows, LANES)
        *(row < tile.first_row ? carry : t + row) =
            add_up(terms, runs, max(tile.starts[row] - tile.origin, 0), end_of(tile, row));
}

#else

/* A core mispredicts the end of a row whose length differs from the last one's, which costs what a
 * scan adds to so many entries. But it learns all the rows of a small matrix. */
#define ENTRIES_A_MISS 32
#define LEARNT_ROWS 4096
/* In fewer, each row's chain of additions is too long to overlap the next. */
#define FEWEST_ROWS 8

YOKE_INLINE bool suits_plain_loops(struct tile tile)
{
    int misses = 0;
    if (tile.rows > LEARNT_ROWS)
        for (int row = tile.first_row + 1; row < tile.end_of_rows; row++)
            misses +=
                tile.starts[row + 1] - tile.starts[row] != tile.starts[row] - tile.starts[row - 1];
    return tile.end_of_rows - tile.first_row >= FEWEST_ROWS && misses <= TILE / ENTRIES_A_MISS;
}

YOKE_INLINE double add_up(struct tile tile, place from, place to)
{
    double sum = 0;
    for (place e = from; e < to; e++)
        sum += term_of(tile, e);
    return sum;
}

/* Leaves the sum of each row so far at each entry, with no branch: the sum is multiplied by 0 where
 * a row starts. It takes several entries a turn, which cuts the chain of dependent operations. */
#define TURN 4
YOKE_INLINE void scan(struct tile tile, YOKE_SHARED double *sums)
{
    for (int e = 0; e < TILE; e++)
        sums[e] = 1;
    for (int row = tile.first_row; row < tile.end_of_rows; row++)
        sums[tile.starts[row] - tile.origin] = 0;
    double sum = 0;
    place e = 0;
    for (; e + TURN <= tile.count; e += TURN) {
        const double before = sum;
        double kept = 1, added = 0;
        FOR_COUNT(i, TURN) {
            kept *= sums[e + i];
            added = term_of(tile, e + i) + (i ? added * sums[e + i] : -0.0);
            sums[e + i] = sum = before * kept + added;
        }
    }
    for (; e < tile.count; e++)
        sums[e] = sum = sum * sums[e] + term_of(tile, e);
}

YOKE_INLINE void multiply_tile(struct tile tile, YOKE_SHARED double *terms,
                               YOKE_SHARED double *runs, YOKE_GLOBAL double *carry,
                               YOKE_GLOBAL double *t)
{
#define SUM_ROWS(sum)                                                   \
    do {                                                                \
        int from = 0, to = end_of(tile, tile.first_row - 1);            \
        *carry = (sum);                                                 \
        for (int row = tile.first_row; row < tile.end_of_rows; row++) { \
            from = to;                                                  \
            to = end_of(tile, row);                                     \
            t[row] = (sum);                                             \
        }                                                               \
    } while (0)
    YOKE_SPREAD(lane, 1) {
        if (suits_plain_loops(tile)) {
            SUM_ROWS(add_up(tile, from, to));
        } else {
            scan(tile, terms);
            SUM_ROWS(from < to ? terms[to - 1] : 0);
        }
    }
}

#endif

YOKE_KERNEL(yoke_multiply_tiles, YOKE_TEAM(LANES), YOKE_LOCAL(double, terms, [TILE + TILE / RUN]),
            YOKE_LOCAL(double, runs, [TILE / RUN]), YOKE_COST(nx * TILE * 16, nx * TILE * 20),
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
                              .end_of_rows = first_rows[TEAM + 1],
                              .rows = pattern.rows};
    if (progress->halt && !product.always)
        return;
    multiply_tile(tile, terms, runs, carries + TEAM, t);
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
