#include "policies/greedy/rules.h"

#include <math.h>

/* A rule that follows data considers only the sites that hold more than this share of it. */
#define QUALIFYING_SHARE 0.1

static double bytes_on(const struct yoke_demand *demand, uint32_t sites)
{
    double bytes = 0;
    for (int i = 0; i < demand->count; i++)
        bytes += sites == UINT32_MAX || demand->needs[i].holders & sites
                     ? (double)demand->needs[i].bytes
                     : 0;
    return bytes;
}

static double no_preference(const struct yoke_model *model, const struct yoke_demand *demand,
                            int site)
{
    (void)model, (void)demand, (void)site;
    return 0;
}

static double busy_streams(const struct yoke_model *model, const struct yoke_demand *demand,
                           int site)
{
    (void)demand;
    return model->sites[site].tasks;
}

static double bytes_missing(const struct yoke_model *model, const struct yoke_demand *demand,
                            int site)
{
    (void)model;
    return bytes_on(demand, UINT32_MAX) - bytes_on(demand, ONLY(site));
}

/* `pick` chooses between two holders' times. */
static double transfer_seconds(const struct yoke_model *model, const struct yoke_demand *demand,
                               int site, double (*pick)(double, double))
{
    double seconds = 0;
    for (const struct yoke_need *need = demand->needs; need < demand->needs + demand->count;
         need++) {
        if (!need->holders || need->holders & ONLY(site))
            continue;
        double seconds_a_byte = NAN;
        FOR_SITES(from, need->holders)
            seconds_a_byte = pick(seconds_a_byte, model->links[from][site].seconds_a_byte);
        seconds += (double)need->bytes * seconds_a_byte;
    }
    return seconds;
}

static double over_fastest_links(const struct yoke_model *model, const struct yoke_demand *demand,
                                 int site)
{
    return transfer_seconds(model, demand, site, fmin);
}

static double over_slowest_links(const struct yoke_model *model, const struct yoke_demand *demand,
                                 int site)
{
    return transfer_seconds(model, demand, site, fmax);
}

const struct yoke_rule yoke_rules[] = {
    {"round-robin", no_preference, false},      {"stream-aware", busy_streams, false},
    {"min-transfer-size", bytes_missing, true}, {"minmin", over_fastest_links, true},
    {"minmax", over_slowest_links, true},       {0},
};

int yoke_place_by_rule(const struct yoke_rule *rule, const struct yoke_model *model,
                       const struct yoke_demand *demand)
{
    const uint32_t sites = demand->eligible & model->accelerators;
    uint32_t qualified = rule->follows_data ? 0 : sites;
    FOR_SITES(site, sites)
        if (bytes_on(demand, ONLY(site)) > QUALIFYING_SHARE * bytes_on(demand, UINT32_MAX))
            qualified |= ONLY(site);
    int best = __builtin_ctz(sites);
    double least = INFINITY;
    FOR_SITES(site, qualified ? qualified : sites) {
        const double score = qualified ? rule->score(model, demand, site) : 0;
        if (score < least ||
            (score == least && model->sites[site].last_turn < model->sites[best].last_turn)) {
            best = site;
            least = score;
        }
    }
    return best;
}
