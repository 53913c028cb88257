#include "policies/greedy/loads.h"

#include "policies/queue.h"
#include "support/util.h"

#include <math.h>
#include <string.h>

/* StarPU hands a device this many tasks at once, which nothing can overtake. */
enum { PIPELINE = 2 };

/* A task that is overdue is taken to need this share of its time so far. */
#define OVERDUE_SHARE 0.1

static double seconds_left(const struct yoke_given_task *task, double now)
{
    const double spent = task->started_at < 0 ? 0 : now - task->started_at;
    return task->seconds > spent ? task->seconds - spent : OVERDUE_SHARE * spent;
}

/* Adds a worker's tasks to those that the site runs one after another. */
static void add_worker(const struct yoke_loads *loads, int worker, double now, struct yoke_site *site)
{
    const struct yoke_worker_load *load = &loads->workers[worker];
    for (int i = 0; i < load->count; i++) {
        site->free_in = fmax(site->free_in, load->tasks[i].lands_at - now) + seconds_left(&load->tasks[i], now);
        site->running = i < PIPELINE ? site->free_in : site->running;
    }
    const int strangers = MAX(yoke_queue_load(worker) - load->count, 0);
    site->free_in += strangers * loads->usual_seconds;
    site->running += MIN(strangers, PIPELINE) * loads->usual_seconds;
    site->tasks += load->count + strangers;
}

void yoke_loads_refresh(const struct yoke_loads *loads, const struct yoke_survey_of_sites *survey,
                        double now, struct yoke_model *model)
{
    FOR_SITES(number, model->hosts | model->accelerators) {
        struct yoke_site *site = &model->sites[number];
        const bool is_host = model->hosts >> number & 1;
        double soonest = INFINITY;
        site->tasks = 0;
        for (int i = 0; i < survey->worker_counts[number]; i++) {
            if (is_host || i == 0)
                site->free_in = site->running = 0;
            add_worker(loads, survey->workers[number][i], now, site);
            soonest = fmin(soonest, site->free_in);
        }
        if (is_host)
            site->free_in = site->running = soonest;
        site->link_busy = fmax(loads->link_free_at[number] - now, 0);
        const starpu_ssize_t available = starpu_memory_get_available(number);
        site->free_bytes = is_host || available < 0 ? SIZE_MAX : (size_t)available;
    }
}

int yoke_loads_choose_worker(const struct yoke_survey_of_sites *survey, int site, struct starpu_task *task)
{
    int best = YOKE_ANY_WORKER;
    for (int i = 0; i < survey->worker_counts[site]; i++) {
        const int worker = survey->workers[site][i];
        if ((best == YOKE_ANY_WORKER || yoke_queue_load(worker) < yoke_queue_load(best)) && yoke_queue_can_run(worker, task))
            best = worker;
    }
    return best;
}

void yoke_loads_add(struct yoke_loads *loads, int worker, struct yoke_given_task task)
{
    struct yoke_worker_load *load = &loads->workers[worker];
    if (load->count < YOKE_MOST_GIVEN)
        load->tasks[load->count++] = task;
    loads->usual_seconds += (task.seconds - loads->usual_seconds) / 16;
}

struct yoke_given_task *yoke_loads_find(struct yoke_loads *loads, int worker, const struct starpu_task *task)
{
    for (int i = 0; i < loads->workers[worker].count; i++)
        if (loads->workers[worker].tasks[i].task == task)
            return &loads->workers[worker].tasks[i];
    return NULL;
}

void yoke_loads_remove(struct yoke_loads *loads, int worker, struct yoke_given_task *task)
{
    struct yoke_worker_load *load = &loads->workers[worker];
    memmove(task, task + 1, (size_t)(load->tasks + --load->count - task) * sizeof *task);
}

bool yoke_loads_yield_to(const struct yoke_loads *loads, const struct yoke_survey_of_sites *survey, int site, int priority)
{
    for (int i = 0; i < survey->worker_counts[site]; i++) {
        const struct yoke_worker_load *load = &loads->workers[survey->workers[site][i]];
        for (int j = PIPELINE; j < load->count; j++)
            if (load->tasks[j].priority >= priority)
                return false;
    }
    return true;
}
