/* The simulation build's programs, from the folder in YOKE_TEST_SIMULATED. Times are checked
 * against the datasheets' figures. */

#include "support/shell.h"

#include <math.h>

#define ON(machine, gpus)                                                           \
    "YOKE_BACKEND=cuda STARPU_NCPU=0 YOKE_MACHINE=" #machine " STARPU_NCUDA=" #gpus \
    " $YOKE_TEST_SIMULATED/"

static void need_simulation(void)
{
    only_on("cpu");
    if (!getenv("YOKE_TEST_SIMULATED"))
        cr_skip_test("YOKE_TEST_SIMULATED names no simulation build");
}

TestSuite(simulated, .init = need_simulation);

static void expect_time(struct outcome outcome, double least, double most_share)
{
    const double share = number_in(outcome, "seconds") / least;
    cr_expect(share >= 1 && share <= most_share, "%g times the least: %s", share, outcome.out);
}

Test(simulated, a_product_takes_its_copy_and_its_bytes_under_every_policy)
{
    static const char *const policies[] = {"yoke", "greedy", "graph-batch", "lws", "dmdas"};
    for (int i = 0; i < COUNT_OF(policies); i++)
        expect_time(
            shell("STARPU_SCHED=%s " ON(v100, 1) "yoke workload mul --parts 1 --json", policies[i]),
            1.6e9 / 12e9 + 1.6e9 / 900e9, 1.005);
}

Test(simulated, each_of_eight_gpus_has_its_own_link)
{
    expect_time(shell(ON(v100, 8) "yoke workload mul --size 60000 --json"), 14.4e9 / 8 / 12e9,
                1.03);
}

Test(simulated, a_short_loop_is_no_slower_for_having_more_gpus)
{
    for (int order = 500; order <= 8000; order *= 4) {
        const double alone =
            number_in(shell(ON(v100, 1) "yoke workload cg --size %d --json", order), "seconds");
        cr_expect_leq(
            number_in(shell(ON(v100, 8) "yoke workload cg --size %d --json", order), "seconds"),
            1.001 * alone);
    }
}

Test(simulated, tiny_tasks_are_no_slower_for_having_more_gpus)
{
    static const char *const commands[] = {"workload mul --size 300", "workload vec --size 100000",
                                           "workload black-scholes --size 100"};
    for (int i = 0; i < COUNT_OF(commands); i++)
        cr_expect_leq(number_in(shell(ON(v100, 8) "yoke %s --json", commands[i]), "seconds"),
                      1.001 *
                          number_in(shell(ON(v100, 1) "yoke %s --json", commands[i]), "seconds"),
                      "%s", commands[i]);
}

Test(simulated, two_slabs_load_and_step_side_by_side)
{
    const struct outcome outcome = shell(
        ON(v100, 2) "yoke-bench placement --quick --workload hotspot --json | grep hand | tail -1");
    const double bound = number_in(outcome, "lower_bound_seconds");
    cr_expect_lt(number_in(outcome, "default_seconds"), 1.8 * bound, "%s", outcome.out);
    cr_expect_lt(number_in(outcome, "peer_seconds"), 1.8 * bound, "%s", outcome.out);
}

Test(simulated, a_factorisation_takes_its_flops_at_its_precisions_peak)
{
    const double flops = pow(16384, 3) / 3;
    expect_time(shell(ON(idgraf, 1) "yoke cholesky --size 16384 --tile 2048 --json"), flops / 515e9,
                1.05);
    expect_time(shell(ON(sirocco, 1) "yoke cholesky --size 16384 --tile 2048 --float --json"),
                flops / 4.29e12, 1.15);
}

