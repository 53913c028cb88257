#include "batching/ledger.h"

#include "support/util.h"

#include <string.h>

enum {
    MAX_PERIOD = 1024, /* In groups. A launch that comes back later is not taken for a loop. */
    MAX_SCAN = 256,    /* Readers to look through, before assuming the worst. */
    SETTLED = 256,     /* A group of this many launches has shown what its loop uses. */
};

/* A launch on this much data takes a GPU about as long as a task of its own would add. */
#define LARGE_BYTES 16000000

void yoke_ledger_init(struct yoke_ledger *ledger)
{
    memset(ledger, 0, sizeof *ledger);
    TAILQ_INIT(&ledger->known);
}

/* Holds */

static size_t bucket_of(const void *handle)
{
    return hash_word(0, (uintptr_t)handle) % YOKE_LEDGER_BUCKETS;
}

static struct yoke_hold *first_on(struct yoke_hold *hold, const void *handle)
{
    while (hold && hold->declared.handle != handle)
        hold = LIST_NEXT(hold, link);
    return hold;
}

static struct yoke_hold *writer_of(struct yoke_ledger *ledger, const void *handle)
{
    return first_on(LIST_FIRST(&ledger->writers[bucket_of(handle)]), handle);
}

static struct yoke_hold *first_reader(struct yoke_ledger *ledger, const void *handle)
{
    return first_on(LIST_FIRST(&ledger->readers[bucket_of(handle)]), handle);
}

static struct yoke_hold *next_reader(struct yoke_hold *reader)
{
    return first_on(LIST_NEXT(reader, link), reader->declared.handle);
}

static void retire(struct yoke_hold *hold)
{
    if (hold->current)
        LIST_REMOVE(hold, link);
    hold->current = hold->entry->open = false;
}

static bool retire_all_on(struct yoke_ledger *ledger, const void *handle)
{
    struct yoke_hold *writer = writer_of(ledger, handle), *reader = first_reader(ledger, handle);
    const bool held = writer || reader;
    if (writer)
        retire(writer);
    while (reader) {
        struct yoke_hold *next = next_reader(reader);
        retire(reader);
        reader = next;
    }
    return held;
}

static int slot_of(const struct yoke_entry *entry, const void *handle)
{
    for (int slot = 0; slot < entry->count; slot++)
        if (entry->holds[slot].declared.handle == handle)
            return slot;
    return -1;
}

static int add_hold(struct yoke_entry *entry, struct yoke_access access)
{
    entry->holds[entry->count] = (struct yoke_hold){.declared = access, .entry = entry};
    return entry->count++;
}

/* Gates */

static bool is_shut(struct yoke_gate gate)
{
    return gate.entry->serial == gate.serial && !gate.entry->ready;
}

static bool has_gate(const struct yoke_gates *set, struct yoke_gate gate)
{
    for (int i = 0; i < set->count; i++)
        if (set->gates[i].serial == gate.serial)
            return true;
    return false;
}

static bool gates_within(const struct yoke_gates *inner, const struct yoke_gates *outer)
{
    for (int i = 0; i < inner->count; i++)
        if (is_shut(inner->gates[i]) && !has_gate(outer, inner->gates[i]))
            return false;
    return true;
}

/* A group's own gate clears only after all the others, so it can stand for any that do not fit. */
static void add_own_gate(struct yoke_entry *entry)
{
    const struct yoke_gate own = {entry, entry->serial};
    if (entry->gates.count == YOKE_MAX_GATES)
        entry->gates.count = 0;
    if (!has_gate(&entry->gates, own))
        entry->gates.gates[entry->gates.count++] = own;
}

static void inherit_gates(struct yoke_entry *entry, const struct yoke_hold *from)
{
    const struct yoke_gates *theirs = &from->entry->gates;
    for (int i = 0; i < theirs->count; i++) {
        if (!is_shut(theirs->gates[i]) || has_gate(&entry->gates, theirs->gates[i]))
            continue;
        if (entry->gates.count == YOKE_MAX_GATES)
            add_own_gate(entry);
        else
            entry->gates.gates[entry->gates.count++] = theirs->gates[i];
    }
}

/* A reader that waits for no more than we do proves that nothing else stands in a read's way. */
static bool read_is_vouched_for(struct yoke_ledger *ledger, const struct yoke_entry *entry,
                                const void *handle)
{
    struct yoke_hold *reader = first_reader(ledger, handle);
    for (int i = 0; reader && i < MAX_SCAN; i++, reader = next_reader(reader))
        if (gates_within(&reader->entry->gates, &entry->gates))
            return true;
    return false;
}

