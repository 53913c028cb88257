/* Where a task should run: pure functions over a small model of the machine. Times are in seconds
 * from now. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    YOKE_MAX_SITES = 32,
    YOKE_MAX_KINDS = 8,
    YOKE_MAX_NEEDS = 64,
};
enum { YOKE_NO_SITE = -1, YOKE_MAIN_SITE /* The host's memory, which takes what is evicted. */ };

/* A set of sites has a bit for each. */
#define ONLY(site) (1U << (site))
#define FOR_SITES(site, set)                                                   \
    for (int site##_left = (int)(set), site;                                   \
         site##_left && ((site) = __builtin_ctz((unsigned)site##_left), true); \
         site##_left &= ~(int)ONLY(site))

/* A memory, and the workers that compute on it. */
struct yoke_site {
    int kind;         /* Sites of one kind run a task equally fast. */
    int lanes;        /* The tasks that it runs at once at full speed: one, or the host's cores. */
    int tasks;        /* That it has been given, and not finished. */
    int landings;     /* Those of them whose data is on its way. */
    bool is_critical; /* One of them is on the critical path. */
    double free_in;   /* Until it could start one more. */
    double link_busy; /* Until its planned copies have landed. */
    double waiting;   /* The work that is meant for it, but could still go elsewhere. */
    double waiting_copies; /* What that work would add to its links. */
    int next_priority;     /* Of the most urgent of that work. */
    size_t free_bytes;     /* Beyond this, something must be evicted. */
    uint64_t last_turn;    /* When it was last given a task. */
};

struct yoke_link {
    double latency, seconds_a_byte;
    bool is_shared; /* The two sites reach others over one bus, so their copies slow each other. */
};

/* The tasks that no worker has been given yet, ready or not, each at its fastest. */
struct yoke_outlook {
    double work, longest_path;
};

struct yoke_model {
    uint32_t hosts, accelerators;
    uint32_t opened; /* The accelerators that have been used. */
    struct yoke_site sites[YOKE_MAX_SITES];
    struct yoke_link links[YOKE_MAX_SITES][YOKE_MAX_SITES]; /* From, to. */
    struct yoke_outlook outlook;
};

/* A task's use of one piece of data. */
struct yoke_need {
    size_t bytes;
    uint32_t holders;  /* Where it is up to date, or on its way. */
    uint32_t expected; /* Where other tasks will bring it. */
    bool reads, writes;
    int later_uses; /* By other tasks, which would share the cost of a copy. */
    /* A later task will use this with other data, which is being made on these sites. */
    uint32_t partner_sites;
};

struct yoke_demand {
    uint32_t eligible;
    double seconds[YOKE_MAX_KINDS];
    int priority;
    double path; /* The longest that begins with it. */
    int count;
    struct yoke_need needs[YOKE_MAX_NEEDS];
};

/* What a task takes on a site. */
struct yoke_price {
    double run;
    double copies;    /* Until its data is there. */
    double unplanned; /* The part of that which no other task has asked for. */
    double traffic;   /* Its share of the copies that this choice adds, now and later. */
};

static inline uint32_t yoke_all_sites(const struct yoke_model *model)
{
    return model->hosts | model->accelerators;
}

struct yoke_price yoke_price_on(const struct yoke_model *model, const struct yoke_demand *demand,
                                int site);

/* Until the site has done all that it has, and all that waits for it. */
double yoke_drain_of(const struct yoke_site *site);

/* Whether the whole run waits for this task. */
bool yoke_is_critical(const struct yoke_model *model, const struct yoke_demand *demand);

/* Whether the site's line is held up by copies over a bus that other accelerators share. */
bool yoke_waits_for_bus(const struct yoke_model *model, int site);

/* Whether one of several accelerators, or its bus, will soon idle unless given more of its line. */
bool yoke_runs_dry(const struct yoke_model *model, int site);

/* The site for which a task that has become ready should wait. */
int yoke_place(const struct yoke_model *model, const struct yoke_demand *demand);

/* Whether `thief` should take the last of the tasks that wait for `victim`. */
bool yoke_theft_pays(const struct yoke_model *model, const struct yoke_demand *demand, int thief,
                     int victim);

/* Whether the task's copies should wait until others have landed. */
bool yoke_gives_way(const struct yoke_model *model, const struct yoke_demand *demand, int site);
