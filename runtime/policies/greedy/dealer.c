#include "policies/greedy/dealer.h"

#include "policies/queue.h"
#include "support/util.h"

#include <limits.h>
#include <math.h>

/* Beside those that it runs, an accelerator has one task queued, and two whose data is on its way.
 */
enum { TASKS_AHEAD = 3 };

/* Added to a turn, it puts a task behind those that go first, whenever they come. */
#define BEHIND_THE_FIRST (UINT64_C(1) << 63)

struct candidate {
    struct starpu_task *task;
    struct yoke_task_class *class;
    struct yoke_demand demand;
};

void yoke_dealer_survey(struct yoke_dealer *dealer)
{
    yoke_sites_survey(&dealer->sites, &dealer->model);
    dealer->future.timings.kinds = dealer->sites.kinds;
    FOR_SITES(site, dealer->model.hosts)
        dealer->future.timings.core_kinds |= 1U << dealer->model.sites[site].kind;
}

void yoke_dealer_look(struct yoke_dealer *dealer)
{
    dealer->now = seconds_now();
    yoke_paths_sweep(&dealer->future.paths);
    dealer->model.outlook = dealer->future.paths.outlook;
    yoke_loads_refresh(&dealer->loads, &dealer->sites, dealer->now, &dealer->model);
}

static void consider(struct yoke_dealer *dealer, struct starpu_task *task,
                     struct candidate *candidate)
{
    candidate->task = task;
    candidate->class = yoke_future_demand(&dealer->future, &dealer->sites, &dealer->model, task,
                                          &candidate->demand);
}

/* The lines */

static void note_change(struct yoke_dealer *dealer, int site, double seconds, double copy_seconds)
{
    const struct yoke_heap *line = &dealer->lines[site];
    struct yoke_site *at = &dealer->model.sites[site];
    at->waiting = line->count ? at->waiting + seconds : 0;
    at->waiting_copies = line->count ? at->waiting_copies + copy_seconds : 0;
    at->next_priority = line->count ? line->tickets[0].priority : INT_MIN;
    dealer->awaited = line->count ? dealer->awaited | ONLY(site) : dealer->awaited & ~ONLY(site);
}

static bool join_line(struct yoke_dealer *dealer, int site, const struct candidate *candidate)
{
    const struct yoke_price price = yoke_price_on(&dealer->model, &candidate->demand, site);
    /* Behind the copies, it would be left to the end, with nothing to run beside. */
    const bool goes_first = price.copies < price.run && yoke_waits_for_bus(&dealer->model, site);
    const struct yoke_ticket ticket = {candidate->task, candidate->demand.priority,
                                       ++dealer->turns + (goes_first ? 0 : BEHIND_THE_FIRST),
                                       (float)fmax(price.run, price.unplanned),
                                       (float)price.unplanned};
    if (!yoke_heap_push(&dealer->lines[site], ticket))
        return false;
    note_change(dealer, site, ticket.seconds, ticket.copy_seconds);
    yoke_future_expect(candidate->task, site);
    return true;
}

/* The most urgent, or else one of the least: the heap's last leaf. */
static const struct yoke_ticket *end_of(const struct yoke_heap *line, bool is_first)
{
    return &line->tickets[is_first ? 0 : line->count - 1];
}

static void leave_line(struct yoke_dealer *dealer, int site, bool is_first)
{
    struct yoke_heap *line = &dealer->lines[site];
    const struct yoke_ticket ticket = *end_of(line, is_first);
    if (is_first)
        yoke_heap_pop(line);
    else
        line->count--;
    note_change(dealer, site, -ticket.seconds, -ticket.copy_seconds);
}

/* Giving tasks out */

static struct yoke_deal give(struct yoke_dealer *dealer, const struct candidate *candidate,
                             int site)
{
    struct yoke_site *at = &dealer->model.sites[site];
    const struct yoke_price price = yoke_price_on(&dealer->model, &candidate->demand, site);
    const int worker = yoke_sites_choose_worker(&dealer->sites, site, candidate->task);
    const double lands_at = price.copies > 0 ? dealer->now + at->link_busy + price.copies : 0;
    if (worker != YOKE_ANY_WORKER)
        yoke_loads_add(
            &dealer->loads, worker,
            (struct yoke_given_task){candidate->task, candidate->class,
                                     yoke_is_critical(&dealer->model, &candidate->demand),
                                     price.run, lands_at, 0});
    at->last_turn = ++dealer->turns;
    yoke_timings_note_choice(candidate->class, at->kind);
    yoke_future_remove(&dealer->future, candidate->task, site);
    return (struct yoke_deal){candidate->task, worker};
}

