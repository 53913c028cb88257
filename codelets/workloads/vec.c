/* vec: each part squares its x and its y apart, and then sums their difference. */

#include "workload.h"

extern struct yoke_kernel yoke_vec_square, yoke_vec_subtract;

enum { SUMS, X, Y, X_SQUARED, Y_SQUARED };

static void lay_out(struct yoke_workload *workload)
{
    struct field *fields = workload->fields;
    const int64_t n = workload->size;
    fields[SUMS] = FIELD("sums", RESULT, DOUBLES, SPLIT, workload->parts, 1);
    fields[X] = FIELD("x", INPUT, FLOATS, SPLIT, n, 1);
    fields[Y] = FIELD("y", INPUT, FLOATS, SPLIT, n, 1);
    fields[X_SQUARED] = FIELD("x squared", SCRATCH, FLOATS, SPLIT, n, 1);
    fields[Y_SQUARED] = FIELD("y squared", SCRATCH, FLOATS, SPLIT, n, 1);
}

static void list_tasks(struct yoke_workload *workload)
{
    for (int part = 0; part < workload->parts; part++) {
        const int64_t n = rows_in(workload, X, part);
        ADD_TASK(&yoke_vec_square, .range = {n}, .uses = {READS(X), WRITES(X_SQUARED)});
        ADD_TASK(&yoke_vec_square, .range = {n}, .uses = {READS(Y), WRITES(Y_SQUARED)});
        ADD_TASK(&yoke_vec_subtract, .range = {n},
                 .uses = {READS(X_SQUARED), READS(Y_SQUARED), WRITES(SUMS)});
    }
}

/* No x is below a y, so the sum loses nothing to cancellation. */
static void generate(const struct yoke_workload *workload)
{
    yoke_workload_randomize(workload, X, 1, 2);
    yoke_workload_randomize(workload, Y, 0, 0.5);
}

static void expect_parts(const void *context, int64_t begin, int64_t end)
{
    const struct yoke_workload *workload = context;
    const float *x = workload->fields[X].host, *y = workload->fields[Y].host;
    for (int part = (int)begin; part < end; part++) {
        const int64_t last = first_row(workload, X, part + 1);
        double sum = 0;
        for (int64_t i = first_row(workload, X, part); i < last; i++)
            sum += ((double)x[i] - y[i]) * ((double)x[i] + y[i]);
        workload->expected[part] = sum;
    }
}

static void expect(const struct yoke_workload *workload)
{
    yoke_for_rows(workload, workload->parts, workload->size / workload->parts, expect_parts);
}

const struct workload_kind yoke_vec_workload = {.info = {"vec", {160000000, 950000000}},
                                                .small_size = 16000000,
                                                .parts = 16,
                                                .lay_out = lay_out,
                                                .list_tasks = list_tasks,
                                                .generate = generate,
                                                .expect = expect,
                                                .tolerance = 2e-7};
