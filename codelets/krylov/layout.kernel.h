/* Checking a matrix in compressed rows, and copying it into a layout with rows of one width. */

#include "state.h"

#define FOR_ENTRIES(e, row) \
    YOKE_LOOP(e, starts[row] - pattern.base, starts[(row) + 1] - pattern.base)

/* In the survey `pattern.entries` is the room in the arrays. The host looks only after its last
 * launch, so each must be safe on whatever the ones before it have found. */
YOKE_KERNEL(yoke_survey_rows, YOKE_IN(int, starts), YOKE_MAX_AT(int64_t, widest, fact),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(int, fact))
{
    YOKE_FOR(row) {
        const int64_t first = (int64_t)starts[row] - pattern.base,
                      end = (int64_t)starts[row + 1] - pattern.base;
        const bool is_bad = (end < first) | (end > pattern.entries) | ((row == 0) & (first != 0));
        YOKE_REDUCE(widest, YOKE_RANKED(is_bad ? YOKE_BAD_ROW : end - first,
                                        is_bad ? YOKE_BAD_ROW - row : row));
    }
}

YOKE_KERNEL(yoke_survey_columns, YOKE_IN(int, starts), YOKE_IN(int, columns),
            YOKE_MIN_AT(int64_t, bad_entry, fact), YOKE_VALUE(struct yoke_pattern, pattern),
            YOKE_VALUE(int, fact), YOKE_VALUE(int, column_count))
{
    YOKE_FOR(e) {
        const bool is_bad = (e + pattern.base < starts[pattern.rows]) &
                            ((unsigned)columns[e] - pattern.base >= (unsigned)column_count);
        YOKE_REDUCE(bad_entry, is_bad ? e : INT64_MAX);
    }
}

/* The diagonals are those of the widest row. Their count comes last, and is 0 if that row is too
 * wide or the matrix is bad. */
YOKE_KERNEL(yoke_read_offsets, YOKE_IN(int, starts), YOKE_IN(int, columns),
            YOKE_INOUT(int64_t, facts), YOKE_OUT(int, offsets),
            YOKE_VALUE(struct yoke_pattern, pattern))
{
    YOKE_FOR(j) {
        const int width = YOKE_RANK_OF(facts[YOKE_FACT_WIDEST]);
        const int row = YOKE_ROW_OF(facts[YOKE_FACT_WIDEST]);
        const bool can_pad =
            width <= YOKE_WIDEST_PADDED_ROW && facts[YOKE_FACT_BAD_ENTRY] == INT64_MAX;
        const int count = can_pad ? width : 0;
        offsets[j] =
            j < count ? columns[starts[row] - pattern.base + j] - pattern.base - row : count;
        if (j == 0)
            facts[YOKE_FACT_ENTRIES] = (int64_t)starts[pattern.rows] - pattern.base;
    }
}

/* Returns -1 if there is none. In a sorted row, the one at `likeliest` is right. */
YOKE_INLINE int find_diagonal(YOKE_GLOBAL const int *offsets, int count, int offset, int likeliest)
{
    for (int j = likeliest; j < likeliest + count; j++)
        if (offsets[j < count ? j : j - count] == offset)
            return j < count ? j : j - count;
    return -1;
}

YOKE_KERNEL(yoke_count_strays, YOKE_IN(int, starts), YOKE_IN(int, columns), YOKE_IN(int, offsets),
            YOKE_SUM_AT(int64_t, strays, fact), YOKE_VALUE(struct yoke_pattern, pattern),
            YOKE_VALUE(int, fact))
{
    YOKE_FOR(row) {
        const int count = offsets[YOKE_WIDEST_PADDED_ROW];
        int j = -1;
        if (count)
            FOR_ENTRIES(e, row) {
                j = find_diagonal(offsets, count, columns[e] - pattern.base - row, j + 1);
                if (j < 0) {
                    YOKE_REDUCE(strays, 1);
                    break;
                }
            }
    }
}

/* Both run over the pitch. A short row is padded with zeros, which read the row's own element. */
YOKE_KERNEL(yoke_pad_columns, YOKE_IN(int, starts), YOKE_IN(int, columns), YOKE_OUT(int, padded),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(int, pitch))
{
    YOKE_FOR(row) {
        int j = 0;
        if (row < pattern.rows)
            FOR_ENTRIES(e, row)
                padded[(int64_t)j++ * pitch + row] = columns[e] - pattern.base;
        for (; j < pattern.width; j++)
            padded[(int64_t)j * pitch + row] = row;
    }
}

YOKE_KERNEL(yoke_pad_values, YOKE_IN(int, starts), YOKE_IN(int, columns), YOKE_IN(double, values),
            YOKE_IN(int, offsets), YOKE_OUT(double, padded), YOKE_OUT(double, diagonal),
            YOKE_VALUE(struct yoke_pattern, pattern), YOKE_VALUE(int, pitch),
            YOKE_VALUE(int, has_diagonals))
{
    YOKE_FOR(row) {
        for (int j = 0; j < pattern.width; j++)
            padded[(int64_t)j * pitch + row] = 0;
        if (row >= pattern.rows)
            continue;
        double on_diagonal = 0;
        int j = -1;
        FOR_ENTRIES(e, row) {
            const int offset = columns[e] - pattern.base - row;
            j = has_diagonals ? find_diagonal(offsets, pattern.width, offset, j + 1) : j + 1;
            padded[(int64_t)j * pitch + row] += values[e];
            on_diagonal += offset ? 0 : values[e];
        }
        diagonal[row] = on_diagonal;
    }
}

YOKE_KERNEL(yoke_invert_diagonal, YOKE_INOUT(double, diagonal), YOKE_MIN_AT(int64_t, worst, fact),
            YOKE_VALUE(int, fact))
{
    YOKE_FOR(row) {
        const double entry = diagonal[row];
        diagonal[row] = 1 / entry;
        const int flaw = fabs(entry) < DBL_MIN ? (entry > 0 ? YOKE_FLAW_TINY : YOKE_FLAW_ZERO)
                         : entry < 0           ? YOKE_FLAW_NEGATIVE
                                               : YOKE_FLAW_NONE;
        YOKE_REDUCE(worst, YOKE_RANKED(flaw, row));
    }
}
