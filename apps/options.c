#include "app.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

int read_numbers(const char *option, const char *text, const char *example, int least, int most,
                 int *numbers)
{
    const char separator = example[strspn(example, "0123456789")];
    int count = 0;
    char *end;
    for (const char *next = text; count < most && isdigit((unsigned char)*next); next = end + 1) {
        const long number = strtol(next, &end, 10);
        if (number > INT_MAX)
            fail(EXIT_USAGE, "--%s has a number that is too large: '%s'", option, text);
        numbers[count++] = (int)number;
        if (!*end && count >= least)
            return count;
        if (tolower((unsigned char)*end) != separator)
            break;
    }
    fail(EXIT_USAGE, "--%s takes whole numbers in the form %s, not '%s'", option, example, text);
}

void read_options(const struct app *app, int argc, char **argv)
{
    const struct app_option *options[MAX_OPTIONS + 1] = {0};
    struct option table[MAX_OPTIONS + 1] = {0};
    int count = 0;
    const struct app_option *const lists[] = {app->options[0], app->options[1], common};
    for (int list = 0; list < 3; list++)
        for (const struct app_option *next = lists[list]; next && next->name; next++) {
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
