#include "report.h"

#include "bench.h"

struct yoke_tiling latest_tiling;

static double share_of_copy(const struct comparison *comparison, double seconds)
{
    const struct workload *workload = comparison->workload;
    return workload->bytes * workload->steps / seconds / comparison->copy_bandwidth;
}

json_t *begin_json_line(const char *workload, int size, double seconds, const char *peer,
                        double peer_seconds)
{
    return json_pack("{ss ss si ss sf ss sf ss}", "suite", settings.suite, "workload", workload,
                     "size", size, "backend", settings.backend, "seconds", seconds, "peer", peer,
                     "peer_seconds", peer_seconds, "device", settings.device);
}

void print_json_line(json_t *line)
{
    json_dumpf(line, stdout, JSON_REAL_PRECISION(6));
    json_decref(line);
}

void end_line(void)
{
    putchar('\n');
    fflush(stdout);
}

static void report_json(const struct comparison *c)
{
    json_t *line = begin_json_line(c->workload->name, c->workload->size, c->seconds, c->peer->name,
                                   c->peer_seconds);
    json_object_update_new(line, json_pack("{si sf}", "steps", c->workload->steps,
                                           "compile_seconds", c->compile_seconds));
    const double updates = c->workload->cells * c->workload->steps;
    const int *tile = latest_tiling.tile;
    if (updates)
        json_object_update_new(
            line, json_pack("{sf sf si s[iii]}", "updates_per_second", updates / c->seconds,
                            "peer_updates_per_second", updates / c->peer_seconds, "depth",
                            latest_tiling.depth, "tile", tile[0], tile[1], tile[2]));
    if (c->batch)
        json_object_set_new(line, "batch", json_integer(c->batch));
    if (c->variant)
        json_object_set_new(line, "peer_variant",
                            json_sprintf("%s %d", c->peer->variant_meaning, c->variant));
    if (c->predicted_seconds)
        json_object_set_new(line, "predicted_seconds", json_real(c->predicted_seconds));
    if (c->copy_bandwidth) {
        json_object_set_new(line, "bandwidth_share", json_real(share_of_copy(c, c->seconds)));
        json_object_set_new(line, "peer_bandwidth_share",
                            json_real(share_of_copy(c, c->peer_seconds)));
    }
    print_json_line(line);
}

static void report_row(const struct comparison *c)
{
    static bool has_heading;
    if (!has_heading)
        printf("%s on %s; medians, in µs a step\n%-18s %9s %10s  %-14s %10s %8s\n",
               settings.backend, settings.device, "workload", "size", "yoke", "peer", "its time",
               "speed-up");
    has_heading = true;
    const double scale = 1e6 / c->workload->steps;
    printf("%-18s %9d %10.2f  %-14s %10.2f %7.2fx", c->workload->name, c->workload->size,
           scale * c->seconds, c->peer->name, scale * c->peer_seconds,
           c->peer_seconds / c->seconds);
    if (c->workload->cells)
        printf("  %.3g G updates/s at depth %d",
               1e-9 * c->workload->cells * c->workload->steps / c->seconds, latest_tiling.depth);
    if (c->variant)
        printf("  %s %d", c->peer->variant_meaning, c->variant);
    if (c->predicted_seconds)
        printf("  model %.2f, chosen %d", scale * c->predicted_seconds, c->batch);
    if (c->copy_bandwidth)
        printf("  %.0f%% and %.0f%% of copy", 100 * share_of_copy(c, c->seconds),
               100 * share_of_copy(c, c->peer_seconds));
}

void report(const struct comparison *comparison)
{
    (settings.json ? report_json : report_row)(comparison);
    end_line();
}
