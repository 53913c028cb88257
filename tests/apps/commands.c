/* The programs, as a user calls them. */

#include "support/shell.h"

TestSuite(commands, .init = need_backend);

Test(commands, info_lists_what_there_is)
{
    const struct outcome outcome = shell("yoke info --json");
    cr_assert_eq(number_in(outcome, "tasks"), 0);
    json_t *info = json_loads(outcome.out, 0, nullptr);
    const char *chosen, *second_scheduler;
    int cores;
    cr_assert_eq(json_unpack(info, "{ss s{si} s[{}{}{}] s[{}] s[ss]}", "backend", &chosen,
                             "topology", "cores", &cores, "backends", "devices", "schedulers",
                             &second_scheduler, &second_scheduler),
                 0);
    cr_assert_str_eq(chosen, backend());
    cr_assert_str_eq(second_scheduler, "graph-batch");
    cr_assert_geq(cores, 1);
    json_decref(info);
    cr_assert(strstr(shell("yoke info").out, "not in use: "));
}

Test(commands, mistakes_have_their_exit_status)
{
    only_on("cpu");
    expect_refusal(shell("yoke"), 2, "usage");
    expect_refusal(shell("yoke hotpot"), 2, "unknown command 'hotpot'");
    expect_refusal(shell("yoke hotspot --sizes 3"), 2, "no option --sizes");
    expect_refusal(shell("yoke hotspot --size"), 2, "--size needs a value");
    expect_refusal(shell("yoke hotspot --size 0"), 2, "from 1 to 1000000");
    expect_refusal(shell("yoke hotspot --steps 1e3"), 2, "not '1e3'");
    expect_refusal(shell("yoke hotspot --temp t"), 2, "go together");
    expect_refusal(shell("yoke hotspot --out no/folder"), 2, "cannot write no/folder");
    expect_refusal(shell("yoke hotspot --size 2 --out /dev/full"), 3, "No space left");
    expect_refusal(shell("yoke hotspot --backend metal"), 2, "unknown backend 'metal'");
    expect_refusal(shell("STARPU_SCHED=quick yoke hotspot"), 2, "graph-batch");
    expect_refusal(shell("CUDA_VISIBLE_DEVICES= yoke hotspot --backend cuda"), 3, "backend cuda: ");
    expect_refusal(shell("yoke hotspot --form fast"), 2, "not 'fast'");
    expect_refusal(shell("yoke hotspot --devices 0,7"), 3, "no device 7");
    expect_refusal(shell("yoke hotspot --devices 0,0 --size 5"), 2, "2 slabs need 6 cells");
    expect_refusal(shell("yoke hotspot --size 900000"), 3, "needs 6035.0 GiB");
    cr_assert(strstr(shell("yoke hotspot --help").out, "--power F"));
}

Test(commands, stats_say_why_a_loop_was_not_batched)
{
    const struct outcome outcome =
        shell("YOKE_STATS=1 STARPU_SCHED=lws yoke hotspot --size 8 --steps 29 --form plain");
    cr_assert(strstr(outcome.err, "31 kernels in 31 tasks"), "%s", outcome.err);
    cr_assert(strstr(outcome.err, "x31: not grouped: the scheduler is one of StarPU's"));
}

Test(commands, the_examples_check_their_own_results)
{
    static const char *const names[] = {"first", "diffusion", "transpose", "scan",    "alignment",
                                        "flow",  "phases",    "advection", "cholesky"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const struct outcome outcome = shell("example-%s", names[i]);
        cr_expect(!outcome.status && !*outcome.err, "%s: %s%s", names[i], outcome.out, outcome.err);
    }
}

Test(commands, sound_examples_pass_yoke_check)
{
    const struct outcome outcome = shell("export YOKE_CHECK=1 STARPU_NCPU=1; example-transpose && "
                                         "example-alignment && yoke hotspot --size 50 --steps 5");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
}

Test(commands, the_benchmark_checks_its_peers)
{
    const struct outcome outcome =
        shell("yoke-bench batch --backend %s --quick --workload stencil --size 33 --json | tail -1",
              backend());
    cr_assert_gt(number_in(outcome, "peer_seconds"), 0);
    cr_assert_eq(number_in(outcome, "size"), 33);
}

Test(commands, the_benchmark_checks_a_split_grid)
{
    only_on("opencl");
    const struct outcome outcome =
        shell("POCL_DEVICES='pthread pthread' STARPU_NCUDA=0 yoke-bench stencil --backend opencl "
              "--quick --workload hotspot-slabs --size 33 --json");
    cr_assert_gt(number_in(outcome, "peer_seconds"), 0);
}

Test(commands, the_stencil_benchmark_checks_its_peers)
{
    static const char *const workloads[] = {"hotspot3d-cube", "fdtd-cube", "phases", "advection"};
    for (int i = 0; i < COUNT_OF(workloads); i++) {
        const struct outcome outcome =
            shell("yoke-bench stencil --backend %s --quick --workload %s --size 5 --json",
                  backend(), workloads[i]);
        cr_assert_gt(number_in(outcome, "updates_per_second"), 0);
    }
}

Test(commands, the_krylov_benchmark_checks_its_peers)
{
    static const char *const workloads[] = {"cg-poisson", "idr4-powerlaw"};
    for (int i = 0; i < COUNT_OF(workloads); i++) {
        const struct outcome outcome = shell(
            "yoke-bench krylov --backend %s --quick --workload %s --size 216 --json | tail -1",
            backend(), workloads[i]);
        cr_assert_gt(number_in(outcome, "peer_products"), 0);
    }
}
