/* greedy's decisions, on a machine that is made up: a host of eight cores, and four GPUs in two
 * pairs with fast links. */

#include "policies/greedy/rules.h"
#include "policies/greedy/timings.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { HOST, A, B, C, D, SITES };
enum { CORE, GPU };

#define GB 1000000000UL
#define ON(site) (1U << (site))
#define GPUS (ON(A) | ON(B) | ON(C) | ON(D))
#define NEAR(actual, expected) cr_assert_float_eq(actual, expected, 1e-6 * (expected), "it is %g", actual)

static struct yoke_model model;

static void build_machine(void)
{
    model = (struct yoke_model){.hosts = ON(HOST), .accelerators = GPUS};
    for (int to = 0; to < SITES; to++) {
        model.sites[to] = (struct yoke_site){to ? GPU : CORE, to ? 1 : 8, .free_bytes = SIZE_MAX};
        for (int from = 0; from < SITES; from++) {
            const bool paired = from && to && (from + 1) / 2 == (to + 1) / 2;
            model.links[from][to] = paired      ? (struct yoke_link){0, 1 / 50e9, 1}
                                    : from && to ? (struct yoke_link){0, 1 / 8e9, 4}
                                                 : (struct yoke_link){0, 1 / 10e9, 1};
        }
    }
}

TestSuite(placement, .init = build_machine);

static struct yoke_need input(size_t bytes, uint32_t holders)
{
    return (struct yoke_need){bytes, holders, .reads = true, .uses = 1, .partner_site = YOKE_NO_SITE};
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
    return (struct yoke_demand){GPUS, {[CORE] = 1, [GPU] = 0.01}, .slack = 1, .count = 2, .needs = {first, second}};
}

#define NOTHING input(0, 0)

static void load_gpus(double seconds)
{
    FOR_SITES(site, GPUS)
        model.sites[site].waiting = seconds;
}

Test(placement, a_copy_takes_the_fastest_link_and_shares_a_slow_one)
{
    struct yoke_demand task = task_on(input(GB, ON(HOST) | ON(A)), NOTHING);
    cr_assert_eq(yoke_price_on(&model, &task, A).copies, 0);
    NEAR(yoke_price_on(&model, &task, B).copies, 0.02);
    NEAR(yoke_price_on(&model, &task, C).copies, 0.1);
    task.needs[0].holders = ON(A);
    NEAR(yoke_price_on(&model, &task, C).copies, 0.125);
    model.sites[D].link_busy = 1;
    NEAR(yoke_price_on(&model, &task, C).copies, 0.25);
    NEAR(yoke_price_on(&model, &task, B).copies, 0.02);
}

Test(placement, large_data_ties_a_task_and_shared_data_does_not)
{
    struct yoke_demand task = task_on(input(GB, ON(HOST)), input(GB / 100, ON(HOST) | ON(C)));
    cr_assert_eq(yoke_place(&model, &task), YOKE_NO_SITE);
    task.needs[1].bytes = GB;
    cr_assert_eq(yoke_place(&model, &task), C);
    task.needs[1].uses = 100;
    cr_assert_eq(yoke_place(&model, &task), YOKE_NO_SITE);
}

Test(placement, a_chain_stays_however_small_its_data)
{
    const struct yoke_demand task = task_on(result(8, ON(D)), NOTHING);
    cr_assert_eq(yoke_place(&model, &task), D);
}

Test(placement, a_result_goes_where_it_will_meet_its_partner)
{
    struct yoke_demand task = task_on(result(GB, ON(HOST)), NOTHING);
    task.needs[0].partner_site = B;
    task.needs[0].partner_bytes = GB;
    model.sites[A].waiting = 1;
    cr_assert_eq(yoke_place(&model, &task), B);
}

Test(placement, a_full_device_is_avoided)
{
    const struct yoke_demand task = task_on(input(GB, ON(HOST)), NOTHING);
    model.sites[A].free_bytes = model.sites[B].free_bytes = model.sites[D].free_bytes = 0;
    cr_assert_eq(yoke_place(&model, &task), C);
}

