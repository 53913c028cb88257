#include "app.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_CODE = 256, HELP_COLUMN = 20 };

struct common_options common_options;
static bool wants_help;

static const struct app_option common[] = {
    {"backend", "B", "auto, cpu, cuda or opencl", .text = &common_options.backend},
    {"json", "", "print the result as one JSON object", .flag = &common_options.json},
    {"help", "", "print this text", .flag = &wants_help, .letter = 'h'},
    {0}};

static void print_help(const struct app *app, const struct app_option *const *options)
{
    printf("usage: yoke %s ", app->name);
    if (app->operand)
        printf("[%s] ", app->operand->placeholder);
    printf("[options]\n\n%s\n\n", app->summary);
    for (; *options; options++) {
        const struct app_option *option = *options;
        int used = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        used += printf("--%s %s", option->name, option->placeholder);
        printf("%*s%s\n", HELP_COLUMN - used, "", option->help);
    }
    puts("\nSTARPU_SCHED picks the scheduler, and YOKE_STATS=1 shows how work was batched.");
}

static void store(const struct app_option *option, bool is_short, const char *value)
{
    char spelling[32], *end;
    if (is_short)
        snprintf(spelling, sizeof spelling, "-%c", option->letter);
    else
        snprintf(spelling, sizeof spelling, "--%s", option->name);
    if (option->flag) {
        *option->flag = true;
    } else if (!*value) {
        fail(EXIT_USAGE, "%s has an empty value", spelling);
    } else if (option->text) {
        *option->text = value;
    } else if (option->real) {
        *option->real = strtod(value, &end);
        if (*end || !isfinite(*option->real))
            fail(EXIT_USAGE, "%s takes a number such as 0.5 or 1e-8, not '%s'", spelling, value);
    } else {
        errno = 0;
        *option->number = strtol(value, &end, 10);
        if (*end || errno || *option->number < option->least || *option->number > option->most)
            fail(EXIT_USAGE, "%s takes a whole number from %ld to %ld, not '%s'", spelling,
                 option->least, option->most, value);
    }
}

int read_choice(const char *option, const char *text, const char *const *names)
{
    char list[256] = "";
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], text) == 0)
            return i;
        const char *joint = !i ? "" : names[i + 1] ? ", " : " or ";
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", joint, names[i]);
    }
    fail(EXIT_USAGE, "--%s takes %s, not '%s'", option, list, text);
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

static void read_operand(const struct app *app, int count, char **words)
{
    if (count && !app->operand)
        fail(EXIT_USAGE, "%s takes options only, not '%s'; try --help", app->name, words[0]);
    if (count > 1)
        fail(EXIT_USAGE, "%s takes one %s, not also '%s'; try --help", app->name,
             app->operand->placeholder, words[1]);
    if (count)
        *app->operand->text = words[0];
}

void read_options(const struct app *app, int argc, char **argv)
{
    const struct app_option *options[MAX_OPTIONS + 1] = {0}, *by_letter[FIRST_CODE] = {0};
    struct option table[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 2] = ":", *letters_end = letters + 1;
    int count = 0;
    const struct app_option *const lists[] = {app->options[0], app->options[1], common};
    for (int list = 0; list < 3; list++)
        for (const struct app_option *next = lists[list]; next && next->name; next++) {
            table[count] = (struct option){next->name, !next->flag, nullptr, FIRST_CODE + count};
            options[count++] = next;
            if (!next->letter)
                continue;
            by_letter[(int)next->letter] = next;
            letters_end += sprintf(letters_end, "%c%s", next->letter, next->flag ? "" : ":");
        }

    for (int code; (code = getopt_long(argc, argv, letters, table, nullptr)) != -1;) {
        if (code >= FIRST_CODE)
            store(options[code - FIRST_CODE], false, optarg);
        else if (by_letter[code])
            store(by_letter[code], true, optarg);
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
    read_operand(app, argc - optind, argv + optind);
}
