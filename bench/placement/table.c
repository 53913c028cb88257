#include "placement/table.h"

#include "bench.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Greedy's speed, as a share of the peer's, over all five workloads on the paper's machine. */
#define TARGET_MACHINE "v100"
#define MEAN_OF_HAND 0.95
#define LEAST_OF_HAND 0.85
#define MEAN_OF_MINMAX 1.2
#define MEAN_OF_HAND_INSTEAD 0.98

const char *const contestant_names[CONTESTANT_COUNT] = {
    "greedy", "yoke", "hand-placed", "round-robin", "minmax", "lws", "dmdas", "modular-heft"};

static void print_line(json_t *line, int gpus, json_t *more)
{
    json_object_update_new(line, json_pack("{sb ss si ss}", "simulated", true, "machine",
                                           settings.machine, "gpus", gpus, "scheduler",
                                           contestant_names[GREEDY]));
    json_object_update_new(line, more);
    print_json_line(line);
    end_line();
}

static int width_of(enum contestant contestant)
{
    return MAX((int)strlen(contestant_names[contestant]), 8);
}

static void print_heading(void)
{
    printf("Simulated machine %s, with %s; ms from host data to a result on the host\n"
           "%-14s %10s %4s %8s",
           settings.machine, settings.device, "workload", "size", "GPUs", "bound");
    for (enum contestant i = 0; i < CONTESTANT_COUNT; i++)
        printf(" %*s", width_of(i), contestant_names[i]);
    printf(" %8s\n", "of hand");
}

void report_row(const struct row *row)
{
    static bool has_heading;
    if (settings.json) {
        for (enum contestant peer = HAND_PLACED; peer < CONTESTANT_COUNT; peer++)
            print_line(begin_json_line(row->subject.name, row->subject.size, row->seconds[GREEDY],
                                       contestant_names[peer], row->seconds[peer]),
                       row->gpus,
                       json_pack("{sf sf}", "default_seconds", row->seconds[DEFAULT_POLICY],
                                 "lower_bound_seconds", row->least_seconds));
        return;
    }
    if (!has_heading)
        print_heading();
    has_heading = true;
    printf("%-14s %10d %4d %8.1f", row->subject.name, row->subject.size, row->gpus,
           1e3 * row->least_seconds);
    for (enum contestant i = 0; i < CONTESTANT_COUNT; i++)
        printf(" %*.1f", width_of(i), 1e3 * row->seconds[i]);
    printf(" %7.1f%%", 100 * row->seconds[HAND_PLACED] / row->seconds[GREEDY]);
    end_line();
}

/* Times are geometric means. A speed is the peer's time over ours. */
struct standing {
    double seconds, default_seconds, peer_seconds;
    double speed, least_speed;
    const char *worst;
};

/* CONTESTANT_COUNT stands for greedy on one GPU. */
static struct standing compare(const struct row *rows, int count, int gpus, enum contestant peer)
{
    struct standing standing = {.least_speed = INFINITY};
    double ours = 0, by_default = 0, theirs = 0, counted = 0;
    for (const struct row *row = rows; row < rows + count; row++) {
        if (row->gpus != gpus || row->subject.run != run_workload)
            continue;
        const double seconds = peer < CONTESTANT_COUNT ? row->seconds[peer] : row->one_gpu_seconds;
        ours += log(row->seconds[GREEDY]);
        by_default += log(row->seconds[DEFAULT_POLICY]);
        theirs += log(seconds);
        counted++;
        if (seconds / row->seconds[GREEDY] < standing.least_speed) {
            standing.least_speed = seconds / row->seconds[GREEDY];
            standing.worst = row->subject.name;
        }
    }
    standing.seconds = exp(ours / counted);
    standing.default_seconds = exp(by_default / counted);
    standing.peer_seconds = exp(theirs / counted);
    standing.speed = standing.peer_seconds / standing.seconds;
    return standing;
}

static void report_standing(const struct standing *s, int gpus, const char *peer)
{
    if (settings.json)
        print_line(begin_json_line("geometric-mean", 0, s->seconds, peer, s->peer_seconds), gpus,
                   json_pack("{sf sf sf ss}", "default_seconds", s->default_seconds, "speed",
                             s->speed, "least_speed", s->least_speed, "least_workload", s->worst));
    else
        printf("  against %-12s geometric mean %.3fx (yoke %.3fx), least %.3fx (%s)\n", peer,
               s->speed, s->peer_seconds / s->default_seconds, s->least_speed, s->worst);
}

static bool require(bool holds, int gpus, const char *target)
{
    fflush(stdout);
    if (!holds)
        fprintf(stderr, "yoke-bench: on %d GPUs, greedy misses its target: %s\n", gpus, target);
    return holds;
}

static bool judge(const struct row *rows, int count, int gpus)
{
    const struct standing hand = compare(rows, count, gpus, HAND_PLACED),
                          minmax = compare(rows, count, gpus, MINMAX),
                          alone = compare(rows, count, gpus, CONTESTANT_COUNT);
    if (!hand.worst)
        return true;
    if (!settings.json)
        printf("Greedy's simulated speed on %d GPUs, over the paper's workloads above\n", gpus);
    report_standing(&hand, gpus, contestant_names[HAND_PLACED]);
    report_standing(&minmax, gpus, contestant_names[MINMAX]);
    report_standing(&alone, gpus, "one-gpu");
    if (settings.workload || strcmp(settings.machine, TARGET_MACHINE) != 0)
        return true;
    bool is_met = require(hand.speed >= MEAN_OF_HAND, gpus, "a mean of 95% of hand-placed");
    is_met &= require(hand.least_speed >= LEAST_OF_HAND, gpus, "none under 85% of hand-placed");
    is_met &= require(alone.least_speed >= 1, gpus, "none slower than on one GPU");
    is_met &= require(minmax.speed >= MEAN_OF_MINMAX || hand.speed >= MEAN_OF_HAND_INSTEAD, gpus,
                      "a mean of 1.2 times minmax, or of 98% of hand-placed");
    return is_met;
}

void report_summary(const struct row *rows, int count)
{
    const bool on_four = judge(rows, count, 4), on_eight = judge(rows, count, 8);
    if (!on_four || !on_eight)
        die(1, "the simulated placement is below its targets");
}
