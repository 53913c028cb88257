#include "stencil/oracle.h"

#include <sys/param.h>

extern struct yoke_kernel scramble_first, scramble_second, scramble_rule;

struct cell {
    uint32_t a;
    uint64_t b;
    uint8_t mask;
};

struct oracle {
    const struct scramble *scramble;
    int count;
    struct cell *cells, *next;
    uint32_t *table, salt;
    uint32_t most[MOST_SERIES], sum[MOST_SERIES];
    int step;
};

int draw(struct scramble *scramble, int least, int most)
{
    scramble->random = scramble->random * 6364136223846793005 + 1442695040888963407;
    return least + (int)((scramble->random >> 33) % (uint64_t)(most - least + 1));
}

static struct yoke_reach draw_reach(struct scramble *scramble, int axes)
{
    const int shape = draw(scramble, 0, 4),
              radius = draw(scramble, 1, shape == 0 && axes == 3 ? 1 : 2);
    return (struct yoke_reach){axes, shape == 1 ? 0 : radius, shape == 2 ? 0 : radius, shape == 0};
}

struct scramble draw_scramble(int seed)
{
    struct scramble scramble = {.random = (uint64_t)seed * 0x9e3779b97f4a7c15};
    scramble.stage_count = draw(&scramble, 1, 2);
    scramble.leapfrog = scramble.stage_count == 2 && draw(&scramble, 0, 1);
    scramble.feeds = scramble.stage_count == 2 ? MAX(draw(&scramble, -5, 2), 0) : 0;
    scramble.series_length = draw(&scramble, 0, 1) ? draw(&scramble, 1, 3) : MOST_SERIES;
    const int axes = draw(&scramble, 2, 3);
    for (int stage = 0; stage < 2; stage++)
        scramble.reaches[stage] = draw_reach(&scramble, axes);
    static const enum yoke_face_kind kinds[] = {YOKE_FACE_CLAMP, YOKE_FACE_FIXED, YOKE_FACE_RULE};
    for (int axis = 0; axis < 3; axis++) {
        const bool wraps = draw(&scramble, 0, 2) == 0;
        for (int side = 0; side < 2; side++)
            scramble.faces[axis][side] = wraps ? YOKE_FACE_PERIODIC : kinds[draw(&scramble, 0, 2)];
    }
    return scramble;
}

static struct cell cell_at(const struct oracle *oracle, const int at[3])
{
    const struct scramble *scramble = oracle->scramble;
    const int *size = scramble->size;
    int inside[3];
    for (int axis = 0; axis < 3; axis++)
        inside[axis] = scramble->faces[axis][0] == YOKE_FACE_PERIODIC
                           ? (at[axis] + 8 * size[axis]) % size[axis]
                           : MIN(MAX(at[axis], 0), size[axis] - 1);
    struct cell cell = oracle->cells[(inside[2] * size[1] + inside[1]) * size[0] + inside[0]];
    for (int axis = 0; axis < 3; axis++) {
        const int side = at[axis] > 0;
        const enum yoke_face_kind kind =
            at[axis] == inside[axis] ? YOKE_FACE_CLAMP : scramble->faces[axis][side];
        if (kind == YOKE_FACE_FIXED) {
            cell.a = (uint32_t)(10 + 2 * axis + side);
            cell.b = scramble->stage_count == 2 ? cell.a : cell.b;
        } else if (kind == YOKE_FACE_RULE) {
            int ghost[3] = {inside[0], inside[1], inside[2]};
            ghost[axis] = at[axis];
            cell.a = 5 * cell.a + (uint32_t)cell.b +
                     (uint32_t)(ghost[0] + 17 * ghost[1] + 29 * ghost[2] + oracle->step);
            cell.mask++;
        }
    }
    return cell;
}

