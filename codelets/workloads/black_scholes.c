/* black-scholes: each part prices its own calls. The size is one part's. */

#include "workload.h"

#include <math.h>

extern struct yoke_kernel yoke_price_calls;

enum { CALLS, STOCKS };

static void lay_out(struct yoke_workload *workload)
{
    const int64_t n = workload->size * workload->parts;
    workload->fields[CALLS] = FIELD("calls", RESULT, DOUBLES, SPLIT, n, 1);
    workload->fields[STOCKS] = FIELD("stocks", INPUT, DOUBLES, SPLIT, n, 1);
}

static void list_tasks(struct yoke_workload *workload)
{
    for (int part = 0; part < workload->parts; part++)
        ADD_TASK(&yoke_price_calls, .range = {workload->size},
                 .uses = {READS(STOCKS), WRITES(CALLS)});
}

static void generate(const struct yoke_workload *workload)
{
    yoke_workload_randomize(workload, STOCKS, 0.75 * YOKE_STRIKE, 1.5 * YOKE_STRIKE);
}

static void expect_rows(const void *context, int64_t begin, int64_t end)
{
    const struct yoke_workload *workload = context;
    const double *stocks = workload->fields[STOCKS].host;
    const double present_strike = YOKE_STRIKE * exp(-YOKE_INTEREST);
    for (int64_t i = begin; i < end; i++) {
        const double d1 = log(stocks[i] / present_strike) / YOKE_VOLATILITY + YOKE_VOLATILITY / 2;
        const double d2 = d1 - YOKE_VOLATILITY;
        workload->expected[i] =
            (stocks[i] * erfc(-d1 * M_SQRT1_2) - present_strike * erfc(-d2 * M_SQRT1_2)) / 2;
    }
}

static void expect(const struct yoke_workload *workload)
{
    yoke_for_rows(workload, workload->fields[CALLS].rows, 1, expect_rows);
}

/* The kernel's distribution may cost 7.5e-8 of the stock and the strike, beside a price of 2. */
const struct workload_kind yoke_black_scholes_workload = {
    .info = {"black-scholes", {10000000, 35000000}},
    .small_size = 250000,
    .parts = 24,
    .lay_out = lay_out,
    .list_tasks = list_tasks,
    .generate = generate,
    .expect = expect,
    .tolerance = 4e-6};
