/* IDR(s) in its bi-orthogonal form, with residual smoothing. After each product t, one team decides
 * the step's numbers and one pass applies them. Steps 0 to s − 1 make the columns of U and of
 * G = A·U, and step s closes the cycle with t = A·v.
 *
 * The passes leave x alone, and leave each new column of U as it was multiplied. What they owe is
 * kept as coefficients, and settled once a cycle, beside the product of step s. */

#include "sweep.h"

#define YOKE_TEAMS_A_UNIT (SHADOWS > 8 ? 1 : 2)

/* ω is enlarged where t and r are closer to a right angle than a cosine, which keeps the iteration
 * accurate. But on hard problems that lets r grow without end. So the cosine eases off in each
 * cycle that ends with r far above the smoothed residual. */
#define FIRST_COSINE 0.7
#define LEAST_COSINE 0.01
#define EASING 0.97
#define FAR_ABOVE 10

/* The pass's terms, after Pᵀr. They are of d = rs − r, the smoothed residual less the plain one. */
enum { RS_RS = SHADOWS, R_R, D_RS, D_R, PASS_TERMS };

struct step {
    double alpha[SHADOWS];    /* g = t − G·alpha */
    double beta, gamma;       /* r −= beta·g, after rs −= gamma·(rs − r) */
    double omega, c[SHADOWS]; /* The next direction is omega·B⁻¹(r − G·c) + U·c. */
};

/* Of the corrected columns of U, and then of the last cycle's v. */
struct debts {
    double alpha[SHADOWS][SHADOWS]; /* u[k] −= alpha[k][i]·u[i], for i < k */
    double x[SHADOWS + 1], smoothed[SHADOWS + 1];
    double share; /* The smoothed solution also moves so far towards x. */
};

struct recurrence {
    struct step step;
    struct debts debts;
    double m[SHADOWS][SHADOWS];  /* Pᵀg[k], which is 0 before its k-th element. */
    double reciprocals[SHADOWS]; /* Of those elements. */
    double omega, eased;         /* Last, as they start at 1. */
};

#define STATE_SIZE YOKE_STATE_SIZE(SHADOWS)
typedef char state_has_its_size[sizeof(struct recurrence) == STATE_SIZE * sizeof(double) ? 1 : -1];

#define ADD_PASS_TERMS(i, r, rs)             \
    do {                                     \
        ADD_SHADOW_TERMS(i, r);              \
        ADD_TERM(RS_RS, (rs) * (rs));        \
        ADD_TERM(R_R, (r) * (r));            \
        ADD_TERM(D_RS, ((rs) - (r)) * (rs)); \
        ADD_TERM(D_R, ((rs) - (r)) * (r));   \
    } while (0)

/* On entry t is A·trial. */
YOKE_KERNEL(yoke_idr_start, SWEEPING(PASS_TERMS, 8, 2 * SHADOWS + 9),
            YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, b), YOKE_IN(double, t),
            YOKE_IN(double, jacobi), YOKE_INOUT(double, r), YOKE_INOUT(double, rs),
            YOKE_INOUT(double, g), YOKE_INOUT(double, u), YOKE_INOUT(double, v),
            YOKE_INOUT(double, x), YOKE_INOUT(double, xs), YOKE_INOUT(double, sums),
            YOKE_INOUT(double, state))
{
    const unsigned seed = progress->seed;
    const double scale = progress->scale;
    BEGIN_SUMS(PASS_TERMS);
    FOR_OWN_ROWS(i) {
        const double residual = scale * (b[span.first_row + i] - t[i]);
        FOR_SHADOWS(j) {
            COLUMN(g, j)[i] = 0;
            COLUMN(u, j)[i] = j ? 0 : jacobi[i] * residual;
        }
        r[i] = rs[i] = residual;
        x[i] = xs[i] = COLUMN(v, 1)[i] = 0;
        ADD_PASS_TERMS(i, residual, residual);
    }
    END_SUMS(PASS_TERMS, sums + TEAM * TERM_PITCH + PRODUCT_TERMS);
    /* While G and U are 0, any M will do. */
    if (TEAM == 0)
        YOKE_SPREAD(i, STATE_SIZE)
            state[i] = i >= STATE_SIZE - 2;
}

/* Forward substitution with the columns of M from `first` up to `end`, which it takes out of `f`.
 */
YOKE_INLINE void eliminate(YOKE_SHARED const struct recurrence *now, int first, int end, double *f,
                           YOKE_SHARED double *multiples)
{
    FOR_SHADOWS(i) {
        const double multiple = first <= i && i < end ? f[i] * now->reciprocals[i] : 0;
        FOR_SHADOWS(j)
            if (j > i)
                f[j] -= multiple * now->m[i][j];
        multiples[i] = multiple;
    }
}

