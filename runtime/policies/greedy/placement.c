#include "policies/greedy/placement.h"

#include <math.h>

#define TRAFFIC_WEIGHT KNOB(CW, 2)
#define RUN_WEIGHT KNOB(RW, 4)
#define SLACK_WEIGHT KNOB(SW, 1.5)

static double copy_seconds(const struct yoke_model *model, uint32_t holders, int to, size_t bytes)
{
    if (!holders || holders & ONLY(to))
        return 0;
    int busy_links = 1;
    FOR_SITES(other, model->accelerators & ~ONLY(to))
        busy_links += model->sites[other].landing > 0;
    double least = INFINITY;
    FOR_SITES(from, holders) {
        const struct yoke_link *link = &model->links[from][to];
        const double slowdown = 1 + (fmin(busy_links, link->sharers) - 1) * KNOB(SHARE, 0);
        least = fmin(least, link->latency + (double)bytes * link->seconds_a_byte * slowdown);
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
        /* The first copy to an accelerator serves later tasks too. Any other is this one's doing. */
        const bool is_first = !((need->holders | need->expected) & model->accelerators);
        price.copies += copy;
        if (!(need->expected & ONLY(site))) {
            price.unplanned += copy;
            price.traffic += is_first ? copy / (1 + need->later_uses) : need->writes ? copy * KNOB(MOVE, 3) : copy / pow(1 + need->later_uses, KNOB(EXP, 0));
        }
        price.traffic += KNOB(PW, 2) * copy_seconds(model, need->partner_sites, site, need->bytes);
        new_bytes += (need->holders | need->expected) & ONLY(site) ? 0 : need->bytes;
    }
    if (new_bytes > at->free_bytes) {
        const double eviction = copy_seconds(model, ONLY(site), 0, new_bytes - at->free_bytes);
        price.copies += eviction;
        price.traffic += eviction;
    }
    return price;
}

double yoke_drain_of(const struct yoke_site *site)
{
    return site->free_in + site->waiting / site->lanes;
}

/* The time that all the other tasks would keep the accelerators busy. */
static double work_beside(const struct yoke_model *model, const struct yoke_demand *demand)
{
    return fmax(model->outlook.work - demand->path, 0) / __builtin_popcount(model->accelerators);
}

static double slack_of(const struct yoke_model *model, const struct yoke_demand *demand)
{
    return fmax(fmax(model->outlook.longest_path - demand->path, KNOB(SPARE, 3) * (work_beside(model, demand) - demand->path)), 0);
}

/* From 0, if the longest path alone sets the time left, to 1, if the amount of work does. */
static double pressure_on(const struct yoke_model *model, const struct yoke_demand *demand)
{
    const double work = work_beside(model, demand);
    return work < model->outlook.longest_path ? work / model->outlook.longest_path : work > 0;
}

static double cost_of(const struct yoke_model *model, const struct yoke_demand *demand, int site, double wait, double slack)
{
    const struct yoke_site *at = &model->sites[site];
    const struct yoke_price price = yoke_price_on(model, demand, site);
    const double delay = fmax(wait, price.copies > 0 ? at->link_busy + price.copies : 0) + price.run;
    const bool host = model->hosts & ONLY(site);
    const double occupancy = host ? KNOB(CORE, 0) * price.run / at->lanes : price.run;
    double ready = 0;
    FOR_SITES(other, model->accelerators)
        ready += yoke_drain_of(&model->sites[other]) / __builtin_popcount(model->accelerators);
    const double p = pressure_on(model, demand);
    slack = host ? fmin(slack * KNOB(CS, 0.5), KNOB(BC, 6) * ready) : (1 - p) * slack + p * fmin(slack, KNOB(BA, 10) * ready);
    const double urgency = slack > 0 ? delay / (delay + SLACK_WEIGHT * slack) : 1;
    return delay * urgency + (TRAFFIC_WEIGHT * urgency + KNOB(CW2, 4) * (1 - urgency)) * price.traffic + RUN_WEIGHT * pressure_on(model, demand) * occupancy;
}

int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand)
{
    const double slack = slack_of(model, demand);
    int best = YOKE_NO_SITE;
    double least = INFINITY;
    FOR_SITES(site, demand->eligible) {
        const struct yoke_site *at = &model->sites[site];
        const double wait = demand->rank > at->next_rank ? at->free_in + KNOB(JUMP, 0) * at->waiting / at->lanes : yoke_drain_of(at);
        const double cost = cost_of(model, demand, site, wait, slack);
        if (best == YOKE_NO_SITE || cost < least * 0.98) {
            best = site;
            least = cost;
        }
    }
    return best;
}

bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief,
                     int victim, bool is_first)
{
    if (!(demand->eligible & ONLY(thief)))
        return false;
    const struct yoke_site *from = &model->sites[victim], *to = &model->sites[thief];
    const double wait = is_first ? from->free_in : fmax(yoke_drain_of(from) - demand->seconds[from->kind] / from->lanes, from->free_in);
    double slack = slack_of(model, demand);
    if (model->accelerators & ONLY(thief))
        slack *= is_first ? KNOB(FS, 1) : 1 - KNOB(IDLE, 1) * pressure_on(model, demand);
    return cost_of(model, demand, thief, to->free_in, slack) < cost_of(model, demand, victim, wait, slack);
}

bool yoke_copies_give_way(const struct yoke_model *model, const struct yoke_demand *demand, int site)
{
    const struct yoke_price price = yoke_price_on(model, demand, site);
    const struct yoke_site *at = &model->sites[site];
    if (price.copies == 0)
        return false;
    int landing = at->landing;
    FOR_SITES(other, yoke_all_sites(model) & ~ONLY(site))
        landing += model->links[other][site].sharers > 1 || model->hosts & (ONLY(other) | ONLY(site)) ? model->sites[other].landing : 0;
    return landing >= KNOB(LAND, 3) && pressure_on(model, demand) < KNOB(PRESS, 0.7) && slack_of(model, demand) > KNOB(GW, 3) * landing * price.copies;
}
