/* yoke-bench: Yoke beside its peers. */

#include "bench.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

struct settings settings = {.backend = "auto"};

static const char usage[] =
    "usage: yoke-bench SUITE [options]\n"
    "\n"
    "  batch            loops of one small kernel, from launch-bound to memory-bound\n"
    "  cholesky         one dense matrix by tiles, beside cuSOLVER or LAPACK\n"
    "  cholesky-batch   many matrices of uneven orders, beside cuSOLVER and LAPACK\n"
    "  kernels          team kernels, reductions, and loops whose values change\n"
    "  krylov           IDR(s) and CG, beside the same methods in library calls\n"
    "  placement        the five workloads, beside multi-stream CUDA; on a simulated\n"
    "                   machine, greedy on 1 to 8 GPUs beside other placements\n"
    "  stencil          the stencil interface, beside one-step kernels\n"
    "\n"
    "  --backend B      auto, cpu, cuda or opencl\n"
    "  --quick          fewer sizes and repeats\n"
    "  --json           one JSON object a line\n"
    "  --workload NAME  only this workload; cholesky-batch takes any of the form\n"
    "                   uniform|skewed|fixed-COUNT[-upper][-lda][-float|-solve]\n"
    "  --size N         only this size; all but kernels take any\n"
    "  --matrix F.mtx   krylov: only IDR(4), on this Matrix Market file\n"
    "  --tile T         cholesky: the side of Yoke's tiles\n"
    "  --sweep          batch: time each batch size, beside the model's prediction\n";

static const struct suite {
    const char *name;
    void (*run)(void);
} suites[] = {
#ifndef STARPU_SIMGRID
    {"batch", batch_suite},
    {"cholesky", cholesky_suite},
    {"cholesky-batch", cholesky_batch_suite},
    {"kernels", kernels_suite},
    {"krylov", krylov_suite},
    {"stencil", stencil_suite},
#endif
    {"placement", placement_suite},
    {0}};

static int read_positive(const char *option, const char *text)
{
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > INT32_MAX)
        die(2, "%s takes a positive whole number, not '%s'", option, text);
    return (int)number;
}

static const char *read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"backend", required_argument, nullptr, 'b'}, {"quick", no_argument, nullptr, 'q'},
        {"json", no_argument, nullptr, 'j'},          {"workload", required_argument, nullptr, 'w'},
        {"size", required_argument, nullptr, 'n'},    {"tile", required_argument, nullptr, 't'},
        {"sweep", no_argument, nullptr, 's'},         {"matrix", required_argument, nullptr, 'm'},
        {"help", no_argument, nullptr, 'h'},          {0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
        switch (option) {
        case 'b':
            settings.backend = optarg;
            break;
        case 'q':
            settings.quick = true;
            break;
        case 'j':
            settings.json = true;
            break;
        case 'w':
            settings.workload = optarg;
            break;
        case 'n':
            settings.size = read_positive("--size", optarg);
            break;
        case 't':
            settings.tile = read_positive("--tile", optarg);
            break;
        case 'm':
            settings.matrix = optarg;
            break;
        case 's':
            settings.sweep = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(0);
        default:
            die(2, "try --help");
        }
    }
    if (optind != argc - 1)
        die(2, "name one suite\n%s", usage);
    return argv[optind];
}

static void find_device(void)
{
    must(yoke_init(&(struct yoke_options){.backend = settings.backend}));
    settings.backend = yoke_backend_name();
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && strcmp(device.backend, settings.backend) != 0;)
        i++;
    snprintf(settings.device, sizeof settings.device, "%s", device.name);
    settings.on_gpu = device.accelerator;
    settings.cores = device.workers;
    settings.batch_model = device.batch_model;
    must(yoke_shutdown());
}

static const struct suite *find_suite(void)
{
    char names[256] = "";
    for (const struct suite *suite = suites; suite->name; suite++) {
        if (strcmp(suite->name, settings.suite) == 0)
            return suite;
        sprintf(strchr(names, '\0'), "%s%s", *names ? ", " : "", suite->name);
    }
    die(2, "unknown suite '%s'; the suites%s are: %s", settings.suite,
        yoke_is_simulated() ? " of a simulated machine" : "", names);
}

int main(int argc, char **argv)
{
    settings.suite = read_options(argc, argv);
    const struct suite *suite = find_suite();
    if (settings.tile && strcmp(suite->name, "cholesky") != 0)
        die(2, "--tile is for the cholesky suite");
    if (settings.matrix &&
        (strcmp(suite->name, "krylov") != 0 || settings.workload || settings.size))
        die(2, "--matrix is for the krylov suite, in place of --workload and --size");
    if (suite->run == placement_suite && settings.size && !settings.workload)
        die(2, "in the placement suite, --size needs --workload");
    /* A simulated StarPU starts only once in a process, which the suite's children need. */
    if (!yoke_is_simulated())
        find_device();
    if (settings.sweep && (strcmp(suite->name, "batch") != 0 || !settings.batch_model.node_seconds))
        die(2, "--sweep is for the batch suite, on a backend with graphs");
    suite->run();
    return 0;
}
