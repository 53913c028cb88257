#include "policies/greedy/greedy.h"

#include "policies/greedy/dealer.h"
#include "policies/greedy/errands.h"
#include "policies/queue.h"
#include "policies/registry.h"
#include "support/error.h"
#include "support/util.h"

#include <stdio.h>
#include <string.h>

/* A long copy is worth putting off for a share of its time, to see the tasks that follow. */
#define PATIENCE_SHARE 0.05
#define LEAST_PATIENCE 20e-6
#define MOST_PATIENCE 300e-6
enum { MOST_PUT_OFF = 64 };

/* Idle workers look this often for a task that waits behind an overdue one. */
#define SECONDS_BETWEEN_LOOKS 100e-6

static const struct yoke_rule *rule; /* NULL for Yoke's own. */
static struct yoke_lock lock;

static struct {
    atomic_bool is_surveyed, has_placed, has_news, is_dealing;
    _Atomic double looked_at;
    _Atomic double patient_until; /* 0 if no task is put off. */
    int put_off_count, placed_count;
    struct starpu_task *put_off[MOST_PUT_OFF];
    struct yoke_dealer dealer;
} greedy;

/* Other tasks pass straight to the queue core. So do StarPU's internal ones, whose end it does not
 * report. */
static bool has_choice(const struct starpu_task *task)
{
    struct yoke_dealer *dealer = &greedy.dealer;
    if (!task->cl || task->execute_on_a_specific_worker || task->no_submitorder)
        return false;
    if (!greedy.is_surveyed) {
        yoke_lock(&lock);
        if (!greedy.is_surveyed)
            yoke_dealer_survey(dealer);
        greedy.is_surveyed = true;
        yoke_unlock(&lock);
    }
    const uint32_t sites =
        yoke_sites_of_type(&dealer->sites, &dealer->model, (uint32_t)task->where);
    return sites & dealer->model.accelerators && sites & (sites - 1);
}

/* Places the tasks that were put off, if their time has come. Returns true if it deals one at once.
 */
static bool catch_up(struct yoke_deal *deal)
{
    if (!greedy.patient_until || greedy.dealer.now < greedy.patient_until)
        return false;
    while (greedy.placed_count < greedy.put_off_count) {
        yoke_dealer_look(&greedy.dealer);
        if (yoke_dealer_place(&greedy.dealer, greedy.put_off[greedy.placed_count++], nullptr, deal))
            return true;
    }
    greedy.put_off_count = greedy.placed_count = 0;
    greedy.patient_until = 0;
    return false;
}

static bool has_work(void)
{
    return greedy.dealer.awaited || greedy.patient_until;
}

/* One thread deals at a time, so that each choice sees the copies that the last one began. */
static void deal(void)
{
    greedy.has_news = true;
    while (greedy.has_news && !atomic_exchange(&greedy.is_dealing, true)) {
        greedy.has_news = false;
        uint32_t hopeful = yoke_all_sites(&greedy.dealer.model);
        for (bool dealt = true; dealt && has_work();) {
            struct yoke_deal deal;
            yoke_lock(&lock);
            yoke_dealer_look(&greedy.dealer);
            greedy.looked_at = greedy.dealer.now;
            dealt = catch_up(&deal) || yoke_dealer_next(&greedy.dealer, &hopeful, &deal);
            yoke_unlock(&lock);
            if (dealt)
                yoke_queue_push(deal.task, deal.worker);
        }
        greedy.is_dealing = false;
    }
}

static void lose_patience(void)
{
    if (greedy.patient_until)
        greedy.patient_until = greedy.dealer.now;
}

/* Only a task that is ready as it is submitted has tasks that may be about to follow. */
static bool put_off(struct starpu_task *task)
{
    struct yoke_dealer *dealer = &greedy.dealer;
    if (rule || starpu_worker_get_id() >= 0 || greedy.put_off_count == MOST_PUT_OFF)
        return false;
    if (!greedy.put_off_count) {
        const double patience = PATIENCE_SHARE * yoke_dealer_least_copies(dealer, task);
        if (patience < LEAST_PATIENCE)
            return false;
        greedy.patient_until = dealer->now + MIN(patience, MOST_PATIENCE);
        yoke_queue_rouse(
            dealer->sites.staffs[__builtin_ctz(dealer->model.accelerators)].workers[0]);
    }
    greedy.put_off[greedy.put_off_count++] = task;
    if (greedy.put_off_count == MOST_PUT_OFF)
        lose_patience();
    return true;
}

