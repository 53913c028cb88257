/* Two linear classifiers, and their vote. */

#include "constants.h"

#define CHUNK 32 /* Features in local memory at a time. */
#define FOR_CLASSES(c) \
    YOKE_UNROLL        \
    for (int c = 0; c < YOKE_CLASSES; c++)

/* `scaling` has each feature's mean, and then the inverse of its deviation. */
YOKE_KERNEL(yoke_ml_standardize, YOKE_IN(float, x), YOKE_IN(float, scaling), YOKE_OUT(float, z),
            YOKE_COST(2 * nx * ny, 8 * nx * ny))
{
    YOKE_FOR_2D(feature, row) {
        const int i = row * YOKE_FEATURES + feature;
        z[i] = (x[i] - scaling[feature]) * scaling[YOKE_FEATURES + feature];
    }
}

/* A lane scores one row. Rows are read along their length, and turned in local memory. */
YOKE_KERNEL(yoke_ml_score, YOKE_TEAM(YOKE_SCORED_ROWS), YOKE_IN(float, x), YOKE_IN(float, weights),
            YOKE_OUT(float, scores), YOKE_VALUE(int, rows),
            YOKE_LOCAL(float, turned, [CHUNK][YOKE_SCORED_ROWS + 1]),
            YOKE_LOCAL(float, near_weights, [CHUNK * YOKE_CLASSES]),
            YOKE_COST(2 * nx * YOKE_SCORED_ROWS * YOKE_FEATURES * YOKE_CLASSES,
                      4 * nx * YOKE_SCORED_ROWS * (YOKE_FEATURES + YOKE_CLASSES)))
{
    YOKE_TEAMS(team) {
        const int top = team * YOKE_SCORED_ROWS;
        YOKE_PRIVATE(float, totals[YOKE_CLASSES]);
        YOKE_LANES(lane)
            FOR_CLASSES(c)
        YOKE_OWN(totals[c]) = weights[YOKE_FEATURES * YOKE_CLASSES + c];
        for (int first = 0; first < YOKE_FEATURES; first += CHUNK) {
            YOKE_SPREAD_2D(feature, row, CHUNK, YOKE_SCORED_ROWS)
                turned[feature][row] =
                    x[min(top + row, rows - 1) * YOKE_FEATURES + first + feature];
            YOKE_SPREAD(i, CHUNK * YOKE_CLASSES)
                near_weights[i] = weights[first * YOKE_CLASSES + i];
            /* Few enough features in a lane's turn for a CPU to unroll them and vectorise it. */
            for (int some = 0; some < CHUNK; some += 8)
                YOKE_LANES(lane)
                    YOKE_UNROLL
            for (int i = 0; i < 8; i++)
                FOR_CLASSES(c)
            YOKE_OWN(totals[c]) +=
                turned[some + i][lane] * near_weights[(some + i) * YOKE_CLASSES + c];
        }
        YOKE_LANES(lane) {
            if (top + lane < rows)
                FOR_CLASSES(c)
            scores[c * rows + top + lane] = YOKE_OWN(totals[c]);
        }
    }
}

YOKE_KERNEL(yoke_ml_softmax, YOKE_INOUT(float, scores), YOKE_VALUE(int, rows),
            YOKE_COST(24 * nx * YOKE_CLASSES, 8 * nx * YOKE_CLASSES))
{
    YOKE_FOR(row) {
        float own[YOKE_CLASSES], highest = -INFINITY, total = 0;
        FOR_CLASSES(c)
        highest = fmax(highest, own[c] = scores[c * rows + row]);
        FOR_CLASSES(c)
        total += own[c] = exp(own[c] - highest);
        FOR_CLASSES(c)
        scores[c * rows + row] = own[c] / total;
    }
}

YOKE_KERNEL(yoke_ml_vote, YOKE_IN(float, bayes), YOKE_IN(float, ridge), YOKE_OUT(int, classes),
            YOKE_VALUE(int, rows), YOKE_COST(2 * nx * YOKE_CLASSES, (8 * YOKE_CLASSES + 4) * nx))
{
    YOKE_FOR(row) {
        float most = 0;
        int winner = -1;
        FOR_CLASSES(c)
        {
            const float votes = bayes[c * rows + row] + ridge[c * rows + row];
            winner = votes > most ? c : winner;
            most = votes > most ? votes : most;
        }
        classes[row] = winner;
    }
}
