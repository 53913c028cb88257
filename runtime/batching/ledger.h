/* The rules that make grouping safe. docs/batching.md explains them. This module knows handles
 * only as addresses, calls nothing in StarPU, and leaves locking to its caller.
 *
 * A group is submitted at once, with holds on the handles that its loop has been using. Later
 * launches join it until it closes. Neither step may change what any other task waits for, in a
 * way that could block it for good. */
#pragma once

#include "yoke/language/types.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

enum { YOKE_READ = 1, YOKE_WRITE = 2 };
enum { YOKE_MAX_GATES = 8, YOKE_LEDGER_BUCKETS = 4096 };

struct yoke_access {
    void *handle;
    unsigned mode;
    size_t bytes;
};

/* Where and how urgently a launch is to run. Launches share a group only if these agree. */
struct yoke_placement {
    int priority, worker;
    uint32_t where;
};

/* One launch. A handle that it writes appears once. */
struct yoke_request {
    const void *kernel;
    uintptr_t thread;
    struct yoke_placement placement;
    bool has_choice; /* Of several devices. */
    int count;
    struct yoke_access accesses[YOKE_MAX_BUFFERS];
};

struct yoke_hold {
    struct yoke_access declared; /* What StarPU was told. */
    unsigned used;               /* What the launches so far have done. */
    bool current;                /* No later write, and nothing foreign, has come since. */
    struct yoke_entry *entry;
    LIST_ENTRY(yoke_hold) link;
};

/* Something that Yoke cannot see, and that may block a group for good: a held acquire, a tag, a
 * message. It is named after the first group to wait for it, and clears when that one is ready. */
struct yoke_gate {
    const struct yoke_entry *entry;
    uint64_t serial;
};

struct yoke_gates {
    int count;
    struct yoke_gate gates[YOKE_MAX_GATES];
};

/* A group. Gates point at it, so its memory may be reused, but not freed while the ledger lives. */
struct yoke_entry {
    uint64_t serial;
    uintptr_t thread;
    struct yoke_placement placement;
    bool open, ready, known;
    bool repeats; /* Its first launch has come before, so more are likely to follow. */
    uint32_t length;
    struct yoke_gates gates;
    int count;
    struct yoke_hold holds[YOKE_MAX_BUFFERS];
    TAILQ_ENTRY(yoke_entry) link;
};

struct yoke_ledger {
    uint64_t serial;  /* Of the newest group. */
    uint64_t horizon; /* A launch seen before this group does not count as repeating. */
    TAILQ_HEAD(yoke_entries, yoke_entry) known; /* Unfinished and not forgotten, oldest first. */
    LIST_HEAD(yoke_holds, yoke_hold) writers[YOKE_LEDGER_BUCKETS], readers[YOKE_LEDGER_BUCKETS];
    struct {
        uint64_t hash, serial;
    } seen[YOKE_LEDGER_BUCKETS];
};

void yoke_ledger_init(struct yoke_ledger *ledger);

/* The open group that the launch may join, or NULL. Gives the hold of each access in `slots`. */
struct yoke_entry *yoke_ledger_find(struct yoke_ledger *ledger, const struct yoke_request *request,
                                    uint8_t *slots);
/* Records that it has joined. */
void yoke_ledger_join(struct yoke_entry *entry, const struct yoke_request *request,
                      const uint8_t *slots);

/* Chooses the holds of a new group for the launch, within `budget` bytes if the launch's own are.
 */
void yoke_ledger_plan(struct yoke_ledger *ledger, const struct yoke_request *request, size_t budget,
                      struct yoke_entry *entry, uint8_t *slots);
/* Records that it was submitted. `surprised` says that other tasks came out of the submission. */
void yoke_ledger_commit(struct yoke_ledger *ledger, struct yoke_entry *entry, bool surprised);
/* Must come before StarPU releases the group's handles. */
void yoke_ledger_finish(struct yoke_ledger *ledger, struct yoke_entry *entry);

/* A foreign task touches this handle, or handles that it does not show. Each returns whether a
 * group was affected. */
bool yoke_ledger_intrude(struct yoke_ledger *ledger, const void *handle, bool writes);
bool yoke_ledger_forget(struct yoke_ledger *ledger);