/* Returns the square of the smoothed residual's norm, from the smaller of its two parts. */
YOKE_INLINE double smooth(YOKE_SHARED struct recurrence *now, YOKE_SHARED const double *pass)
{
    YOKE_SHARED struct debts *debts = &now->debts;
    const double d_d = pass[D_RS] - pass[D_R];
    const double gamma = now->step.gamma = d_d > 0 ? pass[D_RS] / d_d : 0;
    debts->share += gamma * (1 - debts->share);
    FOR_COUNT(j, SHADOWS + 1)
        debts->smoothed[j] += gamma * (debts->x[j] - debts->smoothed[j]);
    return pass[R_R] < pass[RS_RS] ? pass[R_R] + (1 - gamma) * pass[D_R]
                                   : pass[RS_RS] - gamma * pass[D_RS];
}

YOKE_INLINE double choose_omega(double t_t, double t_r, double r_r, double cosine)
{
    const double t_norm = sqrt(t_t), least = cosine * sqrt(r_r) * t_norm;
    return (fabs(t_r) >= least ? t_r : t_r < 0 ? -least : least) / t_t;
}

/* Returns false at a breakdown. */
YOKE_INLINE bool plan_step(YOKE_SHARED struct recurrence *now, int k,
                           YOKE_SHARED const double *product, YOKE_SHARED const double *pass)
{
    YOKE_SHARED struct step *step = &now->step;
    double mu[SHADOWS], f[SHADOWS], beta;
    FOR_SHADOWS(j)
        mu[j] = product[j];
    eliminate(now, 0, k % SHADOWS, mu, step->alpha);
    if (k < SHADOWS) {
        FOR_SHADOWS(j) {
            now->m[k][j] = mu[j];
            now->debts.alpha[k][j] = step->alpha[j];
        }
        now->reciprocals[k] = 1 / now->m[k][k];
        beta = pass[k] * now->reciprocals[k];
    } else {
        now->eased *= pass[R_R] > FAR_ABOVE * FAR_ABOVE * pass[RS_RS] ? EASING : 1;
        beta = now->omega = choose_omega(product[SHADOWS], product[SHADOWS + 1], pass[R_R],
                                         max(now->eased * FIRST_COSINE, LEAST_COSINE));
    }
    if (!(fabs(beta) <= DBL_MAX) || (k == SHADOWS && beta == 0))
        return false;
    step->beta = now->debts.x[k] = beta;
    step->omega = k == SHADOWS - 1 ? 1 : now->omega;
    FOR_SHADOWS(j)
        f[j] = pass[j] - beta * mu[j];
    eliminate(now, (k + 1) % (SHADOWS + 1), SHADOWS, f, step->c);
    return true;
}

/* Its sums are those of product k, and of the pass before it. */
YOKE_KERNEL(yoke_idr_decide, DECIDING, YOKE_LOCAL(double, copy, [STATE_SIZE]),
            YOKE_INOUT(struct yoke_progress, progress), YOKE_INOUT(double, state),
            YOKE_INOUT(double, history), YOKE_VALUE(int, k))
{
    const struct yoke_progress before = *progress;
    YOKE_SPREAD(i, STATE_SIZE)
        copy[i] = state[i];
    fold_teams(sums, sum_count, TERM_PITCH, totals);
    if (before.halt)
        return;
    YOKE_SPREAD(lane, 1) {
        YOKE_SHARED struct recurrence *now = (YOKE_SHARED struct recurrence *)copy;
        YOKE_SHARED const double *pass = totals + PRODUCT_TERMS;
        if (k == SHADOWS) {
            FOR_COUNT(j, SHADOWS + 1)
                now->debts.x[j] = now->debts.smoothed[j] = 0;
            now->debts.share = 0;
        }
        const bool is_finite = pass[R_R] + pass[RS_RS] <= DBL_MAX;
        const int halt = judge(&before, history, is_finite ? smooth(now, pass) : pass[RS_RS]);
        conclude(progress, &before,
                 halt                                           ? halt
                 : is_finite && plan_step(now, k, totals, pass) ? YOKE_RUNNING
                                                                : YOKE_HALT_BREAKDOWN);
    }
    YOKE_SPREAD(i, STATE_SIZE)
        state[i] = copy[i];
}

