/* mul: each part multiplies its rows of a square matrix by the same vector. */

#include "workload.h"

extern struct yoke_kernel yoke_multiply_rows;

enum { Y, MATRIX, X };

static void lay_out(struct yoke_workload *workload)
{
    const int64_t n = workload->size;
    workload->fields[Y] = FIELD("y", RESULT, FLOATS, SPLIT, n, 1);
    workload->fields[MATRIX] = FIELD("matrix", INPUT, FLOATS, SPLIT, n, n);
    workload->fields[X] = FIELD("x", INPUT, FLOATS, WHOLE, n, 1);
}

void yoke_workload_add_product(struct yoke_workload *workload, int part, int matrix, int x, int y)
{
    const int64_t n = rows_in(workload, matrix, part);
    ADD_TASK(&yoke_multiply_rows, .range = {howmany(n, YOKE_MULTIPLIED_ROWS)},
             .uses = {READS(matrix), READS(x), WRITES(y)},
             .value_size = sizeof(struct yoke_row_block),
             .value.block = {(int)n, (int)workload->size});
}

static void list_tasks(struct yoke_workload *workload)
{
    for (int part = 0; part < workload->parts; part++)
        yoke_workload_add_product(workload, part, MATRIX, X, Y);
}

static void generate(const struct yoke_workload *workload)
{
    yoke_workload_randomize(workload, MATRIX, -1, 1);
    yoke_workload_randomize(workload, X, 0.5, 1);
}

static void expect_rows(const void *context, int64_t begin, int64_t end)
{
    const struct yoke_workload *workload = context;
    const float *matrix = workload->fields[MATRIX].host, *x = workload->fields[X].host;
    for (int64_t row = begin; row < end; row++) {
        double sum = 0;
        for (int64_t column = 0; column < workload->size; column++)
            sum += (double)matrix[row * workload->size + column] * x[column];
        workload->expected[row] = sum;
    }
}

static void expect(const struct yoke_workload *workload)
{
    yoke_for_rows(workload, workload->size, workload->size, expect_rows);
}

const struct workload_kind yoke_mul_workload = {.info = {"mul", {20000, 60000}},
                                                .small_size = 4000,
                                                .parts = 16,
                                                .lay_out = lay_out,
                                                .list_tasks = list_tasks,
                                                .generate = generate,
                                                .expect = expect,
                                                .tolerance = 1e-5};
