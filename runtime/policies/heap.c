#include "policies/heap.h"

#include <stdlib.h>

bool yoke_heap_push(struct yoke_heap *heap, struct yoke_ticket ticket)
{
    if (heap->count == heap->capacity) {
        const size_t capacity = 2 * heap->capacity + 16;
        struct yoke_ticket *grown = reallocarray(heap->tickets, capacity, sizeof *grown);
        if (!grown)
            return false;
        heap->tickets = grown;
        heap->capacity = capacity;
    }
    size_t hole = heap->count++;
    for (; hole && yoke_ticket_precedes(&ticket, &heap->tickets[(hole - 1) / 2]);
         hole = (hole - 1) / 2)
        heap->tickets[hole] = heap->tickets[(hole - 1) / 2];
    heap->tickets[hole] = ticket;
    return true;
}

struct starpu_task *yoke_heap_pop(struct yoke_heap *heap)
{
    struct yoke_ticket *tickets = heap->tickets;
    struct starpu_task *first = tickets[0].task;
    const struct yoke_ticket last = tickets[--heap->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        child +=
            child + 1 < heap->count && yoke_ticket_precedes(&tickets[child + 1], &tickets[child]);
        if (!yoke_ticket_precedes(&tickets[child], &last))
            break;
        tickets[hole] = tickets[child];
    }
    tickets[hole] = last;
    return first;
}
