#include "policies/greedy/placement.h"

#include <math.h>
#include <sys/param.h>

/* A second of copying holds up other copies, and so counts as this many seconds of delay. */
#define TRAFFIC_WEIGHT 4
/* To move a result also parts it from the inputs that its later tasks share. */
#define MOVE_WEIGHT 3
/* A second on an accelerator holds up other tasks in the same way, if the machine is busy. */
#define RUN_WEIGHT 4
/* It is busy if the other tasks take this share of the longest path. */
#define BUSY_SHARE 0.7
/* If it is not, a task is critical when its slack is within this share of that path. */
#define CRITICAL_SHARE 0.03
/* What a critical task takes from others counts for this little. */
#define CRITICAL_DISCOUNT 0.2
/* While a core runs a task, the accelerators need other work. So there its slack is no more than
 * this many times the work that they have ready. */
#define READY_WORK_FACTOR 6
/* An accelerator's first allocation takes this long, and they are made one at a time. */
#define OPENING_SECONDS 200e-6
/* A shared bus sets its pace if copies take this share of its line's time. */
#define BUS_BOUND_SHARE 0.9
/* With less work than this in hand, it would wait for its next tasks' data. */
#define LEAST_WORK_IN_HAND 300e-6
/* Links that are alike measure this far apart. */
#define LINK_NOISE 0.01

/* Prices */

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

struct yoke_price yoke_price_on(const struct yoke_model *model, const struct yoke_demand *demand,
                                int site)
{
    const struct yoke_site *at = &model->sites[site];
    struct yoke_price price = {.run = demand->seconds[at->kind]};
    size_t new_bytes = 0;
    for (int i = 0; i < demand->count; i++) {
        const struct yoke_need *need = &demand->needs[i];
        const double copy = need->reads ? copy_seconds(model, need->holders, site, need->bytes) : 0;
        const double unplanned = need->expected & ONLY(site) ? 0 : copy;
        price.copies += copy;
        price.unplanned += unplanned;
        price.traffic += unplanned * weight_of_copy(model, need) +
                         MOVE_WEIGHT * copy_seconds(model, need->partner_sites, site, need->bytes);
        new_bytes += (need->holders | need->expected) & ONLY(site) ? 0 : need->bytes;
    }
    if (new_bytes > at->free_bytes) {
        const double eviction =
            copy_seconds(model, ONLY(site), YOKE_MAIN_SITE, new_bytes - at->free_bytes);
        price.copies += eviction;
        price.traffic += eviction;
    }
    return price;
}

/* Urgency */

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
    return !is_busy(model, demand) &&
           slack_of(model, demand) <= CRITICAL_SHARE * model->outlook.longest_path;
}

/* Costs */

double yoke_drain_of(const struct yoke_site *site)
{
    return site->free_in + site->waiting / site->lanes;
}

static double ready_work(const struct yoke_model *model)
{
    double sum = 0;
    FOR_SITES(site, model->accelerators)
        sum += yoke_drain_of(&model->sites[site]);
    return sum / __builtin_popcount(model->accelerators);
}

/* Where a task stands in a site's line. */
enum turn { BEFORE_ALL, BEHIND_ALL, ALREADY_LAST };

/* A task starts when both the site and its data are ready. */
static double start_on(const struct yoke_site *site, struct yoke_price price, enum turn turn)
{
    double work_ahead = 0, copies = price.copies;
    if (turn != BEFORE_ALL) {
        const bool is_counted = turn == ALREADY_LAST;
        work_ahead = MAX(site->waiting - (is_counted ? price.run : 0), 0);
        copies = MAX(site->waiting_copies + (is_counted ? 0 : price.unplanned), copies);
    }
    return MAX(site->free_in + work_ahead / site->lanes,
               price.copies > 0 ? site->link_busy + copies : 0);
}

/* One more accelerator takes a share of the others' work, and that share must repay its opening.
 * So it counts as busy until they have that much, unless this one task does. */
