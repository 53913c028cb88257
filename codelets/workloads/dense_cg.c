/* cg: at each step the parts multiply their rows, and three short tasks on whole vectors follow. */

#include "workload.h"

#include <math.h>

extern struct yoke_kernel yoke_dense_cg_start, yoke_dense_cg_join, yoke_dense_cg_advance,
    yoke_dense_cg_turn;

enum { X, MATRIX, B, R, P, Q_PARTS, Q, PQ, EVEN_RR, ODD_RR };

static void lay_out(struct yoke_workload *workload)
{
    struct field *fields = workload->fields;
    const int64_t n = workload->size;
    fields[X] = FIELD("x", RESULT, FLOATS, WHOLE, n, 1);
    fields[MATRIX] = FIELD("matrix", INPUT, FLOATS, SPLIT, n, n);
    fields[B] = FIELD("b", INPUT, FLOATS, WHOLE, n, 1);
    fields[R] = FIELD("r", SCRATCH, FLOATS, WHOLE, n, 1);
    fields[P] = FIELD("p", SCRATCH, FLOATS, WHOLE, n, 1);
    fields[Q_PARTS] = FIELD("parts of q", SCRATCH, FLOATS, SPLIT, n, 1);
    fields[Q] = FIELD("q", SCRATCH, FLOATS, WHOLE, n, 1);
    fields[PQ] = FIELD("p·q", SCRATCH, DOUBLES, WHOLE, 1, 1);
    fields[EVEN_RR] = FIELD("even r·r", SCRATCH, DOUBLES, WHOLE, 1, 1);
    fields[ODD_RR] = FIELD("odd r·r", SCRATCH, DOUBLES, WHOLE, 1, 1);
}

/* Where parts are too few, the last stands in for the kernel's other inputs. */
static void add_join(struct yoke_workload *workload, int first_part)
{
    const int end = MIN(first_part + YOKE_JOINED_PARTS, workload->parts), part = NO_PART;
    struct task join = {.kernel = &yoke_dense_cg_join,
                        .part = part,
                        .range = {first_row(workload, Q_PARTS, end)},
                        .uses = {[YOKE_JOINED_PARTS] = READS(P), UPDATES(Q), WRITES(PQ)},
                        .value_size = sizeof join.value.joining,
                        .value.joining = {(int)workload->size, workload->parts, first_part}};
    for (int i = 0; i < YOKE_JOINED_PARTS; i++)
        join.uses[i] = (struct use){STARPU_R, Q_PARTS, MIN(first_part + i, end - 1)};
    yoke_workload_add(workload, join);
}

static void list_tasks(struct yoke_workload *workload)
{
    const int part = NO_PART;
    const int64_t n = workload->size;
    ADD_TASK(&yoke_dense_cg_start, .range = {n},
             .uses = {READS(B), WRITES(X), WRITES(R), WRITES(P), WRITES(Q), WRITES(EVEN_RR)});
    for (int step = 0; step < YOKE_CG_STEPS; step++) {
        const int rr = step % 2 ? ODD_RR : EVEN_RR, next_rr = step % 2 ? EVEN_RR : ODD_RR;
        for (int i = 0; i < workload->parts; i++)
            yoke_workload_add_product(workload, i, MATRIX, P, Q_PARTS);
        for (int i = 0; i < workload->parts; i += YOKE_JOINED_PARTS)
            add_join(workload, i);
        ADD_TASK(&yoke_dense_cg_advance, .range = {n},
                 .uses = {READS(rr), READS(PQ), READS(P), READS(Q), UPDATES(X), UPDATES(R),
                          WRITES(next_rr)});
        if (step + 1 < YOKE_CG_STEPS)
            ADD_TASK(&yoke_dense_cg_turn, .range = {n},
                     .uses = {READS(rr), READS(next_rr), READS(R), UPDATES(P)});
    }
}

static double solution_at(int64_t row)
{
    return 1 + (double)(row % 7) / 8;
}

/* The rest of the matrix has a norm near 1.2, so with a diagonal from 2 to 100 it is definite, and
 * takes about all the steps to solve. */
static void generate_rows(const void *context, int64_t begin, int64_t end)
{
    const struct yoke_workload *workload = context;
    const int64_t n = workload->size;
    const double scale = 1 / sqrt((double)n);
    float *matrix = workload->fields[MATRIX].host, *b = workload->fields[B].host;
    for (int64_t row = begin; row < end; row++) {
        double sum = 0;
        for (int64_t column = 0; column < n; column++) {
            const uint64_t key = (uint64_t)(MAX(row, column) * n + MIN(row, column));
            const float entry = (float)(row == column ? 2 + 98 * (double)row / (double)n
                                                      : scale * random_at(key));
            matrix[row * n + column] = entry;
            sum += entry * solution_at(column);
        }
        b[row] = (float)sum;
    }
}

static void generate(const struct yoke_workload *workload)
{
    yoke_for_rows(workload, workload->size, workload->size, generate_rows);
}

static void expect(const struct yoke_workload *workload)
{
    for (int64_t row = 0; row < workload->size; row++)
        workload->expected[row] = solution_at(row);
}

const struct workload_kind yoke_cg_workload = {.info = {"cg", {20000, 60000}},
                                               .small_size = 4000,
                                               .parts = 16,
                                               .lay_out = lay_out,
                                               .list_tasks = list_tasks,
                                               .generate = generate,
                                               .expect = expect,
                                               .tolerance = 2e-5};
