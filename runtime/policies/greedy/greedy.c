#include "policies/greedy/greedy.h"

#include "policies/greedy/loads.h"
#include "policies/greedy/rules.h"
#include "policies/heap.h"
#include "policies/queue.h"
#include "policies/workers.h"
#include "support/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#define KNOB(name, value) ({ static double v = -1; if (v < 0) v = getenv(#name) ? atof(getenv(#name)) : value; v; })

/* An accelerator has a task that runs, one queued behind it, and one whose data is on its way. */
#define WINDOW KNOB(WINDOW, 3)

/* A long copy is worth putting off for a share of its time, to see the tasks that follow. */
#define PATIENCE_SHARE 0.01
#define LEAST_PATIENCE 10e-6
#define MOST_PATIENCE 300e-6

/* Idle workers look this often for a task that waits behind an overdue one. */
#define SECONDS_BETWEEN_LOOKS 100e-6

enum { POOL = YOKE_MAX_SITES };

static const struct yoke_rule *rule; /* NULL for Yoke's own. */
static struct yoke_lock lock;

static struct state {
    struct yoke_model model;
    struct yoke_survey_of_sites survey;
    struct yoke_loads loads;
    struct yoke_heap queues[POOL + 1];
    atomic_size_t waiting;
    int64_t priorities; /* The sum of those that wait. */
    uint64_t arrivals;
    double now, usual_gain; /* Of an accelerator over a core. */
    _Atomic double looked_at, pool_opens_at;
    atomic_bool has_news, is_dealing;
    atomic_bool is_placing; /* Some task has had a choice of sites. */
    atomic_bool is_surveyed;
} * greedy;

static double clock_now(void)
{
    return 1e-6 * starpu_timing_now();
}

static void enter(void)
{
    yoke_lock(&lock);
    greedy->now = clock_now();
    yoke_paths_sweep(&greedy->survey.paths);
    yoke_loads_refresh(&greedy->loads, &greedy->survey, greedy->now, &greedy->model);
}

static void leave(void)
{
    yoke_unlock(&lock);
}

/* The queues */

static double *work_in(int queue)
{
    return queue == POOL ? &greedy->model.unplaced : &greedy->model.sites[queue].waiting;
}

static bool enqueue(int queue, struct yoke_ticket ticket, const struct yoke_demand *demand)
{
    const int site = queue == POOL ? __builtin_ctz(greedy->model.accelerators) : queue;
    const struct yoke_price price = yoke_price_on(&greedy->model, demand, site);
    ticket.seconds = (float)fmax(price.run, price.amortised);
    if (!yoke_heap_push(&greedy->queues[queue], ticket))
        return false;
    *work_in(queue) += ticket.seconds;
    greedy->priorities += ticket.priority;
    greedy->waiting++;
    return true;
}

/* The most urgent, or else one of the least. */
static struct yoke_ticket *end_of(int queue, bool is_next)
{
    struct yoke_heap *heap = &greedy->queues[queue];
    return heap->count ? &heap->tickets[is_next ? 0 : heap->count - 1] : NULL;
}

static struct yoke_ticket dequeue(int queue, bool is_next)
{
    struct yoke_heap *heap = &greedy->queues[queue];
    const struct yoke_ticket ticket = *end_of(queue, is_next);
    if (is_next)
        yoke_heap_pop(heap);
    else
        heap->count--;
    *work_in(queue) = heap->count ? *work_in(queue) - ticket.seconds : 0;
    greedy->priorities -= ticket.priority;
    greedy->waiting--;
    return ticket;
}

/* Priorities are taken to be spread evenly about their mean. */
static double share_ahead_of(int priority)
{
    if (!greedy->waiting)
        return 0;
    double top = end_of(POOL, true) ? end_of(POOL, true)->priority : INT32_MIN;
    FOR_SITES(site, greedy->model.hosts | greedy->model.accelerators)
        top = end_of((int)site, true) ? fmax(top, end_of((int)site, true)->priority) : top;
    const double spread = 2 * (top - (double)greedy->priorities / (double)greedy->waiting);
    return priority > top ? 0 : spread > 0 ? fmin((top - priority) / spread, 1) : 1;
}

/* Giving tasks out */

struct choice {
    struct starpu_task *task;
    uint64_t class;
    int rank;
    struct yoke_demand demand;
};

