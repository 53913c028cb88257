/* greedy's decisions, on a machine that is made up: a host of eight cores, and four GPUs in two
 * pairs with fast links. */

#include "policies/greedy/paths.h"
#include "policies/greedy/rules.h"
#include "policies/greedy/timings.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HOST, A, B, C, D, SITES };
enum { CORE, GPU };

#define GB 1000000000UL
#define GPUS (ONLY(A) | ONLY(B) | ONLY(C) | ONLY(D))
#define NEAR(actual, expected) \
    cr_assert_float_eq(actual, expected, 1e-6 * (expected), "it is %g", actual)

static struct yoke_model model;
static uint64_t turns;

static void build_machine(void)
{
    model = (struct yoke_model){.hosts = ONLY(HOST), .accelerators = GPUS};
    for (int to = 0; to < SITES; to++) {
        model.sites[to] = (struct yoke_site){to ? GPU : CORE, to ? 1 : 8, .free_bytes = SIZE_MAX};
        for (int from = 0; from < SITES; from++) {
            const bool paired = from && to && (from + 1) / 2 == (to + 1) / 2;
            model.links[from][to] = paired       ? (struct yoke_link){0, 1 / 50e9, false}
                                    : from && to ? (struct yoke_link){0, 1 / 8e9, true}
                                                 : (struct yoke_link){0, 1 / 10e9, true};
        }
    }
}

TestSuite(placement, .init = build_machine);

static struct yoke_need input(size_t bytes, uint32_t holders)
{
    return (struct yoke_need){bytes, holders, .reads = true};
}

static struct yoke_need result(size_t bytes, uint32_t holders)
{
    struct yoke_need need = input(bytes, holders);
    need.writes = true;
    return need;
}

/* It takes 10 ms on a GPU. */
static struct yoke_demand task_on(struct yoke_need first, struct yoke_need second)
{
    return (struct yoke_demand){
        GPUS, {[CORE] = 1, [GPU] = 0.01}, .path = 0.01, .count = 2, .needs = {first, second}};
}

#define NOTHING input(0, 0)

/* Each GPU has that much work ready, and ten times as much to come. */
static void load_gpus(double seconds)
{
    FOR_SITES(site, GPUS)
        model.sites[site].waiting = seconds;
    model.outlook = (struct yoke_outlook){.work = 40 * seconds, .longest_path = seconds};
}

Test(placement, a_copy_takes_the_fastest_link)
{
    struct yoke_demand task = task_on(input(GB, ONLY(HOST) | ONLY(A)), NOTHING);
    cr_assert_eq(yoke_price_on(&model, &task, A).copies, 0);
    NEAR(yoke_price_on(&model, &task, B).copies, 0.02);
    NEAR(yoke_price_on(&model, &task, C).copies, 0.1);
    task.needs[0].holders = ONLY(A);
    NEAR(yoke_price_on(&model, &task, C).copies, 0.125);
    task.needs[0].reads = false;
    cr_assert_eq(yoke_price_on(&model, &task, C).copies, 0);
}

Test(placement, a_planned_copy_counts_as_present)
{
    struct yoke_demand task = task_on(input(GB, ONLY(HOST)), NOTHING);
    load_gpus(1);
    task.needs[0].expected = ONLY(C);
    cr_assert_eq(yoke_place(&model, &task), C);
}

Test(placement, copies_spread_over_the_links)
{
    const struct yoke_demand task = task_on(input(GB, ONLY(HOST)), NOTHING);
    model.sites[A].link_busy = 0.1;
    model.sites[B].waiting_copies = model.sites[D].waiting_copies = 0.1;
    cr_assert_eq(yoke_place(&model, &task), C);
}

Test(placement, sites_that_tie_take_turns)
{
    const struct yoke_demand task = task_on(input(GB, ONLY(HOST)), NOTHING);
    model.links[HOST][D].seconds_a_byte *= 0.999;
    for (int turn = 0; turn < 8; turn++) {
        cr_assert_eq(yoke_place(&model, &task), A + turn % 4);
        model.sites[A + turn % 4].last_turn = ++turns;
    }
}

