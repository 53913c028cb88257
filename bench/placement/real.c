/* On one real GPU: the five workloads under the default policy, beside hand-written CUDA. */

#include "bench.h"
#include "peers/multi_stream.h"
#include "report.h"

#include <string.h>

enum { REPEATS = 5, QUICK_REPEATS = 3 };

struct outcome {
    const char *name;
    struct yoke_workload_shape shape;
    double first_seconds; /* Yoke's, with the allocations that StarPU keeps for later runs. */
    double seconds, peer_seconds, compile_seconds;
};

static double checked(struct yoke_workload *workload, const char *name, bool is_peer)
{
    double seconds;
    if (is_peer)
        seconds = multi_stream_run(name, workload);
    else
        must(yoke_workload_run(workload, nullptr, &seconds));
    struct yoke_workload_verdict verdict;
    must(yoke_workload_check(workload, &verdict));
    if (!(verdict.error <= verdict.tolerance))
        die(1, "%s: the result of %s has an error of %.3g", name, is_peer ? "multi-stream" : "yoke",
            verdict.error);
    return seconds;
}

static struct outcome race(const struct yoke_workload_spec *spec)
{
    start_yoke((struct yoke_options){0});
    struct yoke_workload *workload;
    must(yoke_workload_create(spec, &workload));
    struct outcome outcome = {.name = spec->name,
                              .shape = yoke_workload_shape(workload),
                              .first_seconds = checked(workload, spec->name, false)};
    checked(workload, spec->name, true);

    const int repeats = settings.quick ? QUICK_REPEATS : REPEATS;
    double ours[REPEATS], theirs[REPEATS];
    for (int i = 0; i < repeats; i++) {
        ours[i] = checked(workload, spec->name, false);
        theirs[i] = checked(workload, spec->name, true);
    }
    outcome.seconds = median(ours, repeats);
    outcome.peer_seconds = median(theirs, repeats);
    outcome.compile_seconds = 1e-6 * (double)yoke_stats_read().compile_microseconds;
    yoke_workload_destroy(workload);
    must(yoke_shutdown());
    return outcome;
}

static void report_outcome(const struct outcome *o)
{
    const double upload_rate = (double)o->shape.input_bytes / o->peer_seconds;
    if (settings.json) {
        json_t *line = begin_json_line(o->name, (int)o->shape.size, o->seconds, "multi-stream",
                                       o->peer_seconds);
        json_object_update_new(line,
                               json_pack("{si sf sf sf}", "parts", o->shape.parts, "first_seconds",
                                         o->first_seconds, "compile_seconds", o->compile_seconds,
                                         "peer_input_bytes_per_second", upload_rate));
        print_json_line(line);
    } else {
        printf("%-14s %10ld %10.2f %10.2f %13.2f %5.0f%% %13.1f", o->name, o->shape.size,
               1e3 * o->first_seconds, 1e3 * o->seconds, 1e3 * o->peer_seconds,
               100 * o->peer_seconds / o->seconds, 1e-9 * upload_rate);
    }
    end_line();
}

void placement_suite(void)
{
    if (strcmp(settings.backend, "cuda") != 0)
        die(2, "the placement suite needs a CUDA device, or a simulated machine: "
               "scripts/simulate v100 yoke-bench placement");
    if (!settings.json)
        printf("%s; medians, in ms from host data to a result on the host\n"
               "%-14s %10s %10s %10s %13s %6s %13s\n",
               settings.device, "workload", "size", "first run", "yoke", "multi-stream", "speed",
               "its GB/s in");
    struct yoke_workload_info info;
    int raced = 0;
    for (int i = 0; yoke_workload_at(i, &info); i++) {
        if (settings.workload && strcmp(settings.workload, info.name) != 0)
            continue;
        const struct outcome outcome = race(&(struct yoke_workload_spec){
            .name = info.name, .size = settings.size ? settings.size : info.paper_sizes[0]});
        report_outcome(&outcome);
        raced++;
    }
    if (!raced)
        die(2, "the placement suite has no workload '%s' for a real GPU", settings.workload);
}