static void consider(struct starpu_task *task, struct choice *choice)
{
    choice->task = task;
    choice->class = yoke_survey_task(&greedy->survey, &greedy->model, task, &choice->demand);
    struct yoke_paths *paths = &greedy->survey.paths;
    const struct yoke_path_node *node = yoke_paths_find(paths, (uintptr_t)task->sched_data);
    const double path = node ? node->path : 0;
    choice->demand.leeway = fmax(paths->totals.longest - path, 0);
    choice->demand.spare = fmax(paths->totals.work / __builtin_popcount(greedy->model.accelerators) - paths->totals.longest, 0);
    const int order = KNOB(ORDER, 2);
    choice->rank = !node || order == 0 ? task->priority : order == 1 ? (int)(1e6 * path) : order == 2 ? node->priority : node->priority * 1000000 + (int)(1e6 * path / 8);
}

/* Returns the worker, for the caller to push the task to once it has left. */
static int give(const struct choice *choice, int number)
{
    struct yoke_site *site = &greedy->model.sites[number];
    const struct yoke_price price = yoke_price_on(&greedy->model, &choice->demand, number);
    const int worker = yoke_loads_choose_worker(&greedy->survey, number, choice->task);
    double lands_at = 0;
    if (price.copies > 0)
        lands_at = greedy->loads.link_free_at[number] = greedy->now + site->link_busy + price.copies;
    if (KNOB(SETP, 1)) choice->task->priority = choice->rank;
    FOR_SITES(other, greedy->model.accelerators & ~(1U << number))
        greedy->loads.link_free_at[other] = fmax(greedy->loads.link_free_at[other], greedy->now) + KNOB(BUS, 0) * price.copies;
    site->last_turn = ++greedy->model.turns;
    yoke_survey_note_site(&greedy->survey, choice->task, number);
    yoke_task_class_note_choice(yoke_task_class_of(&greedy->survey.timings, choice->class), site->kind);
    if (worker != YOKE_ANY_WORKER)
        yoke_loads_add(&greedy->loads, worker, (struct yoke_given_task){choice->task, choice->class, choice->rank, price.run, lands_at, -1});
    if (KNOB(TRACE, 0)) fprintf(stderr, "G %.2f %s p%d site %d run %.2f copy %.2f free %.2f wait %zu\n", 1e3 * greedy->now, starpu_task_get_name(choice->task), choice->task->priority, number, 1e3 * price.run, 1e3 * price.copies, 1e3 * site->free_in, (size_t)greedy->waiting);
    return worker;
}

static bool has_room(int number)
{
    const struct yoke_site *site = &greedy->model.sites[number];
    if (greedy->model.hosts >> number & 1)
        return site->tasks < site->lanes;
    if (site->tasks < MAX(WINDOW, greedy->survey.worker_counts[number]))
        return true;
    const struct yoke_ticket *next = end_of(number, true);
    return site->tasks < YOKE_MOST_GIVEN && next && yoke_loads_yield_to(&greedy->loads, &greedy->survey, number, next->priority);
}

/* A task in the pool may have gained a home since it came. It then moves there. */
static bool take_from_pool(int site, struct choice *choice)
{
    for (const struct yoke_ticket *next; greedy->now >= greedy->pool_opens_at && (next = end_of(POOL, true));) {
        if (end_of(site, true) && end_of(site, true)->priority >= next->priority)
            return false;
        consider(next->task, choice);
        const int home = yoke_home_of(&greedy->model, &choice->demand);
        const struct yoke_ticket ticket = dequeue(POOL, true);
        if (home == YOKE_NO_SITE || home == site || !enqueue(home, ticket, &choice->demand))
            return true;
        greedy->has_news = true;
    }
    return false;
}

static bool steal_from(int victim, bool is_next, int thief, struct choice *choice)
{
    if (victim == YOKE_NO_SITE || !end_of(victim, is_next))
        return false;
    consider(end_of(victim, is_next)->task, choice);
    if (!yoke_theft_pays(&greedy->model, &choice->demand, thief, victim == POOL ? YOKE_NO_SITE : victim, is_next))
        return false;
    dequeue(victim, is_next);
    return true;
}

/* Of the other sites, the one whose next task is the most urgent, or that has the most waiting. */
static int victim_of(int thief, bool for_next)
{
    int victim = YOKE_NO_SITE;
    double most = -INFINITY;
    FOR_SITES(site, (greedy->model.hosts | greedy->model.accelerators) & ~(1U << thief)) {
        const struct yoke_ticket *next = end_of((int)site, true);
        const struct yoke_site *at = &greedy->model.sites[site];
        const double score = !next ? -INFINITY : for_next ? next->priority : at->free_in + at->waiting / at->lanes;
        victim = score > most ? (int)site : victim;
        most = fmax(score, most);
    }
    return victim;
}