/* The first stage's sum wraps at 32 bits, and only the second's terms do. */
static uint64_t sum_around(const struct oracle *oracle, int stage, const int at[3])
{
    const struct yoke_reach reach = oracle->scramble->reaches[stage];
    const int side = reach.back + reach.ahead + 1;
    uint64_t sum = 0;
    for (int i = 0; i < side * side * (reach.axes == 3 ? side : 1); i++) {
        const int dx = i % side - reach.back, dy = i / side % side - reach.back;
        const int dz = reach.axes == 3 ? i / side / side - reach.back : 0;
        if (!reach.box && (dx != 0) + (dy != 0) + (dz != 0) > 1)
            continue;
        const struct cell cell = cell_at(oracle, (int[]){at[0] + dx, at[1] + dy, at[2] + dz});
        const uint32_t term =
            stage ? cell.a
                  : 3 * (uint32_t)cell.b + cell.mask + (oracle->scramble->leapfrog ? 0 : cell.a);
        sum += (uint32_t)((uint32_t)(2 * (dx + 9 * dy + 81 * dz) + 1001) * term);
    }
    return sum;
}

static void take_stage(struct oracle *oracle, int stage)
{
    const struct scramble *scramble = oracle->scramble;
    const int *size = scramble->size, length = scramble->series_length, now = oracle->step % length;
    uint32_t total = 0;
    for (int i = 0; i < oracle->count; i++) {
        const int at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        struct cell cell = oracle->cells[i];
        if (stage == 0) {
            const uint32_t next = cell.a + oracle->salt +
                                  (uint32_t)(oracle->step + 7 * at[1] + 13 * at[2]) +
                                  oracle->table[at[0]] + (uint32_t)sum_around(oracle, 0, at) +
                                  (scramble->feeds ? oracle->sum[(now + length - 1) % length] : 0);
            cell.a = next ^ next >> 15;
            total = MAX(total, next);
        } else {
            cell.b += sum_around(oracle, 1, at) + (scramble->feeds == 2 ? oracle->most[now] : 0);
            total += (uint32_t)cell.b;
        }
        oracle->next[i] = cell;
    }
    (stage ? oracle->sum : oracle->most)[now] = total;
    memcpy(oracle->cells, oracle->next, (size_t)oracle->count * sizeof *oracle->cells);
}

static void specialize(const struct scramble *scramble, struct yoke_kernel *bodies[3])
{
    char texts[4][64];
    for (int stage = 0; stage < 2; stage++) {
        const struct yoke_reach *reach = &scramble->reaches[stage];
        snprintf(texts[stage], sizeof *texts, "%s=%d, %d, %d, %d", stage ? "SECOND" : "FIRST",
                 reach->axes, reach->back, reach->ahead, reach->box);
    }
    snprintf(texts[2], sizeof *texts, "LEAPFROG=%d", scramble->leapfrog);
    snprintf(texts[3], sizeof *texts, "FEEDS=%d", scramble->feeds);
    const char *const defines[] = {texts[0], texts[1], texts[2], texts[3], nullptr};
    const struct yoke_kernel *bases[] = {&scramble_first, &scramble_second, &scramble_rule};
    for (int i = 0; i < 3; i++)
        OK(yoke_kernel_specialize(bases[i], defines, &bodies[i]));
}

static starpu_data_handle_t column_of(const struct oracle *oracle, size_t offset, size_t size)
{
    char *elements = malloc((size_t)oracle->count * size);
    for (int i = 0; i < oracle->count; i++)
        memcpy(elements + (size_t)i * size, (char *)&oracle->cells[i] + offset, size);
    starpu_data_handle_t vector = copy_of(elements, (size_t)oracle->count, size);
    free(elements);
    return vector;
}

enum { A, B, MASK, TABLE, SALT, MOST, SUM };

