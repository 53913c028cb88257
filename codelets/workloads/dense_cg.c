/* cg: at each step the parts multiply their rows, and three short tasks on whole vectors follow. */

#include "workload.h"

#include <math.h>

extern struct yoke_kernel yoke_dense_cg_start, yoke_dense_cg_join, yoke_dense_cg_advance,
    yoke_dense_cg_turn;

enum { X, MATRIX, B, R, P, Q_PARTS, Q, PQ, RR, NEXT_RR };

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
    fields[RR] = FIELD("r·r", SCRATCH, DOUBLES, WHOLE, 1, 1);
    fields[NEXT_RR] = FIELD("next r·r", SCRATCH, DOUBLES, WHOLE, 1, 1);
}

/* Where parts are too few, the last stands in for the kernel's other inputs. */
static void add_join(struct yoke_workload *workload, int first_part)
{
    const int end = MIN(first_part + YOKE_JOINED_PARTS, workload->parts), part = NO_PART;
    struct task join = {
        .kernel = &yoke_dense_cg_join,
        .part = part,
        .range = {first_row(workload, Q_PARTS, end)},
        .uses = {[YOKE_JOINED_PARTS] = READS(P), READS(R), UPDATES(Q), WRITES(PQ), WRITES(RR)},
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
             .uses = {READS(B), WRITES(X), WRITES(R), WRITES(P), WRITES(Q)});
    workload->loop_start = workload->task_count;
    for (int i = 0; i < workload->parts; i++)
        yoke_workload_add_product(workload, i, MATRIX, P, Q_PARTS);
    for (int i = 0; i < workload->parts; i += YOKE_JOINED_PARTS)
        add_join(workload, i);
    ADD_TASK(&yoke_dense_cg_advance, .range = {n},
             .uses = {READS(RR), READS(PQ), READS(P), READS(Q), UPDATES(X), UPDATES(R),
                      WRITES(NEXT_RR)});
    ADD_TASK(&yoke_dense_cg_turn, .range = {n},
             .uses = {READS(RR), READS(NEXT_RR), READS(R), UPDATES(P)});
}

static double solution_at(int64_t row)
{
    return 1 + (double)(row % 7) / 8;
}

/* The rest of the matrix has a norm near 1.2, so with a diagonal from 3 to 100 it is definite, and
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
            const float entry =
                (float)(row == column ? 3 + 97 * (double)row / (double)n : scale * random_at(key));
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
                                               .repeats = YOKE_CG_STEPS - 1,
                                               .lay_out = lay_out,
                                               .list_tasks = list_tasks,
                                               .generate = generate,
                                               .expect = expect,
                                               .tolerance = 2e-5};