static bool find_task_for(int site, struct choice *choice)
{
    const bool is_host = greedy->model.hosts >> site & 1;
    if (!is_host && take_from_pool(site, choice))
        return true;
    const struct yoke_ticket *own = end_of(site, true);
    const int urgent = is_host ? YOKE_NO_SITE : victim_of(site, true);
    if (urgent != YOKE_NO_SITE && (!own || end_of(urgent, true)->priority > own->priority + KNOB(GAP, 0)) && steal_from(urgent, true, site, choice))
        return true;
    if (own) {
        consider(dequeue(site, true).task, choice);
        return true;
    }
    return steal_from(victim_of(site, false), false, site, choice) ||
           (is_host && greedy->now >= greedy->pool_opens_at && steal_from(POOL, false, site, choice));
}

/* Returns the task's worker in `worker`. Sites that found nothing leave `hopeful`. */
static struct starpu_task *deal_one(uint32_t *hopeful, int *worker)
{
    struct choice choice;
    for (uint32_t sites; greedy->waiting && *hopeful;) {
        sites = *hopeful & greedy->model.accelerators ? *hopeful & greedy->model.accelerators : *hopeful;
        const int site = yoke_hungriest(&greedy->model, sites);
        if (has_room(site) && find_task_for(site, &choice)) {
            *worker = give(&choice, site);
            return choice.task;
        }
        *hopeful &= ~(1U << site);
    }
    return NULL;
}

/* One thread deals at a time, so that each choice sees the copies that the last one began. */
static void deal(void)
{
    greedy->has_news = true;
    while (greedy->has_news && !atomic_exchange(&greedy->is_dealing, true)) {
        greedy->has_news = false;
        uint32_t hopeful = greedy->model.hosts | greedy->model.accelerators;
        for (struct starpu_task *task = NULL; hopeful && greedy->waiting;) {
            int worker;
            enter();
            greedy->looked_at = greedy->now;
            task = deal_one(&hopeful, &worker);
            leave();
            if (task)
                yoke_queue_push(task, worker);
        }
        greedy->is_dealing = false;
    }
}

/* The policy's hooks */

static void weigh_against_others(struct choice *choice)
{
    struct yoke_demand *demand = &choice->demand;
    const uint32_t hosts = demand->eligible & greedy->model.hosts, accelerators = demand->eligible & ~hosts;
    demand->slack = share_ahead_of(choice->rank);
    demand->suits_cores = false;
    if (!hosts)
        return;
    const double gain = demand->seconds[greedy->model.sites[__builtin_ctz(hosts)].kind] /
                        demand->seconds[greedy->model.sites[__builtin_ctz(accelerators)].kind];
    demand->suits_cores = gain < KNOB(SUITS, 0.7) * greedy->usual_gain;
    greedy->usual_gain += (gain - greedy->usual_gain) / KNOB(EMA, 256);
}

static void be_patient(const struct yoke_demand *demand)
{
    const int site = yoke_hungriest(&greedy->model, greedy->model.accelerators);
    const double patience = PATIENCE_SHARE * yoke_price_on(&greedy->model, demand, site).copies;
    if (starpu_worker_get_id() >= 0 || end_of(POOL, true) || patience < LEAST_PATIENCE)
        return;
    greedy->pool_opens_at = greedy->now + fmin(patience, MOST_PATIENCE);
    yoke_queue_rouse(greedy->survey.workers[site][0]);
}

static void survey_once(void)
{
    if (greedy->is_surveyed)
        return;
    yoke_lock(&lock);
    if (!greedy->is_surveyed)
        yoke_survey_sites(&greedy->survey, &greedy->model);
    greedy->is_surveyed = true;
    leave();
}

static bool has_choice(uint32_t sites)
{
    return sites & greedy->model.accelerators && sites & (sites - 1);
}

