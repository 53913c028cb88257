/* Where a task should run: pure functions over a small model of the machine. Times are in seconds
 * from now. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { YOKE_MAX_SITES = 32, YOKE_MAX_KINDS = 8, YOKE_MAX_NEEDS = 64, YOKE_NO_SITE = -1 };

#define FOR_SITES(site, set)                                                               \
    for (uint32_t site##_left = (set), site; site##_left && (site = __builtin_ctz(site##_left), 1); \
         site##_left &= site##_left - 1)

/* A memory, and the workers that compute on it. */
struct yoke_site {
    int kind;          /* Sites of one kind run a task equally fast. */
    int lanes;         /* The tasks that it runs at once at full speed: one, or the host's cores. */
    int tasks;         /* That it has been given, and not finished. */
    double free_in;    /* Until it could start one more. */
    double running;    /* Until it could start one that jumps its queue. */
    double link_busy;  /* Until its planned copies have landed. */
    double waiting;    /* The work that is meant for it, but could still go elsewhere. */
    size_t free_bytes; /* Beyond this, something must be evicted. */
    uint64_t last_turn; /* When it was last given a task. */
};

struct yoke_link {
    double latency, seconds_a_byte;
    int sharers; /* The devices whose copies may slow this one's. */
};

struct yoke_model {
    uint32_t hosts, accelerators;
    struct yoke_site sites[YOKE_MAX_SITES];
    struct yoke_link links[YOKE_MAX_SITES][YOKE_MAX_SITES]; /* From, to. */
    double unplaced; /* The work that waits for any accelerator. */
    uint64_t turns;
};

/* A task's use of one piece of data. */
struct yoke_need {
    size_t bytes;
    uint32_t holders; /* Where it is up to date, once planned copies land. */
    bool reads, writes;
    int uses; /* The tasks that use it, which share the cost of a copy. */
    /* A later task will use this with other data, which is or will be on `partner_site`. */
    int partner_site;
    size_t partner_bytes;
};

struct yoke_demand {
    uint32_t eligible;
    double seconds[YOKE_MAX_KINDS];
    /* The share of the waiting work that is more urgent, and so gives this task slack. */
    double slack;
    double leeway, spare;
    bool suits_cores; /* An accelerator gains less on it than on other tasks. */
    int count;
    struct yoke_need needs[YOKE_MAX_NEEDS];
};

/* What a task costs on a site. */
struct yoke_price {
    double copies;    /* Until its data is there. */
    double amortised; /* Its own share of that, and the copies that it makes later tasks need. */
    double run;
};

struct yoke_price yoke_price_on(const struct yoke_model *model, const struct yoke_demand *demand, int site);

/* The site where a task that has become ready should wait, or YOKE_NO_SITE if any accelerator is
 * as good as another. */
int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand);

/* The accelerator that the task's data ties it to, or YOKE_NO_SITE. */
int yoke_home_of(const struct yoke_model *model, const struct yoke_demand *demand);

/* Of `sites`, the one that most needs more work. */
int yoke_hungriest(const struct yoke_model *model, uint32_t sites);

/* Whether `thief` should take a task that waits for `victim`, which may be YOKE_NO_SITE. If it
 * `is_next` there, the thief must finish it sooner, and otherwise before the victim runs dry. */
bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief,
                     int victim, bool is_next);
