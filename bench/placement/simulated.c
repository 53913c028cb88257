/* On a simulated machine: greedy placement beside a hand's, the paper's rules and StarPU's. */

#include "bench.h"
#include "placement/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <yoke/workloads.h>

enum { MAX_SUBJECTS = 16, GPU_COUNTS = 4, CHOLESKY_ORDER = 65536, STENCIL_SIDE = 12288 };

static int list_subjects(struct subject *subjects)
{
    struct subject all[MAX_SUBJECTS];
    struct yoke_workload_info info;
    int known = 0, count = 0;
    for (int i = 0; yoke_workload_at(i, &info); i++)
        for (int size = 0; size < (settings.quick || settings.size ? 1 : 2); size++)
            all[known++] = (struct subject){info.name, (int)info.paper_sizes[size], run_workload,
                                            BY_HAND_ON_HALF};
    all[known++] = (struct subject){"cholesky", CHOLESKY_ORDER, run_cholesky, BY_HAND};
    all[known++] = (struct subject){"hotspot", STENCIL_SIDE, run_stencil, BY_HAND};
    for (int i = 0; i < known; i++)
        if (!settings.workload || strcmp(settings.workload, all[i].name) == 0) {
            subjects[count] = all[i];
            subjects[count++].size = settings.size ? settings.size : all[i].size;
        }
    if (!count)
        die(2, "the placement suite has no workload '%s'", settings.workload);
    return count;
}

/* Gives how many of 1, 2, 4 and 8 GPUs the machine has. */
static int survey(struct links links[GPU_COUNTS])
{
    const struct trial probe = {.subject = {.name = "a copy", .run = probe_links},
                                .scheduler = "lws"};
    struct trial trials[GPU_COUNTS] = {probe};
    run_trials(trials, 1);
    snprintf(settings.device, sizeof settings.device, "%s", trials->found.device);
    const int gpus = trials->found.gpus;
    int count = 0;
    for (; count < GPU_COUNTS && 1 << count <= gpus; count++) {
        trials[count] = probe;
        trials[count].gpus = 1 << count;
    }
    run_trials(trials, count);
    for (int i = 0; i < count; i++)
        links[i] = trials[i].found.links;
    return count;
}

/* The inputs must arrive, the result must leave, and the kernels must run. All three may overlap,
 * but for the kernels that need every input. */
static double lower_bound(const struct finding *work, const struct links *links, int gpus)
{
    double up = 0, down = 0;
    for (int i = 0; i < gpus; i++) {
        up += links->up[i];
        down += links->down[i];
    }
    const double kernels = work->kernel_seconds / gpus;
    return fmax(fmax(kernels, work->result_bytes / down),
                work->input_bytes / up + work->late_share * kernels);
}

static struct trial entry_of(enum contestant who)
{
    const bool is_rule = who == ROUND_ROBIN || who == MINMAX;
    return (struct trial){.scheduler = contestant_names[is_rule ? GREEDY : who],
                          .rule = is_rule ? contestant_names[who] : nullptr};
}

/* Pinned tasks bypass the policy's placement. */
static struct trial entry_by_hand(enum tactic tactic)
{
    return (struct trial){.scheduler = tactic == BY_HAND_UNBATCHED ? "lws" : "graph-batch",
                          .tactic = tactic};
}

static struct row race(struct subject subject, int gpus, const struct links *links)
{
    struct trial trials[CONTESTANT_COUNT + BY_HAND_ON_HALF];
    int count = 0;
    for (enum contestant who = 0; who < CONTESTANT_COUNT; who++)
        trials[count++] = who == HAND_PLACED ? entry_by_hand(BY_HAND) : entry_of(who);
    for (enum tactic tactic = BY_HAND + 1; tactic <= subject.last_tactic; tactic++)
        trials[count++] = entry_by_hand(tactic);
    for (int i = 0; i < count; i++) {
        trials[i].subject = subject;
        trials[i].gpus = gpus;
        trials[i].links = links;
    }
    run_trials(trials, count);
    struct row row = {.subject = subject, .gpus = gpus};
    for (int i = 0; i < CONTESTANT_COUNT; i++)
        row.seconds[i] = trials[i].found.seconds;
    for (int i = CONTESTANT_COUNT; i < count; i++)
        row.seconds[HAND_PLACED] = fmin(row.seconds[HAND_PLACED], trials[i].found.seconds);
    return row;
}

void placement_suite(void)
{
    if (strcmp(settings.backend, "auto") != 0 && strcmp(settings.backend, "cuda") != 0)
        die(2, "a simulated machine's GPUs are on backend cuda, not %s", settings.backend);
    settings.backend = "cuda";
    settings.machine = getenv("YOKE_MACHINE");
    struct subject subjects[MAX_SUBJECTS];
    struct links links[GPU_COUNTS];
    const int subject_count = list_subjects(subjects), gpu_counts = survey(links);

    struct trial clockings[MAX_SUBJECTS];
    for (int i = 0; i < subject_count; i++)
        clockings[i] = (struct trial){
            .subject = subjects[i], .gpus = 1, .scheduler = "lws", .clocks_kernels = true};
    run_trials(clockings, subject_count);

    struct row rows[MAX_SUBJECTS * GPU_COUNTS], *row = rows;
    for (int i = 0; i < subject_count; i++)
        for (int doublings = 0; doublings < gpu_counts; doublings++, row++) {
            *row = race(subjects[i], 1 << doublings, &links[doublings]);
            row->one_gpu_seconds = row[-doublings].seconds[GREEDY];
            row->least_seconds = lower_bound(&clockings[i].found, &links[doublings], row->gpus);
            report_row(row);
        }
    report_summary(rows, (int)(row - rows));
}