/* Columns that a step does not need are read from t, which costs no traffic and no branch. */
YOKE_KERNEL(yoke_idr_pass, SWEEPING(PASS_TERMS, 8 * SHADOWS + 16, 1.5 * SHADOWS + 7),
            YOKE_IN(struct yoke_progress, progress), YOKE_IN(double, state), YOKE_IN(double, t),
            YOKE_IN(double, jacobi), YOKE_INOUT(double, r), YOKE_INOUT(double, rs),
            YOKE_INOUT(double, g), YOKE_INOUT(double, u), YOKE_INOUT(double, v),
            YOKE_INOUT(double, sums), YOKE_VALUE(int, k), YOKE_VALUE(int, v_column))
{
    const struct step step = ((YOKE_GLOBAL const struct recurrence *)state)->step;
    const unsigned seed = progress->seed;
    if (progress->halt)
        return;
    const int next = (k + 1) % (SHADOWS + 1);
    YOKE_GLOBAL double *direction = next < SHADOWS ? COLUMN(u, next) : COLUMN(v, v_column);
    YOKE_GLOBAL const double *images[SHADOWS], *directions[SHADOWS];
    FOR_SHADOWS(j) {
        images[j] = j == k ? t : COLUMN(g, j);
        directions[j] = j < next ? t : COLUMN(u, j);
    }
    BEGIN_SUMS(PASS_TERMS);
#define PASS(keeps_g)                                                     \
    FOR_OWN_ROWS(i) {                                                     \
        double image = t[i], g_c = 0, u_c = 0;                            \
        FOR_SHADOWS(j) {                                                  \
            const double old = images[j][i];                              \
            image -= step.alpha[j] * old;                                 \
            g_c += step.c[j] * old;                                       \
            u_c += step.c[j] * directions[j][i];                          \
        }                                                                 \
        const double smoothed = rs[i] - step.gamma * (rs[i] - r[i]);      \
        const double residual = r[i] - step.beta * image;                 \
        direction[i] = step.omega * (jacobi[i] * (residual - g_c)) + u_c; \
        if (keeps_g)                                                      \
            COLUMN(g, k)[i] = image;                                      \
        r[i] = residual;                                                  \
        rs[i] = smoothed;                                                 \
        ADD_PASS_TERMS(i, residual, smoothed);                            \
    }
    /* A CPU's compiler vectorises the loop only if the store does not depend on a flag. */
    if (ON_GPU || k < SHADOWS)
        PASS(!ON_GPU || k < SHADOWS)
    else
        PASS(false)
    END_SUMS(PASS_TERMS, sums + TEAM * TERM_PITCH + PRODUCT_TERMS);
}

/* It runs once in each cycle, and once more when the run has halted. */
YOKE_KERNEL(yoke_idr_settle, YOKE_TEAM(LANES), YOKE_LOCAL(double, copy, [STATE_SIZE]),
            YOKE_COST(nx * LANES * 8 * SHADOWS * (SHADOWS + 4),
                      8.0 * given->span.rows * (2 * SHADOWS + 4)),
            YOKE_VALUE(struct yoke_span, span), YOKE_IN(struct yoke_progress, progress),
            YOKE_IN(double, state), YOKE_IN(double, v), YOKE_INOUT(double, u),
            YOKE_INOUT(double, x), YOKE_INOUT(double, xs), YOKE_VALUE(int, after_halt))
{
    if (!progress->halt != !after_halt)
        return;
    YOKE_GLOBAL const double *last_v = COLUMN(v, (progress->steps / (SHADOWS + 1) + 1) % 2);
    YOKE_SPREAD(i, STATE_SIZE)
        copy[i] = state[i];
    YOKE_SHARED const struct debts *debts = &((YOKE_SHARED const struct recurrence *)copy)->debts;
    FOR_OWN_ROWS(i) {
        double directions[SHADOWS];
        FOR_SHADOWS(k)
            directions[k] = COLUMN(u, k)[i];
        const double old_x = x[i], old_xs = xs[i];
        double to_x = debts->x[SHADOWS] * last_v[i];
        double to_xs = debts->smoothed[SHADOWS] * last_v[i] + debts->share * (old_x - old_xs);
        FOR_SHADOWS(k) {
            FOR_SHADOWS(j)
                if (j < k)
                    directions[k] -= debts->alpha[k][j] * directions[j];
            if (k)
                COLUMN(u, k)[i] = directions[k];
            to_x += debts->x[k] * directions[k];
            to_xs += debts->smoothed[k] * directions[k];
        }
        x[i] = old_x + to_x;
        xs[i] = old_xs + to_xs;
    }
}