Test(placement, slow_cores_get_only_work_that_can_wait)
{
    struct yoke_demand task = task_on(result(1000, ON(HOST)), NOTHING);
    task.eligible |= ON(HOST);
    task.suits_cores = true;
    cr_assert_neq(yoke_place(&model, &task), HOST);
    cr_assert_not(yoke_theft_pays(&model, &task, HOST, A, false));
    load_gpus(10);
    cr_assert_eq(yoke_place(&model, &task), HOST);
    cr_assert(yoke_theft_pays(&model, &task, HOST, A, false));
    task.slack = 0;
    cr_assert_neq(yoke_place(&model, &task), HOST);
    task.seconds[CORE] = 0.005;
    cr_assert_eq(yoke_place(&model, &task), HOST);
}

Test(placement, a_theft_must_repay_its_copy)
{
    struct yoke_demand task = task_on(result(GB, ON(A)), NOTHING);
    model.sites[A].waiting = 0.1;
    cr_assert(yoke_theft_pays(&model, &task, B, A, false));
    cr_assert_not(yoke_theft_pays(&model, &task, B, A, true));
    cr_assert_not(yoke_theft_pays(&model, &task, C, A, false));
    task.eligible = ON(A) | ON(C);
    cr_assert_not(yoke_theft_pays(&model, &task, B, A, false));
}

static int by_rule(const char *name, const struct yoke_demand *task)
{
    const struct yoke_rule *rule = yoke_rules;
    while (strcmp(rule->name, name) != 0)
        rule++;
    const int site = yoke_place_by_rule(rule, &model, task);
    model.sites[site].last_turn = ++model.turns;
    return site;
}

Test(placement, each_rule_falls_back_on_taking_turns)
{
    const struct yoke_demand task = task_on(input(GB, ON(HOST)), input(GB / 20, ON(B)));
    for (const struct yoke_rule *rule = yoke_rules; rule->name; rule++)
        for (int site = A; site <= D; site++)
            cr_assert_eq(by_rule(rule->name, &task), site, "%s", rule->name);
}

Test(placement, the_rules_differ_as_published)
{
    /* D has the most bytes. A lacks more, but has a fast link to one of their holders. */
    struct yoke_demand task = task_on(input(3 * GB, ON(B) | ON(D)), input(2 * GB, ON(A)));
    task.eligible = ON(A) | ON(D);
    cr_assert_eq(by_rule("min-transfer-size", &task), D);
    cr_assert_eq(by_rule("minmin", &task), A);
    cr_assert_eq(by_rule("minmax", &task), D);
    model.sites[A].tasks = 1;
    cr_assert_eq(by_rule("stream-aware", &task), D);
    cr_assert_eq(by_rule("round-robin", &task), A);
}

/* Runs tasks wherever they seem faster, and returns how many of the last half went to a GPU. */
static int count_on_gpu(const double truth[2], int tasks, int slow_sample)
{
    struct yoke_task_class class = {0};
    int on_gpu = 0, samples = 0;
    for (int i = 0; i < tasks; i++) {
        double seconds[2];
        yoke_task_class_estimate(&class, 1e8, 1e6, 2, 1U << CORE, seconds);
        const int kind = seconds[GPU] < seconds[CORE] ? GPU : CORE;
        yoke_task_class_note_choice(&class, kind);
        yoke_task_class_note_time(&class, kind, truth[kind] * (kind == GPU && samples++ == slow_sample ? 500 : 1));
        on_gpu += kind == GPU && i >= tasks / 2;
    }
    return on_gpu;
}

Test(placement, one_sample_500_times_too_slow_is_shrugged_off)
{
    for (int sample = 0; sample < 5; sample++)
        cr_assert_eq(count_on_gpu((double[]){[CORE] = 0.002, [GPU] = 0.001}, 400, sample), 200);
}

Test(placement, a_task_that_is_slow_on_a_gpu_leaves_it)
{
    cr_assert_eq(count_on_gpu((double[]){[CORE] = 0.002, [GPU] = 0.01}, 400, -1), 0);
}
