/* Conjugate gradients with one reduction a step, in the predict-and-recompute form of Chen and
 * Carson. The product is t = A·p. Its sums predict the next r·z, where z = B⁻¹r, so that one pass
 * can update both r and p. The pass then sums r·z afresh, and no error builds up. */

#include "sweep.h"

#define YOKE_TEAMS_A_UNIT 4

/* Among the totals, with w = B⁻¹t. */
enum { T_W, T_P, R_W, R_R = PRODUCT_TERMS, R_Z };

/* A curvature that is negative by less than this share of the most it could be may be rounding. */
#define ROUNDING 1e-12
/* A residual this far above the least so far has diverged. */
#define DIVERGED 1e3

/* On a singular matrix CG may diverge after it has done well. So each time that the residual has
 * halved, the pass saves x. */
struct recurrence {
    double alpha, beta;
    double p_p, stiffest; /* Of ‖p‖² and ‖A‖, in the preconditioner's norm. */
    double saved_r_r;
    int saves, recalls;
};
typedef char state_fits[sizeof(struct recurrence) <= YOKE_STATE_SIZE(0) * sizeof(double) ? 1 : -1];

/* On entry t is A·trial. A pass that takes no step then makes the first direction. */
YOKE_KERNEL(yoke_cg_start, YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, b),
            YOKE_IN(double, t), YOKE_INOUT(double, r), YOKE_INOUT(double, p), YOKE_INOUT(double, x),
            YOKE_INOUT(double, state), YOKE_VALUE(int, first_row))
{
    YOKE_FOR(i) {
        r[i] = progress->scale * (b[first_row + i] - t[i]);
        p[i] = x[i] = 0;
        if (i == 0)
            FOR_COUNT(j, YOKE_STATE_SIZE(0))
                state[j] = 0;
    }
}

YOKE_INLINE int check_step(struct recurrence now, double r_z, double curvature)
{
    return r_z <= 0 || curvature <= -ROUNDING * now.stiffest * now.p_p ? YOKE_HALT_NOT_POSITIVE
           : now.alpha > 0 && now.alpha + now.beta <= DBL_MAX          ? YOKE_RUNNING
                                                                       : YOKE_HALT_BREAKDOWN;
}

YOKE_KERNEL(yoke_cg_decide, DECIDING, YOKE_INOUT(struct yoke_progress, progress),
            YOKE_INOUT(double, state), YOKE_INOUT(double, history))
{
    const struct yoke_progress before = *progress;
    const struct recurrence last = *(YOKE_GLOBAL struct recurrence *)state;
    fold_teams(sums, sum_count, TERM_PITCH, totals);
    if (before.halt)
        return;
    YOKE_SPREAD(lane, 1) {
        const double r_r = totals[R_R], r_z = totals[R_Z], curvature = totals[T_P];
        struct recurrence now;
        now.alpha = r_z / curvature;
        now.beta = max(1 + (now.alpha * totals[T_W] - 2 * totals[R_W]) / curvature, 0.0);
        now.p_p = r_z + last.beta * last.beta * last.p_p;
        now.stiffest = max(curvature / r_z, last.stiffest);
        now.saves = !before.steps || r_r < last.saved_r_r / 4;
        now.saved_r_r = now.saves ? r_r : last.saved_r_r;

        const int verdict = judge(&before, history, r_r);
        const int halt = verdict ? verdict : check_step(now, r_z, curvature);
        now.recalls = halt && !(r_r <= now.saved_r_r * (verdict ? DIVERGED * DIVERGED : 1));
        conclude(progress, &before, halt);
        *(YOKE_GLOBAL struct recurrence *)state = now;
    }
}

/* With an operator as the preconditioner, z is a vector of its own, and `factors` is w. Otherwise
 * they are Jacobi's. x rides along here: on a branch it would cost a launch, and reading p again.
 */
YOKE_KERNEL(yoke_cg_pass, SWEEPING(2, 11, 8), YOKE_IN(struct yoke_progress, progress),
            YOKE_IN(double, state), YOKE_IN(double, t), YOKE_IN(double, factors),
            YOKE_INOUT(double, r), YOKE_INOUT(double, z), YOKE_INOUT(double, p),
            YOKE_INOUT(double, x), YOKE_INOUT(double, saved), YOKE_INOUT(double, sums),
            YOKE_VALUE(int, has_operator))
{
    const struct recurrence now = *(YOKE_GLOBAL const struct recurrence *)state;
    if (progress->halt)
        return;
    if (now.saves)
        FOR_OWN_ROWS(i)
            saved[i] = x[i];
    BEGIN_SUMS(2);
#define PASS(preconditioned)                                                      \
    FOR_OWN_ROWS(i) {                                                             \
        const double direction = p[i], solution = x[i] + now.alpha * direction;   \
        const double residual = r[i] - now.alpha * t[i], next = (preconditioned); \
        r[i] = residual;                                                          \
        x[i] = solution;                                                          \
        p[i] = next + now.beta * direction;                                       \
        ADD_TERM(R_R - PRODUCT_TERMS, residual * residual);                       \
        ADD_TERM(R_Z - PRODUCT_TERMS, residual * next);                           \
    }
    if (has_operator)
        PASS(z[i] -= now.alpha * factors[i])
    else
        PASS(factors[i] * residual)
    END_SUMS(2, sums + TEAM * TERM_PITCH + PRODUCT_TERMS);
}

YOKE_KERNEL(yoke_cg_recall, YOKE_IN(double, state), YOKE_IN(double, saved), YOKE_INOUT(double, x))
{
    YOKE_FOR(i)
        if (((YOKE_GLOBAL const struct recurrence *)state)->recalls)
            x[i] = saved[i];
}

/* Two random vectors for the test of symmetry, scaled so that every row weighs alike. */
YOKE_KERNEL(yoke_draw_probes, YOKE_IN(double, jacobi), YOKE_INOUT(double, p), YOKE_INOUT(double, r),
            YOKE_VALUE(int, first_row), YOKE_VALUE(int, swapped))
{
    YOKE_FOR(i) {
        p[i] = shadow(0, first_row + i, swapped) * 0x1p-31 * sqrt(jacobi[i]);
        r[i] = shadow(0, first_row + i, !swapped) * 0x1p-31 * sqrt(jacobi[i]);
    }
}

YOKE_KERNEL(yoke_read_probe, DECIDING, YOKE_INOUT(double, facts), YOKE_VALUE(int, swapped))
{
    fold_teams(sums, sum_count, TERM_PITCH, totals);
    YOKE_SPREAD(lane, 1) {
        facts[YOKE_FACT_SQUARES + swapped] = totals[T_W];
        facts[YOKE_FACT_CROSSED + swapped] = totals[T_P];
    }
}