int yoke_greedy_push(struct starpu_task *task)
{
    survey_once();
    const uint32_t sites = yoke_survey_eligible(&greedy->survey, &greedy->model, task);
    if (!has_choice(sites))
        return yoke_queue_push(task, sites & greedy->model.accelerators ? yoke_loads_choose_worker(&greedy->survey, __builtin_ctz(sites), task) : YOKE_ANY_WORKER);
    greedy->is_placing = true;
    struct choice choice;
    enter();
    consider(task, &choice);
    if (rule) {
        const int worker = give(&choice, yoke_place_by_rule(rule, &greedy->model, &choice.demand));
        leave();
        return yoke_queue_push(task, worker);
    }
    weigh_against_others(&choice);
    const int site = yoke_place(&greedy->model, &choice.demand);
    if (site == YOKE_NO_SITE)
        be_patient(&choice.demand);
    const bool is_queued = enqueue(site == YOKE_NO_SITE ? POOL : site, (struct yoke_ticket){task, choice.rank, .arrival = greedy->arrivals++}, &choice.demand);
    leave();
    deal();
    return is_queued ? 0 : -1; /* StarPU then pushes it again. */
}

struct starpu_task *yoke_greedy_pop(unsigned context)
{
    if (greedy->waiting) {
        starpu_worker_relax_on();
        const double now = clock_now(), opens_in = greedy->pool_opens_at - now;
        const bool waits = opens_in > 0 && !yoke_queue_load(starpu_worker_get_id()) && starpu_worker_get_type(starpu_worker_get_id()) != STARPU_CPU_WORKER;
        if (waits)
            starpu_sleep((float)(opens_in + 1e-6));
        if (waits || greedy->has_news || now > greedy->looked_at + SECONDS_BETWEEN_LOOKS)
            deal();
        starpu_worker_relax_off();
    }
    return yoke_queue_pop(context);
}

void yoke_greedy_see_task(struct starpu_task *task)
{
    survey_once();
    if (!task->cl || task->execute_on_a_specific_worker || !has_choice(greedy->model.hosts | greedy->model.accelerators))
        return;
    yoke_lock(&lock);
    yoke_survey_note_submission(&greedy->survey, task);
    leave();
}

void yoke_greedy_see_wait(unsigned context)
{
    (void)context;
    greedy->pool_opens_at = 0;
    if (greedy->waiting)
        deal();
}

void yoke_greedy_see_start(struct starpu_task *task, unsigned context)
{
    yoke_queue_see_start(task, context);
    if (!greedy->is_placing)
        return;
    yoke_lock(&lock);
    struct yoke_given_task *given = yoke_loads_find(&greedy->loads, starpu_worker_get_id(), task);
    if (given)
        given->started_at = clock_now();
    leave();
}

void yoke_greedy_see_end(struct starpu_task *task, unsigned context)
{
    const int worker = starpu_worker_get_id();
    yoke_queue_see_end(task, context);
    if (!greedy->is_placing || worker < 0)
        return;
    yoke_lock(&lock);
    struct yoke_given_task *given = yoke_loads_find(&greedy->loads, worker, task);
    if (given && given->started_at >= 0)
        yoke_task_class_note_time(yoke_task_class_of(&greedy->survey.timings, given->class),
                                  greedy->model.sites[starpu_worker_get_memory_node((unsigned)worker)].kind,
                                  clock_now() - given->started_at);
    if (given && KNOB(TRACE, 0)) fprintf(stderr, "E %.2f %s p%d site %d from %.2f tag %lx\n", 1e3 * clock_now(), starpu_task_get_name(task), task->priority, starpu_worker_get_memory_node(worker), 1e3 * given->started_at, (long)task->tag_id);
    if (given)
        yoke_loads_remove(&greedy->loads, worker, given);
    leave();
    greedy->has_news = true;
}

yoke_status yoke_greedy_choose_rule(void)
{
    const char *name = getenv_or("YOKE_GREEDY", NULL);
    char names[256] = "";
    for (rule = name ? yoke_rules : NULL; rule && strcmp(rule->name, name) != 0;) {
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%s%s", *names ? ", " : "", rule->name);
        rule = rule[1].name ? rule + 1 : NULL;
    }
    return name && !rule ? yoke_fail(YOKE_INVALID, "YOKE_GREEDY is '%s'; the rules are: %s", name, names) : YOKE_OK;
}

void yoke_greedy_start(unsigned context)
{
    static struct state storage;
    memset(greedy = &storage, 0, sizeof storage);
    yoke_queue_start(context);
}

void yoke_greedy_stop(unsigned context)
{
    for (int queue = 0; queue <= POOL; queue++)
        free(greedy->queues[queue].tickets);
    yoke_queue_stop(context);
}
