/* Random programs through the ledger, against StarPU's dependences worked out twice: for the groups
 * as they were declared, and for the launches one by one. Grouping may block nothing more. */

#include "batching/ledger.h"

#include <criterion/criterion.h>

enum { HANDLES = 7, LAUNCHES = 80, PROGRAMS = 4000 };

/* Sets of handles, a bit each. */
struct use {
    unsigned reads, writes;
};

static struct world {
    unsigned seed;
    struct yoke_ledger ledger;
    /* Acquires that the ledger cannot see, with all that waits for them. */
    struct use stuck_launches, stuck_groups;
    int count;
    struct group {
        struct yoke_entry entry;
        struct use declared, used;
        bool stuck, finished;
    } groups[LAUNCHES];
} world;

static int pick(int count)
{
    return rand_r(&world.seed) / 16 % count;
}

static bool conflict(struct use a, struct use b)
{
    return a.writes & (b.reads | b.writes) || b.writes & a.reads;
}

static void merge(struct use *into, struct use more)
{
    into->reads |= more.reads;
    into->writes |= more.writes;
}

static struct use use_of(struct yoke_access access)
{
    const unsigned bit = 1U << ((uintptr_t)access.handle - 1);
    return (struct use){access.mode & YOKE_READ ? bit : 0, access.mode & YOKE_WRITE ? bit : 0};
}

static struct yoke_request pick_request(void)
{
    struct yoke_request request = {.count = 1 + pick(3)};
    for (int i = 0, handle = pick(HANDLES); i < request.count; i++, handle += 1 + pick(2))
        request.accesses[i] =
            (struct yoke_access){(void *)(uintptr_t)(1 + handle % HANDLES),
                                 i && pick(6) ? YOKE_READ : YOKE_WRITE | (unsigned)pick(2), 1};
    return request;
}

static struct group *open_group(const struct yoke_request *request, uint8_t *slots)
{
    struct group *group = &world.groups[world.count++];
    yoke_ledger_plan(&world.ledger, request, SIZE_MAX, &group->entry, slots);
    yoke_ledger_commit(&world.ledger, &group->entry, false);
    for (int i = 0; i < group->entry.count; i++)
        merge(&group->declared, use_of(group->entry.holds[i].declared));
    group->stuck = conflict(group->declared, world.stuck_groups);
    if (group->stuck)
        merge(&world.stuck_groups, group->declared);
    return group;
}

/* Returns what went wrong, or NULL. */
static const char *launch(const struct yoke_request *request)
{
    struct use use = {0, 0};
    for (int i = 0; i < request->count; i++)
        merge(&use, use_of(request->accesses[i]));
    const bool stuck = conflict(use, world.stuck_launches);
    if (stuck)
        merge(&world.stuck_launches, use);

    uint8_t slots[YOKE_MAX_BUFFERS];
    struct group *group = (struct group *)yoke_ledger_find(&world.ledger, request, slots);
    if (!group) {
        group = open_group(request, slots);
        if (group->declared.writes & ~group->declared.reads & ~(use.writes & ~use.reads))
            return "a group may discard data that it does not overwrite";
    }
    yoke_ledger_join(&group->entry, request, slots);
    merge(&group->used, use);

    const struct use launches = world.stuck_launches, groups = world.stuck_groups;
    if (group->finished || use.writes & ~group->declared.writes ||
        use.reads & ~(group->declared.reads | group->declared.writes))
        return "a launch's group does not hold its data";
    for (const struct group *later = group + 1; later < world.groups + world.count; later++)
        if (conflict(later->used, use))
            return "a launch overtakes one that it depends on";
    if (group->stuck && !stuck)
        return "a launch waits for something that it does not need";
    if (groups.writes & ~launches.writes || groups.reads & ~(launches.reads | launches.writes))
        return "an acquire would wait for something that it does not need";
    return nullptr;
}

static bool waits_for_a_group(struct use use, int earlier)
{
    for (int i = 0; i < earlier; i++)
        if (!world.groups[i].finished && conflict(world.groups[i].declared, use))
            return true;
    return false;
}

static void advance(int index)
{
    struct group *group = &world.groups[index];
    if (group->stuck || group->finished || waits_for_a_group(group->declared, index))
        return;
    group->finished = group->entry.ready;
    group->entry.ready = true;
    if (group->finished)
        yoke_ledger_finish(&world.ledger, &group->entry);
}

/* StarPU tells the policy nothing of an acquire that need not wait. */
static void acquire_unseen(void)
{
    const struct use use = use_of((struct yoke_access){(void *)(uintptr_t)(1 + pick(HANDLES)),
                                                       pick(2) ? YOKE_READ : YOKE_WRITE, 1});
    if (!waits_for_a_group(use, world.count)) {
        merge(&world.stuck_launches, use);
        merge(&world.stuck_groups, use);
    }
}

static const char *run_program(unsigned seed)
{
    memset(&world, 0, sizeof world);
    world.seed = seed;
    yoke_ledger_init(&world.ledger);
    struct yoke_request body[5];
    for (int i = 0; i < 5; i++)
        body[i] = pick_request();
    const int period = 2 + pick(4), eagerness = pick(4);
    const char *fault = nullptr;
    for (int step = 0; step < LAUNCHES && !fault; step++) {
        if (pick(step ? 20 : 2) == 0)
            acquire_unseen();
        if (pick(12) == 0)
            body[pick(period)] = pick_request();
        fault = launch(&body[pick(4) ? step % period : pick(period)]);
        for (int i = 0; i < world.count; i++)
            if (pick(6) < eagerness)
                advance(i);
    }
    return fault;
}

Test(ledger_model, grouping_blocks_and_reorders_nothing)
{
    const char *fault = nullptr;
    unsigned seed = 0;
    while (!fault && seed < PROGRAMS)
        fault = run_program(++seed);
    cr_assert_null(fault, "seed %u: %s", seed, fault);
}
