#include "race.h"

#include "bench.h"
#include "report.h"

#include <string.h>

enum { MAX_RUNNERS = 7, FEWEST_ROUNDS = 3, MOST_ROUNDS = 21 };

/* Rounds beyond the fewest are taken while the race is shorter than this. */
#define SHORT_RACE_SECONDS 0.25

/* Runners in the same memory share a stage. */
static struct stage *find_stage(struct stage *stages, const struct problem *problem,
                                const struct memory *memory)
{
    while (stages->memory && stages->memory != memory)
        stages++;
    if (!stages->memory)
        *stages = stage_open(problem, memory);
    return stages;
}

static double take_turn(struct runner *runner, const struct stage *stage, bool is_last)
{
    stage_restore(stage);
    const uint64_t compiled = yoke_stats_read().compile_microseconds;
    const double seconds = runner->run(stage, &runner->remarks);
    runner->compile_seconds += 1e-6 * (double)(yoke_stats_read().compile_microseconds - compiled);
    stage_check_info(stage, runner->name);
    if (is_last)
        runner->residual = stage_check_answer(stage, runner->name);
    return seconds;
}

void race_runners(const struct problem *problem, struct runner *runners, int count)
{
    struct stage stages[MAX_RUNNERS] = {0};
    double times[MAX_RUNNERS][1 + MOST_ROUNDS], began = 0;
    int round = 0;
    for (bool is_last = false; !is_last; round++) {
        began = round == 1 ? yoke_seconds() : began;
        is_last = round == MOST_ROUNDS ||
                  (round >= FEWEST_ROUNDS && round % 2 == 1 &&
                   yoke_seconds() - began > SHORT_RACE_SECONDS * (settings.on_gpu ? 1 : 3));
        for (int i = 0; i < count; i++)
            if (runners[i].run)
                times[i][round] =
                    take_turn(&runners[i], find_stage(stages, problem, runners[i].memory), is_last);
    }
    for (int i = 0; i < count; i++) {
        if (runners[i].run)
            runners[i].seconds = median(times[i] + 1, round - 1);
        stage_close(&stages[i]);
    }
}

static double gflops(const struct problem *problem, double seconds)
{
    const struct yoke_batch_shape *shape = &problem->shape;
    return 1e-9 * (problem->solves ? 2.0 * (double)shape->length : shape->flops) / seconds;
}

static void report_json(const struct problem *problem, const struct runner *yoke,
                        const struct runner *peer, json_t *extras)
{
    json_t *line = begin_json_line(problem->workload, problem->shape.recipe.largest, yoke->seconds,
                                   peer->name, peer->seconds);
    json_object_update_new(
        line, json_pack("{sf sf sf sf sf ss}", "gflops", gflops(problem, yoke->seconds),
                        "peer_gflops", gflops(problem, peer->seconds), "residual", yoke->residual,
                        "peer_residual", peer->residual, "compile_seconds", yoke->compile_seconds,
                        "peer_variant", peer->remarks.variant));
    json_object_update(line, extras);
    print_json_line(line);
}

static void report_row(const struct problem *problem, const struct runner *yoke,
                       const struct runner *peer, json_t *extras)
{
    static bool has_heading;
    if (!has_heading)
        printf("%s on %s; medians, in ms\n%-20s %6s %9s %8s  %-18s %9s %8s\n", settings.backend,
               settings.device, "workload", "size", "yoke", "GFLOP/s", "peer", "its time",
               "speed-up");
    has_heading = true;
    printf("%-20s %6d %9.3f %8.1f  %-18s %9.3f %7.2fx", problem->workload,
           problem->shape.recipe.largest, 1e3 * yoke->seconds, gflops(problem, yoke->seconds),
           peer->name, 1e3 * peer->seconds, peer->seconds / yoke->seconds);
    const char *key;
    json_t *value;
    json_object_foreach(extras, key, value) {
        const char *unit = strstr(key, "_seconds");
        if (unit)
            printf("  %.*s %.3f", (int)(unit - key), key, 1e3 * json_number_value(value));
        else
            printf("  %s %g", key, json_number_value(value));
    }
    printf("  (%s)", peer->remarks.variant);
}

void report_runners(const struct problem *problem, const struct runner *yoke,
                    const struct runner *peer, json_t *extras)
{
    (settings.json ? report_json : report_row)(problem, yoke, peer, extras);
    end_line();
}
