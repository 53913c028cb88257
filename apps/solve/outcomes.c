#include "solve/outcomes.h"

#include "app.h"

#include <math.h>

static const char *const explanations[] = {
    [YOKE_LIMIT] = "the products ran out; raise --limit, or go on from this x with --x0",
    [YOKE_BREAKDOWN] = "the method broke down: the matrix may be singular, with b outside its "
                       "range; try IDR with a "
                       "larger -s or another --seed",
    [YOKE_STAGNATION] = "the residual stopped falling; try a larger --tol, another --precond, or "
                        "IDR with a larger -s",
    [YOKE_NOT_SYMMETRIC] = "CG needs a symmetric positive definite matrix, and this one is not "
                           "symmetric; use --method idr",
    [YOKE_NOT_POSITIVE] = "CG needs a symmetric positive definite matrix, and this one is not "
                          "positive definite; use --method idr"};

/* The outcomes are declared from best to worst. */
static int find_worst(const struct yoke_report *reports, int count)
{
    int worst = 0;
    for (int i = 1; i < count; i++)
        if (reports[i].outcome > reports[worst].outcome)
            worst = i;
    return worst;
}

static json_t *describe(enum yoke_outcome outcome, json_int_t products, double residual)
{
    if (yoke_is_simulated())
        return json_pack("{sI}", "matvecs", products);
    return json_pack("{ss sI sf}", "status", yoke_outcome_name(outcome), "matvecs", products,
                     "residual", residual);
}

void add_outcomes(json_t *result, const struct yoke_report *reports, int count)
{
    json_t *each = json_array();
    json_int_t products = 0;
    double residual = 0;
    for (int i = 0; i < count; i++) {
        products += reports[i].products;
        residual = fmax(residual, reports[i].residual);
        json_array_append_new(
            each, describe(reports[i].outcome, reports[i].products, reports[i].residual));
    }
    json_object_update_new(
        result, describe(reports[find_worst(reports, count)].outcome, products, residual));
    if (common_options.json)
        json_object_set(result, "solves", each);
    json_decref(each);
}

void require_convergence(const struct yoke_report *reports, int count)
{
    const int worst = find_worst(reports, count);
    if (reports[worst].outcome == YOKE_CONVERGED)
        return;
    char which[64] = "";
    if (count > 1)
        snprintf(which, sizeof which, " for right-hand side %d", worst + 1);
    fail(EXIT_MATHEMATICS, "no convergence%s: %s", which, explanations[reports[worst].outcome]);
}