Test(placement, a_gpu_is_opened_only_for_work_that_repays_that)
{
    struct yoke_demand task = task_on(input(1000, ONLY(HOST)), NOTHING);
    task.seconds[GPU] = 20e-6;
    model.opened = ONLY(B);
    model.sites[B].waiting = 100e-6;
    cr_assert_eq(yoke_place(&model, &task), B);
    cr_assert_not(yoke_theft_pays(&model, &task, A, B));
    model.sites[B].waiting = 1e-3;
    cr_assert_neq(yoke_place(&model, &task), B);
}

Test(placement, a_chain_stays_however_small_its_data)
{
    const struct yoke_demand task = task_on(result(8, ONLY(D)), NOTHING);
    model.sites[D].last_turn = 1;
    cr_assert_eq(yoke_place(&model, &task), D);
}

Test(placement, only_a_task_with_slack_waits_for_its_data)
{
    const struct yoke_demand task = task_on(result(GB / 10, ONLY(D)), NOTHING);
    model.sites[D].free_in = 0.05;
    cr_assert_eq(yoke_place(&model, &task), C);
    model.outlook.longest_path = 1;
    cr_assert_eq(yoke_place(&model, &task), D);
}

Test(placement, a_high_priority_goes_past_a_long_line)
{
    struct yoke_demand task = task_on(input(GB / 10, ONLY(D)), NOTHING);
    model.sites[D].waiting = 1;
    cr_assert_eq(yoke_place(&model, &task), C);
    task.priority = 1;
    cr_assert_eq(yoke_place(&model, &task), D);
}

Test(placement, a_result_goes_where_it_will_meet_its_partner)
{
    struct yoke_demand task = task_on(result(GB, ONLY(HOST)), NOTHING);
    load_gpus(0.1);
    task.needs[0].partner_sites = ONLY(B);
    model.sites[B].waiting = 0.2;
    cr_assert_eq(yoke_place(&model, &task), B);
}

Test(placement, a_full_device_is_avoided)
{
    const struct yoke_demand task = task_on(input(GB, ONLY(HOST)), NOTHING);
    model.sites[A].free_bytes = model.sites[B].free_bytes = model.sites[D].free_bytes = 0;
    cr_assert_eq(yoke_place(&model, &task), C);
}

Test(placement, slow_cores_get_only_work_that_can_wait)
{
    struct yoke_demand task = task_on(result(1000, ONLY(HOST)), NOTHING);
    task.eligible |= ONLY(HOST);
    task.seconds[CORE] = 0.3;
    task.priority = 1;
    cr_assert_neq(yoke_place(&model, &task), HOST);
    load_gpus(1);
    cr_assert_eq(yoke_place(&model, &task), HOST);
    task.path = model.outlook.longest_path = 100;
    cr_assert_neq(yoke_place(&model, &task), HOST);
    task.seconds[CORE] = 0.005;
    cr_assert_eq(yoke_place(&model, &task), HOST);
}

Test(placement, a_theft_must_repay_its_copy)
{
    struct yoke_demand task = task_on(result(GB, ONLY(A)), NOTHING);
    model.sites[A].waiting = 0.1;
    cr_assert(yoke_theft_pays(&model, &task, B, A));
    cr_assert_not(yoke_theft_pays(&model, &task, C, A));
    task.eligible = ONLY(A) | ONLY(C);
    cr_assert_not(yoke_theft_pays(&model, &task, B, A));
}

Test(placement, a_copy_that_can_wait_leaves_a_shared_bus_to_the_critical_path)
{
    struct yoke_demand task = task_on(input(GB / 10, ONLY(HOST)), NOTHING);
    model.outlook = (struct yoke_outlook){.work = 1, .longest_path = 1};
    model.sites[A].landings = 1;
    cr_assert_not(yoke_gives_way(&model, &task, C));
    model.sites[A].is_critical = true;
    cr_assert(yoke_gives_way(&model, &task, C));
    cr_assert_not(yoke_gives_way(&model, &task, B));
    task.path = 1;
    cr_assert_not(yoke_gives_way(&model, &task, C));
}

