/* Ready tasks, the highest priority first, and the oldest among equals. */
#pragma once

#include <starpu.h>

struct yoke_ticket {
    struct starpu_task *task;
    int priority;
    uint64_t arrival;
    float seconds, copy_seconds; /* What it is expected to take, where the policy knows. */
};

struct yoke_heap {
    struct yoke_ticket *tickets; /* The first is the next. */
    size_t count, capacity;
};

static inline bool yoke_ticket_precedes(const struct yoke_ticket *a, const struct yoke_ticket *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->arrival < b->arrival;
}

/* Returns false if memory is short. */
bool yoke_heap_push(struct yoke_heap *heap, struct yoke_ticket ticket);
struct starpu_task *yoke_heap_pop(struct yoke_heap *heap);
