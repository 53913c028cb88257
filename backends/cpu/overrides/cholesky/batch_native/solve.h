/* The text that is compiled for yoke_solve_batch. */

#include "group.h"

INLINE void substitute_group(vector *l, int order, const vector *inverses, vector *x,
                             struct lookahead *ahead)
{
    ROLLED
    for (int i = 0; i < order; i++) {
        const vector *row = entry_of(l, i, 0);
        vector rest = x[i];
        ROLLED
        for (long j = 0; j < i; j++)
            rest -= row[j * LANES] * x[j];
        x[i] = rest * inverses[i];
        look_ahead(ahead);
    }
    ROLLED
    for (int i = order - 1; i >= 0; i--) {
        const vector *row = entry_of(l, i, 0), known = x[i] *= inverses[i];
        ROLLED
        for (long j = i - 1; j >= 0; j--)
            x[j] -= row[j * LANES] * known;
        look_ahead(ahead);
    }
}

static void solve_group(const struct yoke_member_group *group, const struct yoke_member_group *next,
                        bool upper, int columns)
{
    vector l[GROUP_ENTRIES], inverses[YOKE_GROUP_ORDER], x[GROUP_STRIPS * LANES];
    const int order = group->largest;
    struct lookahead ahead = begin_lookahead(next, upper);
    move_triangles(group, upper, l, order, &ahead, true);
    struct columns sides;
    flags orders;
    UNROLLED(i, 0, LANES) {
        sides.of[i] = group->members[i].sides;
        sides.rows[i] = first_lanes(group->members[i].order);
        orders[i] = group->members[i].order;
        __builtin_prefetch(next->members[i].sides);
    }
    /* The padding's unknowns must be 0, as the way back starts with them. */
    ROLLED
    for (int j = 0; j < order; j++) {
        inverses[j] = (vector)((flags)(1 / *entry_of(l, j, j)) & (orders > j));
        look_ahead(&ahead);
    }
    ROLLED
    for (int side = 0; side < columns; side++) {
        ROLLED
        for (int row = 0; row < order; row += LANES)
            move_rows(&sides, row, x + row, 1, true);
        substitute_group(l, order, inverses, x, &ahead);
        ROLLED
        for (int row = 0; row < order; row += LANES)
            move_rows(&sides, row, x + row, 1, false);
        UNROLLED(i, 0, LANES)
            sides.of[i] += group->members[i].side_stride;
    }
}

/* The lanes of the vector at `row` that lie from `first` up to `end`. */
INLINE uint64_t lanes_within(int row, int first, int end)
{
    return first_lanes(MIN(end - row, LANES)) & ~first_lanes(MAX(first - row, 0));
}

INLINE void use_entries(vector entries, bool transposed, REAL known, vector *x, vector *sum)
{
    if (transposed)
        *sum += entries * *x;
    else
        *x -= entries * known;
}

/* x = T⁻¹·x, or T⁻ᵀ·x, for the stored triangle T. Either way it is read down its columns. The
 * same places of `next` are fetched. */
static void substitute(const struct yoke_member *member, const struct yoke_member *next, bool upper,
                       bool transposed, vector *x)
{
    const int order = member->order;
    REAL *unknowns = (REAL *)x;
    ROLLED
    for (int turn = 0; turn < order; turn++) {
        const int j = upper == transposed ? turn : order - 1 - turn;
        const int first = upper ? 0 : j + 1, end = upper ? j : order;
        const REAL *column = (const REAL *)member->matrix + (long)j * member->stride;
        const REAL inverse = 1 / column[j], known = unknowns[j] * inverse;
        const REAL *wanted = (const REAL *)next->matrix + (long)j * next->stride;
        vector sums[2] = {0};
        int row = first & -LANES;
        if (row < first) {
            use_entries(load_lanes(column + row, lanes_within(row, first, end)), transposed, known,
                        &x[row / LANES], sums);
            row += LANES;
        }
        ROLLED
        for (; row + 2 * LANES <= end; row += 2 * LANES) {
            __builtin_prefetch(wanted + row);
            UNROLLED(i, 0, 2)
                use_entries(load_lanes(column + row + i * LANES, first_lanes(LANES)), transposed,
                            known, &x[row / LANES + i], &sums[i]);
        }
        __builtin_prefetch(wanted + row);
        ROLLED
        for (; row < end; row += LANES)
            use_entries(load_lanes(column + row, lanes_within(row, first, end)), transposed, known,
                        &x[row / LANES], sums);
        unknowns[j] = transposed ? (unknowns[j] - sum_of(sums[0] + sums[1])) * inverse : known;
    }
}

static size_t side_bytes(int order)
{
    return howmany(order, LANES) * sizeof(vector);
}

static void solve_member(const struct yoke_member *member, const struct yoke_member *next,
                         bool upper, int columns, void *scratch)
{
    const size_t bytes = member->order * sizeof(REAL);
    for (long side = 0; side < columns; side++) {
        REAL *b = (REAL *)member->sides + side * member->side_stride;
        ((vector *)scratch)[(member->order - 1) / LANES] = (vector){0};
        __builtin_memcpy(scratch, b, bytes);
        substitute(member, member, upper, upper, scratch);
        substitute(member, next->order && side == columns - 1 ? next : member, upper, !upper,
                   scratch);
        __builtin_memcpy(b, scratch, bytes);
    }
}

const struct yoke_native_entries yoke_entries = {LANES, solve_group, solve_member, side_bytes};
