#include "app.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

enum { MAX_OPTIONS = 32, FIRST_CODE = 256 };

struct common_options common_options;
static bool wants_help;

static const struct app_option common[] = {
    {"backend", "B", "auto, cpu, cuda or opencl", .text = &common_options.backend},
    {"json", "", "print the result as one JSON object", .flag = &common_options.json},
    {"help", "", "print this text", .flag = &wants_help},
    {0}};

static void print_help(const struct app *app, const struct app_option *const *options)
{
    printf("usage: yoke %s [options]\n\n%s\n\n", app->name, app->summary);
    for (; *options; options++) {
        const int used = printf("  --%s %s", (*options)->name, (*options)->placeholder);
        printf("%*s%s\n", 18 - used, "", (*options)->help);
    }
    puts("\nSTARPU_SCHED picks the scheduler, and YOKE_STATS=1 shows how work was batched.");
}

static void store(const struct app_option *option, const char *value)
{
    if (option->flag) {
        *option->flag = true;
    } else if (!*value) {
        fail(EXIT_USAGE, "--%s has an empty value", option->name);
    } else if (option->text) {
        *option->text = value;
    } else {
        char *end;
        errno = 0;
        *option->number = strtol(value, &end, 10);
        if (*end || errno || *option->number < option->least || *option->number > option->most)
            fail(EXIT_USAGE, "--%s takes a whole number from %ld to %ld, not '%s'", option->name,
                 option->least, option->most, value);
    }
}

void read_options(const struct app *app, int argc, char **argv)
{
    const struct app_option *options[MAX_OPTIONS + 1] = {0};
    struct option table[MAX_OPTIONS + 1] = {0};
    int count = 0;
    for (int list = 0; list < 2; list++)
        for (const struct app_option *next = list ? common : app->options; next->name; next++) {
            table[count] = (struct option){next->name, !next->flag, NULL, FIRST_CODE + count};
            options[count++] = next;
        }

    for (int code; (code = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (code >= FIRST_CODE)
            store(options[code - FIRST_CODE], optarg);
        else if (code == 'h')
            wants_help = true;
        else if (code == ':')
            fail(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
        else if (optopt && optopt < FIRST_CODE)
            fail(EXIT_USAGE, "%s has no option -%c; try --help", app->name, optopt);
        else
            fail(EXIT_USAGE, "%s has no option %s; try --help", app->name, argv[optind - 1]);
    }
    if (wants_help) {
        print_help(app, options);
        exit(EXIT_DONE);
    }
    if (optind < argc)
        fail(EXIT_USAGE, "%s takes options only, not '%s'; try --help", app->name, argv[optind]);
}
