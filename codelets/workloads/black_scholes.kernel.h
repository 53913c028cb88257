/* The price of a European call. */

#include "constants.h"

/* The normal distribution to within 7.5e-8: Abramowitz and Stegun, 26.2.17. */
static inline double share_below(double d)
{
    const double t = 1 / (1 + 0.2316419 * fabs(d));
    const double series =
        t * (0.319381530 +
             t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    const double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

/* A logarithm or an exponential counts as 20 operations. */
YOKE_KERNEL(yoke_price_calls, YOKE_IN(double, stocks), YOKE_OUT(double, calls),
            YOKE_COST(100 * nx, 16 * nx))
{
    YOKE_FOR(i) {
        const double d = (log(stocks[i] * (1 / YOKE_STRIKE)) + YOKE_INTEREST) / YOKE_VOLATILITY;
        calls[i] = stocks[i] * share_below(d + YOKE_VOLATILITY / 2) -
                   YOKE_STRIKE * exp(-YOKE_INTEREST) * share_below(d - YOKE_VOLATILITY / 2);
    }
}