Test(placement, paths_agree_with_a_plain_search)
{
    enum { NODES = 1000, RETIRED = 100 };
    static struct yoke_paths paths;
    float seconds[NODES], longest[NODES] = {0}, work = 0, most = 0;
    int before[NODES][2];
    unsigned seed = 1;
    for (int i = 0; i < NODES; i++) {
        seconds[i] = (float)(1 + rand_r(&seed) % 9);
        cr_assert_eq(yoke_paths_add(&paths, &seconds[i]), (uint64_t)i + 1);
        for (int edge = 0; edge < 2; edge++) {
            before[i][edge] = i - 1 - rand_r(&seed) % 50;
            yoke_paths_link(&paths, before[i][edge] + 1UL);
        }
    }
    for (uint64_t node = 1; node <= RETIRED; node++)
        yoke_paths_retire(&paths, node);
    for (int call = 0; call < 10; call++)
        yoke_paths_sweep(&paths);
    for (int i = NODES - 1; i >= RETIRED; i--) {
        for (int later = i + 1; later < NODES; later++)
            if (before[later][0] == i || before[later][1] == i)
                longest[i] = fmaxf(longest[i], longest[later]);
        longest[i] += seconds[i];
        cr_assert_eq(yoke_paths_find(&paths, (uint64_t)i + 1)->path, longest[i]);
        work += seconds[i];
        most = fmaxf(most, longest[i]);
    }
    cr_assert_null(yoke_paths_find(&paths, RETIRED));
    cr_assert(paths.outlook.work == work && paths.outlook.longest_path == most);
}

static int by_rule(const char *name, const struct yoke_demand *task)
{
    const struct yoke_rule *rule = yoke_rules;
    while (strcmp(rule->name, name) != 0)
        rule++;
    const int site = yoke_place_by_rule(rule, &model, task);
    model.sites[site].last_turn = ++turns;
    return site;
}

Test(placement, each_rule_falls_back_on_taking_turns)
{
    const struct yoke_demand task = task_on(input(GB, ONLY(HOST)), input(GB / 20, ONLY(B)));
    for (const struct yoke_rule *rule = yoke_rules; rule->name; rule++)
        for (int site = A; site <= D; site++)
            cr_assert_eq(by_rule(rule->name, &task), site, "%s", rule->name);
}

Test(placement, the_rules_differ_as_published)
{
    /* D has the most bytes. A lacks more, but has a fast link to one of their holders. */
    struct yoke_demand task = task_on(input(3 * GB, ONLY(B) | ONLY(D)), input(2 * GB, ONLY(A)));
    task.eligible = ONLY(A) | ONLY(D);
    cr_assert_eq(by_rule("min-transfer-size", &task), D);
    cr_assert_eq(by_rule("minmin", &task), A);
    cr_assert_eq(by_rule("minmax", &task), D);
    model.sites[A].tasks = 1;
    cr_assert_eq(by_rule("stream-aware", &task), D);
    cr_assert_eq(by_rule("round-robin", &task), A);
}

/* Places tasks one after another, and returns how many of the last half went to a GPU. Some of the
 * GPU's samples, from the first that is `slow`, are 500 times too long. */
static int count_on_gpu(double on_core, double on_gpu, int slow, int slow_count)
{
    enum { TASKS = 2000 };
    static struct yoke_timings timings;
    timings = (struct yoke_timings){.kinds = 2, .core_kinds = 1U << CORE};
    struct yoke_task_class *class = yoke_timings_class(&timings, 1, 1e8, 1e6);
    struct yoke_demand task = {.eligible = GPUS | ONLY(HOST)};
    int count = 0;
    for (int i = 0, sample = 0; i < TASKS; i++) {
        yoke_timings_estimate(&timings, class, task.seconds);
        const int kind = model.sites[yoke_place(&model, &task)].kind;
        const bool is_slow = sample >= slow && sample < slow + slow_count;
        yoke_timings_note_choice(class, kind);
        yoke_timings_note_time(&timings, class, kind,
                               kind == CORE ? on_core : on_gpu * (is_slow ? 500 : 1));
        sample += kind == GPU;
        count += kind == GPU && i >= TASKS / 2;
    }
    return count;
}

Test(placement, a_sample_500_times_too_slow_is_shrugged_off)
{
    for (int sample = 0; sample < 6; sample++)
        cr_assert_eq(count_on_gpu(0.002, 0.001, sample, 1), 1000);
    cr_assert_eq(count_on_gpu(0.002, 0.001, 10, YOKE_SAMPLES), 1000);
}

Test(placement, a_task_that_is_slow_on_a_gpu_leaves_it_but_for_rare_trials)
{
    cr_assert_lt(count_on_gpu(0.002, 0.01, 0, 0), 10);
}