static void find_gates(struct yoke_ledger *ledger, struct yoke_entry *entry)
{
    for (int i = 0; i < entry->count; i++) {
        const struct yoke_access *access = &entry->holds[i].declared;
        const struct yoke_hold *writer = writer_of(ledger, access->handle);
        if (writer)
            inherit_gates(entry, writer);
        if (access->mode & YOKE_WRITE)
            for (struct yoke_hold *reader = first_reader(ledger, access->handle); reader;
                 reader = next_reader(reader))
                inherit_gates(entry, reader);
    }
    for (int i = 0; i < entry->count; i++) {
        const struct yoke_access *access = &entry->holds[i].declared;
        if (!writer_of(ledger, access->handle) &&
            (access->mode & YOKE_WRITE || !read_is_vouched_for(ledger, entry, access->handle)))
            add_own_gate(entry);
    }
}

/* Joining */

/* The group that last wrote the launch's output, if it holds all that the launch needs. A launch
 * that writes there waits for just what that group does, so their gates need no comparing. */
static struct yoke_entry *covering_entry(struct yoke_ledger *ledger,
                                         const struct yoke_request *request, uint8_t *slots)
{
    const struct yoke_hold *writer = nullptr;
    for (int i = 0; !writer && i < request->count; i++)
        if (request->accesses[i].mode & YOKE_WRITE)
            writer = writer_of(ledger, request->accesses[i].handle);
    if (!writer ||
        memcmp(&writer->entry->placement, &request->placement, sizeof request->placement) != 0)
        return nullptr;

    for (int i = 0; i < request->count; i++) {
        const int slot = slot_of(writer->entry, request->accesses[i].handle);
        if (slot < 0 ||
            request->accesses[i].mode & ~writer->entry->holds[slot].declared.mode & YOKE_WRITE)
            return nullptr;
        slots[i] = (uint8_t)slot;
    }
    return writer->entry;
}

struct yoke_entry *yoke_ledger_find(struct yoke_ledger *ledger, const struct yoke_request *request,
                                    uint8_t *slots)
{
    struct yoke_entry *entry = covering_entry(ledger, request, slots);
    return entry && entry->open ? entry : nullptr;
}

void yoke_ledger_join(struct yoke_entry *entry, const struct yoke_request *request,
                      const uint8_t *slots)
{
    for (int i = 0; i < request->count; i++)
        entry->holds[slots[i]].used |= request->accesses[i].mode;
    entry->length++;
}

/* Planning */

/* The group in which this launch last came, or 0. Only a launch that repeats widens its group:
 * in a graph of tasks that is no loop, that would put independent readers in single file. */
static uint64_t previous_turn(struct yoke_ledger *ledger, const struct yoke_request *request)
{
    uint64_t hash = (uintptr_t)request->kernel;
    for (int i = 0; i < request->count; i++)
        hash = hash_word(hash, (uintptr_t)request->accesses[i].handle);
    typeof(*ledger->seen) *seen = &ledger->seen[hash % YOKE_LEDGER_BUCKETS];
    const bool recent = seen->hash == hash && seen->serial > ledger->horizon &&
                        ledger->serial - seen->serial <= MAX_PERIOD;
    const uint64_t turn = recent ? seen->serial : 0;
    seen->hash = hash;
    seen->serial = ledger->serial;

    uint8_t slots[YOKE_MAX_BUFFERS];
    const struct yoke_entry *covering = covering_entry(ledger, request, slots);
    return covering && ledger->serial - covering->serial <= MAX_PERIOD ? covering->serial : turn;
}

static bool depends_on(const struct yoke_entry *entry, const struct yoke_entry *earlier)
{
    for (int i = 0; i < earlier->count; i++) {
        const struct yoke_access *theirs = &earlier->holds[i].declared;
        const int slot = slot_of(entry, theirs->handle);
        if (slot >= 0 && (theirs->mode | entry->holds[slot].declared.mode) & YOKE_WRITE)
            return true;
    }
    return false;
}

static bool may_wait_for_readers(struct yoke_ledger *ledger, const struct yoke_entry *entry,
                                 const void *handle)
{
    for (struct yoke_hold *reader = first_reader(ledger, handle); reader;
         reader = next_reader(reader))
        if (!gates_within(&reader->entry->gates, &entry->gates))
            return false;
    return true;
}

/* A hold that is taken on always reads, since the group may never write it, or only in part. */
static void take_on(struct yoke_ledger *ledger, struct yoke_entry *entry,
                    const struct yoke_hold *hold, size_t *room)
{
    struct yoke_access access = hold->declared;
    if (hold->entry->length >= SETTLED)
        access.mode = hold->used;
    if (!hold->current || !access.mode)
        return;
    const bool writes =
        access.mode & YOKE_WRITE && may_wait_for_readers(ledger, entry, access.handle);

    int slot = slot_of(entry, access.handle);
    if (slot < 0) {
        if (entry->count == YOKE_MAX_BUFFERS || access.bytes > *room)
            return;
        *room -= access.bytes;
        access.mode = YOKE_READ;
        slot = add_hold(entry, access);
    }
    if (writes)
        entry->holds[slot].declared.mode |= YOKE_WRITE;
}

