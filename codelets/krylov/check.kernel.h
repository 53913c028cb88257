/* The true residual of a trial solution, which begins each run and decides what x keeps. */

#include "sweep.h"

/* A norm is summed at three scales, of which one neither overflows nor underflows. The bounds keep
 * the other two from subnormal numbers, which are slow. */
#define SCALES 3
#define WIDE 0x1p600
#define ADD_SQUARES(first, value)                                                      \
    do {                                                                               \
        const double plain = (value), shrunk = max(fabs(plain), 0x1p400) * (1 / WIDE), \
                     grown = min(fabs(plain), 0x1p-400) * WIDE;                        \
        ADD_TERM(first, plain * plain);                                                \
        ADD_TERM((first) + 1, shrunk * shrunk);                                        \
        ADD_TERM((first) + 2, grown * grown);                                          \
    } while (0)

YOKE_INLINE double norm_from(YOKE_SHARED const double *squares)
{
    return squares[0] > DBL_MAX    ? sqrt(squares[1]) * WIDE
           : squares[0] < 0x1p-900 ? sqrt(squares[2]) / WIDE
                                   : sqrt(squares[0]);
}

YOKE_KERNEL(yoke_propose, YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, base),
            YOKE_IN(double, correction), YOKE_INOUT(double, trial))
{
    YOKE_FOR(i)
        trial[i] = base[i] + correction[i] / progress->scale;
}

YOKE_KERNEL(yoke_sum_norms, SWEEPING(2 * SCALES, 16, 2), YOKE_IN(double, b), YOKE_IN(double, t),
            YOKE_INOUT(double, norms))
{
    BEGIN_SUMS(2 * SCALES);
    FOR_OWN_ROWS(i) {
        ADD_SQUARES(0, b[span.first_row + i]);
        ADD_SQUARES(SCALES, b[span.first_row + i] - t[i]);
    }
    END_SUMS(2 * SCALES, norms + TEAM * YOKE_NORM_PITCH);
}

/* Within one run, rounding lets the true residual fall by about this much. */
#define DEEPEST 1e-13

YOKE_KERNEL(yoke_open_run, DECIDING, YOKE_OUT(struct yoke_progress, progress),
            YOKE_INOUT(double, history), YOKE_VALUE(struct yoke_run, run))
{
    fold_teams(sums, sum_count, YOKE_NORM_PITCH, totals);
    YOKE_SPREAD(lane, 1) {
        const double b_norm = norm_from(totals), r_norm = norm_from(totals + SCALES);
        const double residual = b_norm > 0 ? r_norm / b_norm : 0;
        const bool is_finite = b_norm + r_norm + residual <= DBL_MAX;
        progress->halt = !is_finite                  ? YOKE_HALT_NOT_FINITE
                         : residual <= run.tolerance ? YOKE_HALT_TARGET
                                                     : YOKE_RUNNING;
        progress->products = run.products;
        progress->limit = run.limit;
        progress->steps = progress->is_best = 0;
        progress->seed = run.seed;
        progress->b_norm = b_norm;
        progress->scale = is_finite && r_norm ? ldexp(1.0, -max(ilogb(r_norm), -1000)) : 1;
        progress->target = max(run.target, DEEPEST * residual);
        progress->first = progress->best = min(residual, run.best);
        history[run.products % YOKE_HISTORY_LENGTH] = residual;
    }
}

/* CG's error falls at every step, even where its residual does not, so its last x is its best. */
YOKE_KERNEL(yoke_assess, DECIDING, YOKE_INOUT(struct yoke_progress, progress))
{
    fold_teams(sums, sum_count, YOKE_NORM_PITCH, totals);
    YOKE_SPREAD(lane, 1) {
        const double residual =
            progress->b_norm > 0 ? norm_from(totals + SCALES) / progress->b_norm : 0;
        const bool is_last = !SHADOWS && progress->halt == YOKE_HALT_LIMIT && residual <= DBL_MAX;
        progress->is_best =
            progress->halt != YOKE_HALT_NOT_FINITE && (residual <= progress->best || is_last);
        progress->latest = residual;
        if (progress->is_best)
            progress->best = residual;
    }
}

YOKE_KERNEL(yoke_keep, YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, trial),
            YOKE_INOUT(double, x), YOKE_VALUE(int, first_row))
{
    YOKE_FOR(i)
        if (progress->is_best)
            x[first_row + i] = progress->b_norm > 0 ? trial[i] : 0;
}