static struct yoke_stencil_spec spec_for(const struct oracle *oracle,
                                         struct yoke_kernel *const bodies[3])
{
    const struct scramble *scramble = oracle->scramble;
    const size_t length = (size_t)scramble->series_length;
    struct yoke_stencil_spec spec = {
        .stages = {bodies[0], scramble->stage_count == 2 ? bodies[1] : nullptr},
        .size = {scramble->size[0], scramble->size[1], scramble->size[2]},
        .arguments = {[A] = YOKE_DATA("a", column_of(oracle, offsetof(struct cell, a), 4)),
                      [B] = YOKE_DATA("b", column_of(oracle, offsetof(struct cell, b), 8)),
                      [MASK] = YOKE_DATA("mask", column_of(oracle, offsetof(struct cell, mask), 1)),
                      [TABLE] =
                          YOKE_DATA("table", copy_of(oracle->table, (size_t)scramble->size[0], 4)),
                      [SALT] = {"salt", nullptr, &oracle->salt, 4},
                      [MOST] = YOKE_DATA("most", copy_of(oracle->most, length, 4)),
                      [SUM] = YOKE_DATA(scramble->stage_count == 2 ? "sum" : nullptr,
                                        copy_of(oracle->sum, length, 4))}};
    for (int face = 0; face < 6; face++) {
        const enum yoke_face_kind kind = scramble->faces[face / 2][face % 2];
        spec.faces[face / 2][face % 2] =
            (struct yoke_face){kind, 10 + face, kind == YOKE_FACE_RULE ? bodies[2] : nullptr};
    }
    return spec;
}

static void compare(const struct oracle *oracle, const struct yoke_stencil_spec *spec,
                    struct yoke_tiling tiling)
{
    const uint32_t *a = contents(spec->arguments[A].data);
    const uint64_t *b = contents(spec->arguments[B].data);
    int i = 0;
    while (i < oracle->count && a[i] == oracle->cells[i].a && b[i] == oracle->cells[i].b)
        i++;
    cr_assert_eq(
        i, oracle->count,
        "cell %d of %dx%dx%d differs after %d steps, in form %d with depth %d and tile %dx%dx%d", i,
        spec->size[0], spec->size[1], spec->size[2], oracle->step, tiling.form, tiling.depth,
        tiling.tile[0], tiling.tile[1], tiling.tile[2]);
    const size_t bytes = (size_t)oracle->scramble->series_length * sizeof(uint32_t);
    cr_assert_arr_eq(contents(spec->arguments[MOST].data), oracle->most, bytes);
    cr_assert_arr_eq(contents(spec->arguments[SUM].data), oracle->sum, bytes);
}

static struct oracle draw_data(struct scramble *scramble)
{
    const int count = scramble->size[0] * scramble->size[1] * scramble->size[2];
    struct oracle oracle = {.scramble = scramble,
                            .count = count,
                            .cells = calloc((size_t)count, sizeof(struct cell)),
                            .next = calloc((size_t)count, sizeof(struct cell)),
                            .table = calloc((size_t)scramble->size[0], sizeof(uint32_t))};
    for (int i = 0; i < count; i++)
        oracle.cells[i] =
            (struct cell){(uint32_t)draw(scramble, 0, 1 << 30),
                          (uint64_t)draw(scramble, 0, 1 << 30), (uint8_t)draw(scramble, 0, 255)};
    for (int x = 0; x < scramble->size[0]; x++)
        oracle.table[x] = (uint32_t)draw(scramble, 0, 1000);
    for (int i = 0; i < MOST_SERIES; i++)
        oracle.sum[i] = (uint32_t)draw(scramble, 0, 1000);
    return oracle;
}

void check_scramble(struct scramble *scramble, const struct yoke_stencil_options *options)
{
    struct oracle oracle = draw_data(scramble);
    struct yoke_kernel *bodies[3];
    specialize(scramble, bodies);
    const struct yoke_stencil_spec spec = spec_for(&oracle, bodies);
    struct yoke_stencil *stencil;
    OK(yoke_stencil_create(&spec, options, &stencil));
    const int calls[] = {0, 1, 2 * draw(scramble, 1, 8) + 1, draw(scramble, 2, 9)};
    for (int call = 0; call < COUNT_OF(calls); call++) {
        OK(yoke_stencil_advance(stencil, calls[call]));
        for (const int end = oracle.step + calls[call]; oracle.step < end; oracle.step++)
            for (int stage = 0; stage < scramble->stage_count; stage++)
                take_stage(&oracle, stage);
        compare(&oracle, &spec, yoke_stencil_tiling(stencil, 0));
        oracle.salt += 99;
        OK(yoke_stencil_set(stencil, spec.arguments[SALT]));
    }
    yoke_stencil_destroy(stencil);
    for (int i = 0; i < 3; i++)
        yoke_kernel_destroy(bodies[i]);
    free(oracle.cells);
    free(oracle.next);
    free(oracle.table);
}