static double opening_of(const struct yoke_model *model, int site, struct yoke_price price)
{
    if (!model->opened || (model->opened | model->hosts) & ONLY(site))
        return 0;
    const double seconds = OPENING_SECONDS * (__builtin_popcount(model->opened) + 1);
    return price.copies + price.run < seconds ? seconds : 0;
}

/* The task's own delay counts in full if it has no slack, and hardly at all if it has plenty. To
 * that is added what it takes from other tasks. */
static double cost_of(const struct yoke_model *model, const struct yoke_demand *demand, int site,
                      struct yoke_price price, enum turn turn)
{
    const double delay =
        opening_of(model, site, price) + start_on(&model->sites[site], price, turn) + price.run;
    double slack = slack_of(model, demand), taken = TRAFFIC_WEIGHT * price.traffic;
    if (yoke_is_critical(model, demand))
        taken *= CRITICAL_DISCOUNT;
    if (model->hosts & ONLY(site))
        slack = fmin(slack, READY_WORK_FACTOR * ready_work(model));
    else if (is_busy(model, demand))
        taken += RUN_WEIGHT * price.run;
    return taken + (slack > 0 ? delay * delay / (delay + slack) : delay);
}

/* Keeping one of several accelerators fed */

static bool shares_a_bus(const struct yoke_model *model, int site)
{
    FOR_SITES(other, model->accelerators & ~ONLY(site))
        if (model->links[other][site].is_shared)
            return true;
    return false;
}

bool yoke_waits_for_bus(const struct yoke_model *model, int site)
{
    const struct yoke_site *at = &model->sites[site];
    return model->accelerators & ONLY(site) && at->waiting_copies > BUS_BOUND_SHARE * at->waiting &&
           shares_a_bus(model, site);
}

bool yoke_runs_dry(const struct yoke_model *model, int site)
{
    const struct yoke_site *at = &model->sites[site];
    return model->accelerators != ONLY(site) && at->waiting > 0 &&
           (at->free_in < LEAST_WORK_IN_HAND || (!at->landings && yoke_waits_for_bus(model, site)));
}

/* Decisions */

int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand)
{
    struct bid {
        int site;
        double cost, copies;
    } best = {YOKE_NO_SITE, INFINITY, 0};
    FOR_SITES(site, demand->eligible) {
        const struct yoke_site *at = &model->sites[site];
        const struct yoke_price price = yoke_price_on(model, demand, site);
        const double cost = cost_of(model, demand, site, price,
                                    demand->priority > at->next_priority ? BEFORE_ALL : BEHIND_ALL);
        const bool is_tie = best.site != YOKE_NO_SITE &&
                            fabs(cost - best.cost) <= LINK_NOISE * MIN(price.copies, best.copies);
        /* Sites that tie take turns. */
        if (is_tie ? at->last_turn < model->sites[best.site].last_turn : cost < best.cost)
            best = (struct bid){site, cost, price.copies};
    }
    return best.site;
}

bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief,
                     int victim)
{
    return demand->eligible & ONLY(thief) &&
           cost_of(model, demand, thief, yoke_price_on(model, demand, thief), BEFORE_ALL) <
               cost_of(model, demand, victim, yoke_price_on(model, demand, victim), ALREADY_LAST);
}

/* Copies on one bus share it, and all land late. Two tasks' worth keep it full, and a critical
 * task's should have it alone. */
bool yoke_gives_way(const struct yoke_model *model, const struct yoke_demand *demand, int site)
{
    if (is_busy(model, demand) || yoke_is_critical(model, demand))
        return false;
    int rivals = 0;
    FOR_SITES(other, yoke_all_sites(model)) {
        const struct yoke_site *at = &model->sites[other];
        if (other == site || model->links[other][site].is_shared)
            rivals += at->landings * (at->is_critical ? 2 : 1);
    }
    const double copies = yoke_price_on(model, demand, site).copies;
    return rivals >= 2 && copies > 0 && slack_of(model, demand) > rivals * copies;
}
