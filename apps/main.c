/* yoke: the apps, behind one command. */

#include "app.h"

#include <string.h>

static const struct app *const apps[] = {&info_app,     &hotspot_app,  &fdtd_app,
                                         &solve_app,    &cholesky_app, &cholesky_batch_app,
                                         &workload_app, nullptr};

static void print_usage(FILE *stream)
{
    fputs("usage: yoke COMMAND [options]\n\n", stream);
    for (const struct app *const *app = apps; *app; app++)
        fprintf(stream, "  %-16s%s\n", (*app)->name, (*app)->summary);
    fputs("\nEach command takes --help.\n", stream);
}

static enum exit_status dispatch(int argc, char **argv)
{
    const char *command = argc ? argv[0] : "";
    for (const struct app *const *app = apps; *app; app++)
        if (strcmp((*app)->name, command) == 0) {
            read_options(*app, argc, argv);
            (*app)->run();
            return EXIT_DONE;
        }
    if (strcmp(command, "--version") == 0) {
        puts("yoke " YOKE_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (argc)
        fprintf(stderr, "yoke: unknown command '%s'\n", command);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    const enum exit_status status = dispatch(argc - 1, argv + 1);
    flush_results();
    return (int)status;
}
