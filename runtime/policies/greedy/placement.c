#include "policies/greedy/placement.h"

#include <math.h>

/* A second of copying holds up other copies, and so counts as this many seconds of delay. */
#define TRAFFIC_WEIGHT KNOB(CW, 3)
/* To move a result also parts it from the inputs that its later tasks share. */
#define MOVE_WEIGHT KNOB(MOVE, 3)
/* A second on an accelerator holds up other tasks in the same way, once there are enough. */
#define RUN_WEIGHT KNOB(RW, 4)
/* There are enough when they take this share of the longest path. */
#define BUSY_SHARE KNOB(PRESS, 0.7)
/* While a core runs a task, the accelerators need other work. So there its slack is no more than
 * this many times the work that they have ready. */
#define READY_WORK_FACTOR KNOB(BC, 6)
/* Copies on shared links that may be under way before those with slack give way. */
#define LANDINGS_AT_ONCE KNOB(LAND, 2)
/* They give way only with this many times the slack that it takes. */
#define GIVE_WAY_MARGIN KNOB(GW, 1)
/* Measured links differ by this much for no reason. */
#define NOISE 0.02

static double copy_seconds(const struct yoke_model *model, uint32_t holders, int to, size_t bytes)
{
    if (!holders || holders & ONLY(to))
        return 0;
    double least = INFINITY;
    FOR_SITES(from, holders) {
        const struct yoke_link *link = &model->links[from][to];
        least = MIN(least, link->latency + (double)bytes * link->seconds_a_byte);
    }
    return least;
}

/* The first copy to an accelerator serves later tasks too. Any other is this task's doing. */
static double weight_of_copy(const struct yoke_model *model, const struct yoke_need *need)
{
    if (!((need->holders | need->expected) & model->accelerators))
        return 1.0 / (1 + need->later_uses);
    return need->writes ? MOVE_WEIGHT : 1;
}

struct yoke_price yoke_price_on(const struct yoke_model *model, const struct yoke_demand *demand, int site)
{
    const struct yoke_site *at = &model->sites[site];
    struct yoke_price price = {.run = demand->seconds[at->kind]};
    size_t new_bytes = 0;
    for (const struct yoke_need *need = demand->needs; need < demand->needs + demand->count; need++) {
        const double copy = need->reads ? copy_seconds(model, need->holders, site, need->bytes) : 0;
        const double unplanned = need->expected & ONLY(site) ? 0 : copy;
        price.copies += copy;
        price.unplanned += unplanned;
        price.traffic += unplanned * weight_of_copy(model, need) + MOVE_WEIGHT * copy_seconds(model, need->partner_sites, site, need->bytes);
        new_bytes += (need->holders | need->expected) & ONLY(site) ? 0 : need->bytes;
    }
    if (new_bytes > at->free_bytes) {
        const double eviction = copy_seconds(model, ONLY(site), YOKE_MAIN_SITE, new_bytes - at->free_bytes);
        price.copies += eviction;
        price.traffic += eviction;
    }
    return price;
}

double yoke_drain_of(const struct yoke_site *site)
{
    return site->free_in + site->waiting / site->lanes;
}

/* The time that the tasks off this one's path would keep the accelerators busy. */
static double work_beside(const struct yoke_model *model, const struct yoke_demand *demand)
{
    return (model->outlook.work - demand->path) / __builtin_popcount(model->accelerators);
}

static bool is_busy(const struct yoke_model *model, const struct yoke_demand *demand)
{
    return work_beside(model, demand) > BUSY_SHARE * model->outlook.longest_path;
}

/* How long the task could wait without making the whole run longer. */
static double slack_of(const struct yoke_model *model, const struct yoke_demand *demand)
{
    const double time_left = MAX(model->outlook.longest_path, work_beside(model, demand));
    return MAX(time_left - demand->path, 0);
}

bool yoke_is_critical(const struct yoke_model *model, const struct yoke_demand *demand)
{
    return !is_busy(model, demand) && slack_of(model, demand) <= KNOB(CSH, 0.03) * model->outlook.longest_path;
}

static double ready_work(const struct yoke_model *model)
{
    double sum = 0;
    FOR_SITES(site, model->accelerators)
        sum += yoke_drain_of(&model->sites[site]);
    return sum / __builtin_popcount(model->accelerators);
}

/* The task's own delay counts in full if it has no slack, and hardly at all if it has plenty. To that is added what it takes from other tasks. */
static double cost_of(const struct yoke_model *model, const struct yoke_demand *demand, int site, double wait)
{
    const struct yoke_price price = yoke_price_on(model, demand, site);
    const double landing = price.copies > 0 ? model->sites[site].link_busy + price.copies : 0;
    const double delay = MAX(wait, landing) + price.run;
    double slack = slack_of(model, demand), taken = TRAFFIC_WEIGHT * price.traffic;
    if (yoke_is_critical(model, demand))
        taken *= KNOB(CRIT, 0.1);
    if (model->hosts & ONLY(site))
        slack = fmin(slack * KNOB(CS, 1), READY_WORK_FACTOR * ready_work(model));
    else if (is_busy(model, demand))
        taken += RUN_WEIGHT * price.run;
    return taken + (slack > 0 ? delay * delay / (delay + slack) : delay);
}

int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand)
{
    int best = YOKE_NO_SITE;
    double least = INFINITY;
    FOR_SITES(site, demand->eligible) {
        const struct yoke_site *at = &model->sites[site];
        const double cost = cost_of(model, demand, site, demand->priority > at->next_priority ? at->free_in : yoke_drain_of(at));
        if (best == YOKE_NO_SITE || cost < least * (1 - NOISE)) {
            best = site;
            least = cost;
        }
    }
    return best;
}

bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief, int victim)
{
    const struct yoke_site *from = &model->sites[victim];
    const double wait = MAX(yoke_drain_of(from) - demand->seconds[from->kind] / from->lanes, from->free_in);
    return demand->eligible & ONLY(thief) && cost_of(model, demand, thief, model->sites[thief].free_in) < cost_of(model, demand, victim, wait);
}

bool yoke_copies_give_way(const struct yoke_model *model, const struct yoke_demand *demand, int site)
{
    if (is_busy(model, demand) || yoke_is_critical(model, demand))
        return false;
    if (KNOB(RES, 1) && model->sites[site].is_critical && model->accelerators & ONLY(site))
        return true;
    int landings = 0;
    FOR_SITES(other, yoke_all_sites(model))
        landings += other == site || model->links[other][site].is_shared ? model->sites[other].landings * (model->sites[other].is_critical ? KNOB(CL, 3) : 1) : 0;
    if (landings < LANDINGS_AT_ONCE)
        return false;
    const double copies = yoke_price_on(model, demand, site).copies;
    return copies > 0 && slack_of(model, demand) > GIVE_WAY_MARGIN * landings * copies;
}
