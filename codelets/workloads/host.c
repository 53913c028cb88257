/* The host's own passes over a workload's data: filling it, and checking the result. */

#include "workload.h"

#include "support/cores.h"
#include "support/error.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { SHARE_VALUES = 1 << 19 };

struct pass {
    const void *context;
    row_job *job;
    int64_t rows, share;
    _Atomic int64_t next_row;
};

static void *take_shares(void *argument)
{
    struct pass *pass = argument;
    for (int64_t row; (row = atomic_fetch_add(&pass->next_row, pass->share)) < pass->rows;)
        pass->job(pass->context, row, MIN(row + pass->share, pass->rows));
    return nullptr;
}

void yoke_for_rows(const void *context, int64_t rows, int64_t width, row_job *job)
{
    struct pass pass = {context, job, rows, howmany(SHARE_VALUES, width), 0};
    yoke_run_on_cores(take_shares, &pass, (size_t)(rows * width));
}

struct draw {
    const struct field *field;
    uint64_t key;
    double middle, reach;
};

static void draw_values(const void *context, int64_t begin, int64_t end)
{
    const struct draw draw = *(const struct draw *)context;
    for (int64_t i = begin; i < end; i++) {
        const double value = draw.middle + draw.reach * random_at(draw.key + (uint64_t)i);
        if (draw.field->element == FLOATS)
            ((float *)draw.field->host)[i] = (float)value;
        else
            ((double *)draw.field->host)[i] = value;
    }
}

void yoke_workload_randomize(const struct yoke_workload *workload, int field, double low,
                             double high)
{
    const struct draw draw = {&workload->fields[field], hash_word(1, (uint64_t)field << 1),
                              (low + high) / 2, (high - low) / 2};
    yoke_for_rows(&draw, draw.field->rows * draw.field->width, 1, draw_values);
}

/* All ones is a NaN, or the int −1. */
static void spoil_rows(const void *context, int64_t begin, int64_t end)
{
    const struct field *result = context;
    memset((char *)result->host + (size_t)begin * row_bytes(result), 0xff,
           (size_t)(end - begin) * row_bytes(result));
}

void yoke_workload_spoil(const struct yoke_workload *workload)
{
    yoke_for_rows(workload->fields, workload->fields->rows, 1, spoil_rows);
}

struct findings {
    double total, largest_error, largest_value;
};

struct comparison {
    const struct yoke_workload *workload;
    struct findings *findings;
    pthread_mutex_t *lock;
};

static void add_findings(struct findings *to, struct findings more)
{
    to->total += more.total;
    to->largest_error = MAX(to->largest_error, more.largest_error);
    to->largest_value = MAX(to->largest_value, more.largest_value);
}

/* A choice errs by the merit that it forgoes, so either side of a tie is right. */
static struct findings judge_choice(int choice, const double *merits, int count)
{
    double best = merits[0];
    for (int i = 1; i < count; i++)
        best = MAX(best, merits[i]);
    return (struct findings){
        choice, choice >= 0 && choice < count ? best - merits[choice] : INFINITY, best};
}

static struct findings judge(const struct yoke_workload *workload, int64_t row)
{
    const struct field *result = workload->fields;
    const int choices = workload->kind->choices;
    if (choices)
        return judge_choice(((const int *)result->host)[row], workload->expected + row * choices,
                            choices);
    const double value = result->element == FLOATS ? ((const float *)result->host)[row]
                                                   : ((const double *)result->host)[row];
    const double expected = workload->expected[row];
    return (struct findings){value, isnan(value) ? INFINITY : fabs(value - expected),
                             fabs(expected)};
}

static void compare_rows(const void *context, int64_t begin, int64_t end)
{
    const struct comparison *comparison = context;
    struct findings own = {0};
    for (int64_t row = begin; row < end; row++)
        add_findings(&own, judge(comparison->workload, row));
    pthread_mutex_lock(comparison->lock);
    add_findings(comparison->findings, own);
    pthread_mutex_unlock(comparison->lock);
}

yoke_status yoke_workload_check(struct yoke_workload *workload,
                                struct yoke_workload_verdict *verdict)
{
    if (yoke_is_simulated())
        return yoke_fail(YOKE_INVALID, "a simulated run has no result to check");
    const int64_t rows = workload->fields->rows, width = MAX(workload->kind->choices, 1);
    if (!workload->expected) {
        if (!(workload->expected = calloc((size_t)(rows * width), sizeof *workload->expected)))
            return yoke_fail_no_memory();
        workload->kind->expect(workload);
    }
    struct findings findings = {0};
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    yoke_for_rows(&(struct comparison){workload, &findings, &lock}, rows, width, compare_rows);
    *verdict = (struct yoke_workload_verdict){
        findings.total, findings.largest_error / findings.largest_value, workload->kind->tolerance};
    yoke_workload_spoil(workload);
    return YOKE_OK;
}