/* Returns their bytes. */
static size_t hold_just(struct yoke_entry *entry, const struct yoke_request *request,
                        uint8_t *slots)
{
    size_t bytes = 0;
    entry->count = 0;
    for (int i = 0; i < request->count; i++) {
        int slot = slot_of(entry, request->accesses[i].handle);
        if (slot < 0) {
            slot = add_hold(entry, request->accesses[i]);
            bytes += request->accesses[i].bytes;
        }
        slots[i] = (uint8_t)slot;
    }
    return bytes;
}

#define FOR_GROUPS_SINCE(earlier, ledger, turn)                                         \
    for (const struct yoke_entry *earlier = TAILQ_LAST(&(ledger)->known, yoke_entries); \
         (earlier) && (earlier)->serial >= (turn);                                      \
         (earlier) = TAILQ_PREV(earlier, yoke_entries, link))

static void widen(struct yoke_ledger *ledger, struct yoke_entry *entry, uint64_t turn, size_t room)
{
    FOR_GROUPS_SINCE(earlier, ledger, turn)
        if (earlier->thread == entry->thread &&
            memcmp(&earlier->placement, &entry->placement, sizeof entry->placement) == 0 &&
            gates_within(&earlier->gates, &entry->gates) &&
            gates_within(&entry->gates, &earlier->gates) && depends_on(entry, earlier))
            for (int i = 0; i < earlier->count; i++)
                take_on(ledger, entry, &earlier->holds[i], &room);
}

/* The hold on that data, as a set of slots; or none if the data is small or not held. */
static uint64_t slot_if_large(const struct yoke_entry *entry, const struct yoke_access *access)
{
    const int slot = access->bytes >= LARGE_BYTES ? slot_of(entry, access->handle) : -1;
    return slot < 0 ? 0 : UINT64_C(1) << slot;
}

/* Whether the group has come to hold parts of its loop that each have large data of their own, and
 * pass only small data between them. */
static bool spans_parts(const struct yoke_ledger *ledger, const struct yoke_entry *entry,
                        const struct yoke_request *request, uint64_t turn)
{
    uint64_t part = 0;
    for (int i = 0; i < request->count; i++)
        part |= slot_if_large(entry, &request->accesses[i]);
    FOR_GROUPS_SINCE(earlier, ledger, turn) {
        uint64_t theirs = 0;
        for (int i = 0; i < earlier->count; i++)
            theirs |= slot_if_large(entry, &earlier->holds[i].declared);
        if (part && theirs && !(part & theirs))
            return true;
        part |= theirs;
    }
    return false;
}

void yoke_ledger_plan(struct yoke_ledger *ledger, const struct yoke_request *request, size_t budget,
                      struct yoke_entry *entry, uint8_t *slots)
{
    entry->serial = ++ledger->serial;
    entry->thread = request->thread;
    entry->placement = request->placement;
    entry->open = entry->ready = entry->known = false;
    entry->length = 0;
    entry->gates.count = 0;
    const size_t bytes = hold_just(entry, request, slots);
    find_gates(ledger, entry);

    const uint64_t turn = previous_turn(ledger, request);
    entry->repeats = turn != 0;
    if (!turn)
        return;
    widen(ledger, entry, turn, budget - MIN(budget, bytes));
    /* One group would keep them all on one device. */
    if (request->has_choice && spans_parts(ledger, entry, request, turn))
        hold_just(entry, request, slots);
}

void yoke_ledger_commit(struct yoke_ledger *ledger, struct yoke_entry *entry, bool surprised)
{
    if (surprised)
        add_own_gate(entry);
    for (int i = 0; i < entry->count; i++) {
        struct yoke_hold *hold = &entry->holds[i];
        const void *handle = hold->declared.handle;
        if (hold->declared.mode & YOKE_WRITE) {
            retire_all_on(ledger, handle);
            LIST_INSERT_HEAD(&ledger->writers[bucket_of(handle)], hold, link);
        } else {
            struct yoke_hold *writer = writer_of(ledger, handle);
            if (writer)
                writer->entry->open = false;
            LIST_INSERT_HEAD(&ledger->readers[bucket_of(handle)], hold, link);
        }
        hold->current = true;
    }
    entry->open = entry->known = true;
    TAILQ_INSERT_TAIL(&ledger->known, entry, link);
}

/* Endings */

void yoke_ledger_finish(struct yoke_ledger *ledger, struct yoke_entry *entry)
{
    if (!entry->known)
        return;
    for (int i = 0; i < entry->count; i++)
        retire(&entry->holds[i]);
    entry->known = false;
    TAILQ_REMOVE(&ledger->known, entry, link);
}

bool yoke_ledger_intrude(struct yoke_ledger *ledger, const void *handle, bool writes)
{
    return (writes || writer_of(ledger, handle)) && retire_all_on(ledger, handle);
}

bool yoke_ledger_forget(struct yoke_ledger *ledger)
{
    const bool knew = !TAILQ_EMPTY(&ledger->known);
    while (!TAILQ_EMPTY(&ledger->known))
        yoke_ledger_finish(ledger, TAILQ_FIRST(&ledger->known));
    ledger->horizon = ledger->serial;
    return knew;
}