double yoke_dealer_least_copies(struct yoke_dealer *dealer, struct starpu_task *task)
{
    struct candidate candidate;
    consider(dealer, task, &candidate);
    double least = INFINITY;
    FOR_SITES(site, dealer->model.accelerators)
        least = fmin(least, yoke_price_on(&dealer->model, &candidate.demand, site).copies);
    return least;
}

bool yoke_dealer_place(struct yoke_dealer *dealer, struct starpu_task *task,
                       const struct yoke_rule *rule, struct yoke_deal *deal)
{
    struct candidate candidate;
    consider(dealer, task, &candidate);
    if (!(candidate.demand.eligible & dealer->model.accelerators)) {
        yoke_future_remove(&dealer->future, task, YOKE_MAIN_SITE);
        *deal = (struct yoke_deal){task, YOKE_ANY_WORKER};
        return true;
    }
    const int site = rule ? yoke_place_by_rule(rule, &dealer->model, &candidate.demand)
                          : yoke_place(&dealer->model, &candidate.demand);
    if (!rule && join_line(dealer, site, &candidate))
        return false;
    *deal = give(dealer, &candidate, site);
    return true;
}

static bool has_room(const struct yoke_dealer *dealer, int site)
{
    const int workers = dealer->sites.staffs[site].count, tasks = dealer->model.sites[site].tasks;
    if (dealer->model.hosts & ONLY(site))
        return tasks < workers;
    return tasks < workers + TASKS_AHEAD ||
           (tasks < YOKE_MOST_GIVEN && yoke_runs_dry(&dealer->model, site));
}

static double urgency_of(const struct yoke_site *site)
{
    return site->next_priority;
}

static double idleness_of(const struct yoke_site *site)
{
    return -site->free_in;
}

/* The first of `sites`, which must not be empty, with the highest score. */
static int foremost(const struct yoke_model *model, uint32_t sites,
                    double (*score)(const struct yoke_site *site))
{
    int best = __builtin_ctz(sites);
    FOR_SITES(site, sites)
        best = score(&model->sites[site]) > score(&model->sites[best]) ? site : best;
    return best;
}

/* A site takes the first of its own line. With none, it may take the last of the longest. */
static bool find_task_for(struct yoke_dealer *dealer, int site, struct candidate *candidate)
{
    const struct yoke_model *model = &dealer->model;
    const bool is_own = dealer->awaited & ONLY(site);
    const int line = is_own ? site : foremost(model, dealer->awaited, yoke_drain_of);
    consider(dealer, end_of(&dealer->lines[line], is_own)->task, candidate);
    if (!(is_own || yoke_theft_pays(model, &candidate->demand, site, line)) ||
        yoke_gives_way(model, &candidate->demand, site))
        return false;
    leave_line(dealer, line, is_own);
    return true;
}

bool yoke_dealer_next(struct yoke_dealer *dealer, uint32_t *hopeful, struct yoke_deal *deal)
{
    struct candidate candidate;
    FOR_SITES(site, *hopeful)
        *hopeful &= has_room(dealer, site) ? ~0U : ~ONLY(site);
    while (*hopeful && dealer->awaited) {
        const uint32_t owners = *hopeful & dealer->awaited;
        const int site = owners ? foremost(&dealer->model, owners, urgency_of)
                                : foremost(&dealer->model, *hopeful, idleness_of);
        if (find_task_for(dealer, site, &candidate)) {
            *deal = give(dealer, &candidate, site);
            return true;
        }
        *hopeful &= ~ONLY(site);
    }
    return false;
}

/* What workers report */

bool yoke_dealer_see_start(struct yoke_dealer *dealer, struct starpu_task *task)
{
    struct yoke_given_task *given = yoke_loads_find(&dealer->loads, starpu_worker_get_id(), task);
    if (given)
        given->started_at = seconds_now();
    return given && given->lands_at;
}

bool yoke_dealer_see_end(struct yoke_dealer *dealer, struct starpu_task *task)
{
    const int worker = starpu_worker_get_id();
    struct yoke_given_task *given =
        worker < 0 ? nullptr : yoke_loads_find(&dealer->loads, worker, task);
    if (!given)
        return false;
    const int kind = dealer->model.sites[starpu_worker_get_memory_node((unsigned)worker)].kind;
    if (given->started_at)
        yoke_timings_note_time(&dealer->future.timings, given->class, kind,
                               seconds_now() - given->started_at);
    yoke_loads_remove(&dealer->loads, worker, given);
    return true;
}
