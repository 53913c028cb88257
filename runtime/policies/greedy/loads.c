#include "policies/greedy/loads.h"

#include "policies/queue.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* A task that is overdue is taken to need this share of its time so far. */
#define OVERDUE_SHARE 0.5

static double seconds_left(const struct yoke_given_task *task, int kind, double now)
{
    const double seconds = yoke_timings_revise(task->class, kind, task->seconds);
    const double spent = task->started_at ? now - task->started_at : 0;
    return seconds > spent ? seconds - spent : OVERDUE_SHARE * (spent - seconds);
}

/* Counts a worker's tasks in its site. Returns when they end, if they run from `time` on. */
static double add_worker(const struct yoke_loads *loads, int worker, double now, double time,
                         struct yoke_site *site)
{
    const struct yoke_worker_load *load = &loads->workers[worker];
    for (int i = 0; i < load->count; i++) {
        const struct yoke_given_task *task = &load->tasks[i];
        const double lands_in = task->started_at ? 0 : task->lands_at - now;
        /* One that is first in line and has not started is waiting for its data. */
        site->landings += task->lands_at && !task->started_at && (lands_in > 0 || i == 0);
        site->is_critical |= task->is_critical;
        site->link_busy = MAX(site->link_busy, lands_in);
        time = MAX(time, lands_in) + seconds_left(task, site->kind, now);
    }
    const int strangers = MAX(yoke_queue_load(worker) - load->count, 0);
    site->tasks += load->count + strangers;
    return time + strangers * loads->usual_seconds;
}

void yoke_loads_refresh(const struct yoke_loads *loads, const struct yoke_sites *sites, double now,
                        struct yoke_model *model)
{
    FOR_SITES(number, yoke_all_sites(model)) {
        const struct yoke_staff *staff = &sites->staffs[number];
        struct yoke_site *site = &model->sites[number];
        const bool is_host = model->hosts & ONLY(number);
        site->tasks = site->landings = 0;
        site->is_critical = false;
        site->link_busy = 0;
        site->free_in = is_host ? INFINITY : 0;
        /* Cores work side by side, and a device's streams share it. */
        for (int i = 0; i < staff->count; i++) {
            const double end =
                add_worker(loads, staff->workers[i], now, is_host ? 0 : site->free_in, site);
            site->free_in = is_host ? MIN(site->free_in, end) : end;
        }
        const starpu_ssize_t available = starpu_memory_get_available((unsigned)number);
        site->free_bytes = is_host || available < 0 ? SIZE_MAX : (size_t)available;
        if (!is_host &&
            (site->tasks || site->waiting > 0 || starpu_memory_get_used((unsigned)number)))
            model->opened |= ONLY(number);
    }
}

void yoke_loads_add(struct yoke_loads *loads, int worker, struct yoke_given_task task)
{
    struct yoke_worker_load *load = &loads->workers[worker];
    if (load->count < YOKE_MOST_GIVEN)
        load->tasks[load->count++] = task;
    loads->usual_seconds += (task.seconds - loads->usual_seconds) / 16;
}

struct yoke_given_task *yoke_loads_find(struct yoke_loads *loads, int worker,
                                        const struct starpu_task *task)
{
    for (int i = 0; i < loads->workers[worker].count; i++)
        if (loads->workers[worker].tasks[i].task == task)
            return &loads->workers[worker].tasks[i];
    return nullptr;
}

void yoke_loads_remove(struct yoke_loads *loads, int worker, struct yoke_given_task *task)
{
    struct yoke_worker_load *load = &loads->workers[worker];
    memmove(task, task + 1, (size_t)(load->tasks + --load->count - task) * sizeof *task);
}