Test(simulated, every_app_repeats_is_labelled_and_gives_no_numerical_result)
{
    static const char *const commands[] = {"hotspot --size 40000 --steps 16 --devices 0,1,2,3",
                                           "fdtd --steps 10",
                                           "solve --size 20 --method cg --devices 0,1 --limit 10",
                                           "cholesky --size 100000 --tile 20000",
                                           "cholesky-batch --devices 0,1",
                                           "workload ml"};
    static const char *const results[] = {"\"mean", "error",  "residual", "status",
                                          "logdet", "failed", "total"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        const double seconds =
            number_in(shell(ON(v100, 4) "yoke %s --json", commands[i]), "seconds");
        const struct outcome again = shell(ON(v100, 4) "yoke %s --json", commands[i]);
        cr_expect(seconds > 0 && number_in(again, "seconds") == seconds, "%s", commands[i]);
        cr_expect(strstr(again.out, "\"simulated\": true, \"machine\": \"v100\", \"gpus\": 4"));
        for (int j = 0; j < COUNT_OF(results); j++)
            cr_expect_null(strstr(again.out, results[j]), "%s", again.out);
    }
}

Test(simulated, a_solver_chooses_the_layout_that_a_real_one_does)
{
    write_file("scattered.mtx", "%%MatrixMarket matrix coordinate real general\n"
                                "3 3 5\n1 1 4\n1 2 1\n2 2 4\n3 1 1\n3 3 4\n");
    static const char *const problems[] = {"--size 6", "scattered.mtx"};
    static const char *const layouts[] = {"\"diagonals\"", "\"rows\""};
    for (int i = 0; i < COUNT_OF(problems); i++) {
        cr_expect(strstr(shell("yoke solve %s --backend cpu --json", problems[i]).out, layouts[i]));
        const struct outcome outcome = shell(ON(v100, 1) "yoke solve %s --json", problems[i]);
        cr_expect(strstr(outcome.out, layouts[i]), "%s", outcome.out);
        cr_expect_eq(number_in(outcome, "matvecs"), 100);
    }
}

Test(simulated, no_peer_beats_the_bound_and_the_hand_is_near_it)
{
    const struct outcome outcome =
        shell(ON(sirocco, 4) "yoke-bench placement --quick --workload vec --json");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    int rows = 0;
    for (const char *next = outcome.out; *next; next = strchr(next, '\n') + 1) {
        json_t *line = json_loads(next, JSON_DISABLE_EOF_CHECK, nullptr);
        const char *peer;
        double ours, theirs, bound = 0;
        cr_assert(json_is_true(json_object_get(line, "simulated")));
        cr_assert_eq(json_unpack(line, "{ss sF sF s?F}", "peer", &peer, "seconds", &ours,
                                 "peer_seconds", &theirs, "lower_bound_seconds", &bound),
                     0);
        cr_expect_geq(fmin(ours, theirs), bound, "%s", peer);
        if (bound && strcmp(peer, "hand-placed") == 0)
            cr_expect_lt(theirs, 1.02 * bound);
        rows += bound > 0;
        json_decref(line);
    }
    cr_assert_eq(rows, 3 * 6, "1, 2 and 4 GPUs, and six peers");
}

Test(simulated, mistakes_are_named)
{
    expect_refusal(shell(ON(h100, 1) "yoke info"), 2, "v100, sirocco, idgraf");
    expect_refusal(shell(ON(sirocco, 5) "yoke info"), 2, "from 0 to 4 GPUs");
    expect_refusal(shell(ON(v100, two) "yoke info"), 2, "not 'two'");
    expect_refusal(shell(ON(v100, 1) "yoke hotspot --out heat"), 2, "computes nothing");
    expect_refusal(shell("YOKE_CHECK=1 " ON(v100, 1) "yoke fdtd"), 2, "is simulated");
    expect_refusal(shell(ON(v100, 1) "yoke-bench stencil"), 2, "are: placement");
    expect_refusal(shell(ON(v100, 1) "yoke-bench placement --workload lu"), 2, "no workload 'lu'");
    expect_refusal(shell(ON(v100, 1) "yoke-bench placement --workload cg --size 3"), 2, "16 parts");
    expect_refusal(shell(ON(v100, 0) "yoke-bench placement"), 3, "no worker");
}
