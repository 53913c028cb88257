#include "policies/greedy/placement.h"

#include <math.h>
#include <stdlib.h>
#define KNOB(name, value) ({ static double v = -1; if (v < 0) v = getenv(#name) ? atof(getenv(#name)) : value; v; })

/* Data ties a task to a site if going elsewhere adds this share to its cost. */
#define TIE KNOB(TIE, 0.25)
/* Cores take a task only if the accelerators have this many times its length of other work. */
#define CORES_MARGIN KNOB(MARGIN, 2.0)

static double copy_seconds(const struct yoke_model *model, uint32_t holders, int to, size_t bytes)
{
    double least = holders && !(holders >> to & 1) ? INFINITY : 0;
    FOR_SITES(from, least > 0 ? holders : 0) {
        const struct yoke_link link = model->links[from][to];
        int users = 1;
        FOR_SITES(other, link.sharers > 1 ? model->accelerators & ~(1U << to) : 0)
            users += users < link.sharers && model->sites[other].link_busy > 0;
        least = fmin(least, link.latency + (double)bytes * link.seconds_a_byte * (users > 1 ? 1 + (users - 1) * KNOB(SHARE, 1) : 1) * (model->hosts & (1U << from | 1U << to) ? 1 : KNOB(PEER, 1)));
    }
    return least;
}

struct yoke_price yoke_price_on(const struct yoke_model *model, const struct yoke_demand *demand, int site)
{
    const struct yoke_site *at = &model->sites[site];
    struct yoke_price price = {.run = demand->seconds[at->kind]};
    size_t new_bytes = 0;
    for (const struct yoke_need *need = demand->needs; need < demand->needs + demand->count; need++) {
        const double copy = need->reads ? copy_seconds(model, need->holders, site, need->bytes) : 0;
        price.copies += copy;
        /* A copy that is written replaces the one that later tasks would have found. */
        price.amortised += need->writes && need->holders & model->accelerators ? copy : copy / pow(need->uses, KNOB(EXP, 1));
        if (need->partner_site != YOKE_NO_SITE)
            price.amortised += copy_seconds(model, 1U << need->partner_site, site, need->partner_bytes);
        new_bytes += need->holders >> site & 1 ? 0 : need->bytes;
    }
    if (new_bytes > at->free_bytes && model->hosts) {
        const double eviction = copy_seconds(model, 1U << site, __builtin_ctz(model->hosts), new_bytes - at->free_bytes);
        price.copies += eviction;
        price.amortised += eviction;
    }
    price.amortised *= KNOB(COPYW, 1);
    return price;
}

/* When a site would finish the task, if it could start it after `wait`. */
static double finish_after(const struct yoke_site *site, struct yoke_price price, double wait)
{
    return fmax(wait, price.copies > 0 ? site->link_busy + price.copies : 0) + price.run;
}

static double drain_of(const struct yoke_site *site)
{
    return site->free_in + site->waiting / site->lanes;
}

static double mean_drain(const struct yoke_model *model)
{
    double sum = model->unplaced;
    FOR_SITES(site, model->accelerators)
        sum += drain_of(&model->sites[site]);
    return sum / __builtin_popcount(model->accelerators);
}

static bool is_hungrier(const struct yoke_site *a, const struct yoke_site *b)
{
    return a->free_in != b->free_in ? a->free_in < b->free_in : a->last_turn < b->last_turn;
}

int yoke_hungriest(const struct yoke_model *model, uint32_t sites)
{
    int best = YOKE_NO_SITE;
    FOR_SITES(site, sites)
        if (best == YOKE_NO_SITE || is_hungrier(&model->sites[site], &model->sites[best]))
            best = (int)site;
    return best;
}

struct bid {
    int site;
    double score;
};

static void bid(struct bid *best, int site, double score)
{
    if (best->site == YOKE_NO_SITE || score < best->score)
        *best = (struct bid){site, score};
}

/* A result stays where the last one was made, however small it is, which keeps a chain together. */
static uint32_t holders_of_results(const struct yoke_model *model, const struct yoke_demand *demand)
{
    const struct yoke_need *largest = NULL;
    for (const struct yoke_need *need = demand->needs; need < demand->needs + demand->count; need++)
        if (need->writes && (!largest || need->bytes > largest->bytes))
            largest = need;
    return largest ? largest->holders & model->accelerators : 0;
}

