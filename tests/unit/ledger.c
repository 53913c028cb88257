/* The rules of docs/batching.md, with no StarPU. Handles are letters. ledger_model.c tests
 * the gates and the modes further. */

#include "batching/ledger.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <string.h>

static struct yoke_ledger ledger;
static struct yoke_entry entries[64];
static int entry_count;
static struct yoke_request base;
static size_t budget;
static const char *large = ""; /* The handles that are. */

static void reset(void)
{
    yoke_ledger_init(&ledger);
    budget = SIZE_MAX;
}

TestSuite(ledger, .init = reset);

static void *handle_of(char letter)
{
    return (void *)(uintptr_t)tolower(letter);
}

/* A small letter is read and a capital is written; a "+" after one adds a read. Returns the group
 * that the launch joins or opens. */
static struct yoke_entry *launch(const char *accesses)
{
    struct yoke_request request = base;
    for (; *accesses; accesses++) {
        if (*accesses == '+')
            request.accesses[request.count - 1].mode |= YOKE_READ;
        else
            request.accesses[request.count++] = (struct yoke_access){
                handle_of(*accesses), isupper(*accesses) ? YOKE_WRITE : YOKE_READ,
                strchr(large, tolower(*accesses)) ? 1 << 30 : 100};
    }
    uint8_t slots[YOKE_MAX_BUFFERS];
    struct yoke_entry *entry = yoke_ledger_find(&ledger, &request, slots);
    if (!entry) {
        entry = &entries[entry_count++];
        yoke_ledger_plan(&ledger, &request, budget, entry, slots);
        yoke_ledger_commit(&ledger, entry, false);
    }
    yoke_ledger_join(entry, &request, slots);
    return entry;
}

static unsigned mode_in(const struct yoke_entry *entry, char letter)
{
    for (int i = 0; i < entry->count; i++)
        if (entry->holds[i].declared.handle == handle_of(letter))
            return entry->holds[i].declared.mode;
    return 0;
}

static struct yoke_entry *settle(const char *there, const char *back)
{
    launch(there);
    launch(back);
    return launch(there);
}

Test(ledger, a_loop_settles_into_one_group)
{
    struct yoke_entry *group = settle("apB", "bpA");
    for (int i = 0; i < 10; i++)
        cr_assert(launch("bpA") == group && launch("apB") == group);
}

Test(ledger, independent_chains_have_a_group_each_though_they_share_an_input)
{
    struct yoke_entry *groups[2];
    for (int i = 0; i < 5; i++) {
        groups[0] = launch(i % 2 ? "bpA" : "apB");
        groups[1] = launch(i % 2 ? "dpC" : "cpD");
        groups[0]->ready = groups[1]->ready = true;
    }
    cr_assert(groups[0]->open && groups[1]->open && groups[0]->length > 1 && groups[1]->length > 1);
    cr_assert(!mode_in(groups[0], 'c') && !mode_in(groups[1], 'a'));
}

Test(ledger, a_gate_clears_when_its_group_is_ready)
{
    struct yoke_entry *first = launch("aB"), *second = launch("xbA");
    cr_assert_eq(second->gates.count, 2);
    first->ready = second->ready = true;
    cr_assert_eq(launch("aB")->gates.count, 0);
}

Test(ledger, a_submission_that_spawns_tasks_is_a_gate)
{
    launch("A+")->ready = true;
    base.accesses[base.count++] = (struct yoke_access){handle_of('a'), YOKE_WRITE, 100};
    struct yoke_entry *entry = &entries[entry_count++];
    yoke_ledger_plan(&ledger, &base, budget, entry, (uint8_t[1]){0});
    cr_assert_eq(entry->gates.count, 0);
    yoke_ledger_commit(&ledger, entry, true);
    cr_assert_eq(entry->gates.count, 1);
}

Test(ledger, only_an_unfinished_groups_handles_are_taken_on)
{
    struct yoke_entry *group = settle("aB", "bA");
    launch("bA");
    for (int i = 0; i < entry_count; i++)
        yoke_ledger_finish(&ledger, &entries[i]);
    cr_assert(!group->open);
    cr_assert_eq(mode_in(launch("aB"), 'a'), YOKE_READ);
}

Test(ledger, only_the_same_threads_handles_are_taken_on)
{
    settle("aB", "bA")->open = false;
    base.thread = 2;
    cr_assert_eq(launch("B+")->count, 1);
}

Test(ledger, a_foreign_task_closes_what_it_conflicts_with)
{
    struct yoke_entry *group = settle("apB", "bpA"), *other = launch("C+");
    cr_assert(!yoke_ledger_intrude(&ledger, handle_of('p'), false) && group->open);
    cr_assert(yoke_ledger_intrude(&ledger, handle_of('a'), false) && !group->open && other->open);
    cr_assert(!mode_in(launch("B+"), 'a'));
}

Test(ledger, a_task_that_shows_no_handles_closes_all)
{
    struct yoke_entry *group = settle("aB", "bA");
    cr_assert(yoke_ledger_forget(&ledger) && !group->open);
    cr_assert_eq(launch("B+")->count, 1);
}

Test(ledger, modes_are_exact)
{
    struct yoke_entry *group = settle("apB", "bpA");
    cr_assert_eq(mode_in(group, 'p'), YOKE_READ);
    cr_assert_eq(mode_in(group, 'b'), YOKE_WRITE);
    cr_assert_eq(mode_in(group, 'a'), YOKE_READ | YOKE_WRITE);
    cr_assert_neq(launch("aP"), group);
}

Test(ledger, a_later_reader_closes_the_writer)
{
    struct yoke_entry *writer = launch("A+");
    launch("aB");
    cr_assert_neq(launch("A+"), writer);
}

Test(ledger, other_placements_stay_apart)
{
    struct yoke_entry *first = launch("A+");
    base.placement.priority = 1;
    cr_assert_neq(launch("A+"), first);
}

Test(ledger, a_group_keeps_within_its_memory)
{
    budget = 300;
    static const char *const ring[] = {"aB", "bC", "cD", "dE", "eA"};
    int widest = 0;
    for (int i = 0; i < 20; i++) {
        const int count = launch(ring[i % 5])->count;
        widest = count > widest ? count : widest;
    }
    cr_assert_eq(widest, 3);
}

/* Two products and a join. Returns the length of the last group. */
static uint32_t fork_and_join(const char *large_handles, bool has_choice)
{
    static const char *const round[] = {"mpX", "npY", "xyP"};
    reset();
    large = large_handles;
    base.has_choice = has_choice;
    entry_count = 0;
    struct yoke_entry *group;
    for (int i = 0; i < 15; i++)
        (group = launch(round[i % 3]))->ready = true;
    return group->length;
}

Test(ledger, a_loops_large_parts_stay_apart_if_they_could_have_a_device_each)
{
    cr_assert_eq(fork_and_join("mn", true), 1);
    cr_assert_eq(fork_and_join("mn", false), 12);
    cr_assert_eq(fork_and_join("m", true), 12);
    cr_assert_eq(fork_and_join("mnxy", true), 12, "large data would pass between them");
}