int yoke_greedy_push(struct starpu_task *task)
{
    if (!has_choice(task))
        return yoke_push_to_data(task);
    struct yoke_deal at_once;
    greedy.has_placed = true;
    yoke_lock(&lock);
    yoke_dealer_look(&greedy.dealer);
    const bool is_dealt = !put_off(task) && yoke_dealer_place(&greedy.dealer, task, rule, &at_once);
    yoke_unlock(&lock);
    if (is_dealt)
        return yoke_queue_push(task, at_once.worker);
    deal();
    return 0;
}

/* A simulated worker that finds nothing would not come again. Returns true if it has waited. */
static bool wait_out_patience(double now)
{
    const double patience = greedy.patient_until - now;
    if (patience <= 0 || yoke_queue_load(starpu_worker_get_id()))
        return false;
    starpu_sleep((float)(patience + 1e-6));
    return true;
}

struct starpu_task *yoke_greedy_pop(unsigned context)
{
    if (has_work()) {
        starpu_worker_relax_on();
        const double now = seconds_now();
        if ((YOKE_SIMULATED && wait_out_patience(now)) || greedy.has_news ||
            now > greedy.looked_at + SECONDS_BETWEEN_LOOKS)
            deal();
        starpu_worker_relax_off();
    }
    return yoke_queue_pop(context);
}

void yoke_greedy_see_task(struct starpu_task *task)
{
    if (!task->cl) /* As for an acquire. */
        yoke_greedy_see_wait(task->sched_ctx);
    if (!has_choice(task))
        return;
    yoke_lock(&lock);
    yoke_future_add(&greedy.dealer.future, task);
    yoke_unlock(&lock);
}

void yoke_greedy_see_wait(unsigned context)
{
    (void)context;
    if (!greedy.patient_until)
        return;
    yoke_lock(&lock);
    lose_patience();
    yoke_unlock(&lock);
    deal();
}

void yoke_greedy_see_start(struct starpu_task *task, unsigned context)
{
    yoke_queue_see_start(task, context);
    if (!greedy.has_placed)
        return;
    yoke_lock(&lock);
    const bool has_landed = yoke_dealer_see_start(&greedy.dealer, task);
    yoke_unlock(&lock);
    if (has_landed)
        greedy.has_news = true;
}

/* In a loop, a small result goes at once to those that read the last one, while their next task
 * may still wait for other inputs. */
static void send_ahead(struct starpu_task *task)
{
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
        if (!(STARPU_TASK_GET_MODE(task, i) & STARPU_W))
            continue;
        yoke_lock(&lock);
        const uint32_t readers = yoke_future_readers(STARPU_TASK_GET_HANDLE(task, i));
        yoke_unlock(&lock);
        yoke_errands_send(task, i, readers & greedy.dealer.model.accelerators);
    }
}

void yoke_greedy_see_end(struct starpu_task *task, unsigned context)
{
    yoke_queue_see_end(task, context);
    if (!greedy.has_placed)
        return;
    yoke_lock(&lock);
    const bool was_dealt = yoke_dealer_see_end(&greedy.dealer, task);
    yoke_unlock(&lock);
    if (was_dealt && !rule)
        send_ahead(task);
    greedy.has_news = true;
}

yoke_status yoke_greedy_choose_rule(void)
{
    const char *name = getenv_or("YOKE_GREEDY", nullptr);
    char names[256] = "";
    rule = nullptr;
    for (const struct yoke_rule *known = yoke_rules; name && known->name; known++) {
        rule = strcmp(known->name, name) == 0 ? known : rule;
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%s%s", *names ? ", " : "",
                 known->name);
    }
    return name && !rule
               ? yoke_fail(YOKE_INVALID, "YOKE_GREEDY is '%s'; the rules are: %s", name, names)
               : YOKE_OK;
}

void yoke_greedy_start(unsigned context)
{
    /* The nodes come last, are most of it, and need no clearing. */
    memset(&greedy, 0, offsetof(typeof(greedy), dealer.future.paths.nodes));
    yoke_errands_start();
    yoke_queue_start(context);
}

void yoke_greedy_stop(unsigned context)
{
    for (int site = 0; site < YOKE_MAX_SITES; site++)
        free(greedy.dealer.lines[site].tickets);
    yoke_queue_stop(context);
}