static int home_among(const struct yoke_model *model, const struct yoke_demand *demand,
                      const struct yoke_price prices[])
{
    const uint32_t sites = demand->eligible & model->accelerators, results = holders_of_results(model, demand);
    double least = INFINITY;
    FOR_SITES(site, sites)
        least = fmin(least, prices[site].amortised + prices[site].run);
    uint32_t near = 0;
    FOR_SITES(site, sites)
        near |= (uint32_t)(prices[site].amortised + prices[site].run <= least * (1 + TIE)) << site;
    if (!KNOB(STICK, 0) || !(results & sites)) near = near; else near = results & sites;
    near = near & results ? near & results : near;
    if (KNOB(POOL, 1) && near == model->accelerators && near & (near - 1))
        return YOKE_NO_SITE;
    struct bid best = {YOKE_NO_SITE, 0};
    FOR_SITES(site, near)
        bid(&best, (int)site, drain_of(&model->sites[site]) + KNOB(HW, 1) * prices[site].amortised);
    return best.site;
}

static void price_all(const struct yoke_model *model, const struct yoke_demand *demand, struct yoke_price prices[])
{
    FOR_SITES(site, demand->eligible)
        prices[site] = yoke_price_on(model, demand, (int)site);
}

int yoke_home_of(const struct yoke_model *model, const struct yoke_demand *demand)
{
    struct yoke_price prices[YOKE_MAX_SITES];
    price_all(model, demand, prices);
    return home_among(model, demand, prices);
}

/* The wait of a task that goes before all that is less urgent. */
static double wait_on(const struct yoke_site *site, const struct yoke_demand *demand)
{
    return site->running + demand->slack * (drain_of(site) - site->running);
}

int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand)
{
    struct yoke_price prices[YOKE_MAX_SITES];
    price_all(model, demand, prices);
    int home = home_among(model, demand, prices);

    /* A copy also holds up other tasks, so it counts again. */
    struct bid soonest = {YOKE_NO_SITE, 0}, cheapest = soonest, cores = soonest;
    FOR_SITES(site, demand->eligible & model->accelerators) {
        const struct yoke_site *at = &model->sites[site];
        bid(&soonest, (int)site, finish_after(at, prices[site], wait_on(at, demand)) + KNOB(AGAIN, 1) * prices[site].amortised);
        bid(&cheapest, (int)site, at->running + prices[site].amortised + prices[site].run);
    }
    FOR_SITES(site, demand->eligible & model->hosts)
        bid(&cores, (int)site, finish_after(&model->sites[site], prices[site], drain_of(&model->sites[site])));

    const double slack = demand->suits_cores ? fmin(mean_drain(model) / CORES_MARGIN, (demand->leeway + demand->spare * KNOB(SPARE, 0.1)) / KNOB(LEE, 2)) : 0;
    if (cores.site != YOKE_NO_SITE && (cheapest.site == YOKE_NO_SITE || cores.score < cheapest.score + slack))
        return cores.site;
    if (home == YOKE_NO_SITE)
        return home;
    const struct yoke_site *at = &model->sites[home];
    const double at_home = finish_after(at, prices[home], wait_on(at, demand)) + KNOB(AGAIN, 1) * prices[home].amortised;
    return at_home - soonest.score > demand->leeway * KNOB(URGENT, 0.25) + demand->spare * KNOB(SP2, 0.1) ? soonest.site : home;
}

bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief,
                     int victim, bool is_next)
{
    if (!(demand->eligible >> thief & 1))
        return false;
    const struct yoke_price price = yoke_price_on(model, demand, thief);
    const double finish = finish_after(&model->sites[thief], price, model->sites[thief].free_in);
    if (model->hosts >> thief & 1)
        return (finish + price.amortised) * KNOB(THEFT, 2) < mean_drain(model) && finish * KNOB(TLEE, 4) < demand->leeway + demand->spare * KNOB(SPARE, 0.1);
    if (victim == YOKE_NO_SITE)
        return true;
    const struct yoke_site *from = &model->sites[victim];
    const struct yoke_price kept = yoke_price_on(model, demand, victim);
    const double limit = finish_after(from, kept, is_next ? from->free_in : drain_of(from) - kept.run / from->lanes);
    return finish + KNOB(AG2, 1) * price.amortised + (is_next ? demand->leeway * KNOB(NLEE, 0.1) : 0) < limit + KNOB(AG2, 1) * kept.amortised;
}
