/* ml: in each part, naive Bayes and ridge regression classify the same rows, and then vote. */

#include "workload.h"

#include <math.h>

extern struct yoke_kernel yoke_ml_standardize, yoke_ml_score, yoke_ml_softmax, yoke_ml_vote;

enum { CLASSES, X, BAYES_WEIGHTS, RIDGE_WEIGHTS, SCALING, Z, BAYES, RIDGE };

static void lay_out(struct yoke_workload *workload)
{
    struct field *fields = workload->fields;
    const int64_t n = workload->size;
    fields[CLASSES] = FIELD("classes", RESULT, INTS, SPLIT, n, 1);
    fields[X] = FIELD("x", INPUT, FLOATS, SPLIT, n, YOKE_FEATURES);
    fields[BAYES_WEIGHTS] =
        FIELD("bayes weights", INPUT, FLOATS, WHOLE, YOKE_FEATURES + 1, YOKE_CLASSES);
    fields[RIDGE_WEIGHTS] =
        FIELD("ridge weights", INPUT, FLOATS, WHOLE, YOKE_FEATURES + 1, YOKE_CLASSES);
    fields[SCALING] = FIELD("scaling", INPUT, FLOATS, WHOLE, 2, YOKE_FEATURES);
    fields[Z] = FIELD("z", SCRATCH, FLOATS, SPLIT, n, YOKE_FEATURES);
    fields[BAYES] = FIELD("bayes", SCRATCH, FLOATS, SPLIT, n, YOKE_CLASSES);
    fields[RIDGE] = FIELD("ridge", SCRATCH, FLOATS, SPLIT, n, YOKE_CLASSES);
}

static void add_classifier(struct yoke_workload *workload, int part, int from, int weights, int to)
{
    const int64_t n = rows_in(workload, X, part);
    ADD_TASK(&yoke_ml_score, .range = {howmany(n, YOKE_SCORED_ROWS)},
             .uses = {READS(from), READS(weights), WRITES(to)}, WITH_ROWS(n));
    ADD_TASK(&yoke_ml_softmax, .range = {n}, .uses = {UPDATES(to)}, WITH_ROWS(n));
}

static void list_tasks(struct yoke_workload *workload)
{
    for (int part = 0; part < workload->parts; part++) {
        const int64_t n = rows_in(workload, X, part);
        add_classifier(workload, part, X, BAYES_WEIGHTS, BAYES);
        ADD_TASK(&yoke_ml_standardize, .range = {YOKE_FEATURES, n},
                 .uses = {READS(X), READS(SCALING), WRITES(Z)});
        add_classifier(workload, part, Z, RIDGE_WEIGHTS, RIDGE);
        ADD_TASK(&yoke_ml_vote, .range = {n}, .uses = {READS(BAYES), READS(RIDGE), WRITES(CLASSES)},
                 WITH_ROWS(n));
    }
}

/* Both classifiers' scores then spread by about 1, so that each sways the vote. */
static void generate(const struct yoke_workload *workload)
{
    yoke_workload_randomize(workload, X, 0, 3);
    yoke_workload_randomize(workload, BAYES_WEIGHTS, -0.04, 0.04);
    yoke_workload_randomize(workload, RIDGE_WEIGHTS, -0.05, 0.05);
    yoke_workload_randomize(workload, SCALING, 1.1, 1.5);
}

static void add_probabilities(const double *features, const float *weights, double *votes)
{
    double odds[YOKE_CLASSES] = {0}, total = 0;
    for (int feature = 0; feature <= YOKE_FEATURES; feature++)
        for (int c = 0; c < YOKE_CLASSES; c++)
            odds[c] += features[feature] * weights[feature * YOKE_CLASSES + c];
    for (int c = 0; c < YOKE_CLASSES; c++)
        total += odds[c] = exp(odds[c]);
    for (int c = 0; c < YOKE_CLASSES; c++)
        votes[c] += odds[c] / total;
}

static void expect_rows(const void *context, int64_t begin, int64_t end)
{
    const struct yoke_workload *workload = context;
    const struct field *fields = workload->fields;
    const float *x = fields[X].host, *means = fields[SCALING].host, *scales = means + YOKE_FEATURES;
    double raw[YOKE_FEATURES + 1], standard[YOKE_FEATURES + 1];
    raw[YOKE_FEATURES] = standard[YOKE_FEATURES] = 1; /* For the intercepts. */
    for (int64_t row = begin; row < end; row++) {
        for (int i = 0; i < YOKE_FEATURES; i++) {
            raw[i] = x[row * YOKE_FEATURES + i];
            standard[i] = (raw[i] - means[i]) * scales[i];
        }
        double *votes = workload->expected + row * YOKE_CLASSES;
        add_probabilities(raw, fields[BAYES_WEIGHTS].host, votes);
        add_probabilities(standard, fields[RIDGE_WEIGHTS].host, votes);
    }
}

static void expect(const struct yoke_workload *workload)
{
    yoke_for_rows(workload, workload->size, YOKE_FEATURES, expect_rows);
}

const struct workload_kind yoke_ml_workload = {.info = {"ml", {1000000, 1800000}},
                                               .small_size = 32000,
                                               .parts = 16,
                                               .lay_out = lay_out,
                                               .list_tasks = list_tasks,
                                               .generate = generate,
                                               .expect = expect,
                                               .choices = YOKE_CLASSES,
                                               .tolerance = 2e-5};
