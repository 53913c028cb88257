#include "support/shell.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *open_in_scratch(const char *name, const char *mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    FILE *file = fopen(path, mode);
    cr_assert(file, "cannot open %s", name);
    return file;
}

void write_file(const char *name, const char *text)
{
    FILE *file = open_in_scratch(name, "w");
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
}

char *read_file(const char *name)
{
    FILE *file = open_in_scratch(name, "r");
    char *text = nullptr;
    size_t size = 0;
    if (getdelim(&text, &size, '\0', file) < 0 && text)
        *text = '\0';
    fclose(file);
    return text;
}

struct outcome shell(const char *format, ...)
{
    static char *out, *err;
    char programs[PATH_MAX], *command;
    cr_assert(realpath("/proc/self/exe", programs));
    setenv("PROGRAMS", dirname(programs), 1);
    setenv("SCRATCH", scratch_folder(), 1);
    setenv("YOKE_BACKEND", backend(), 1);
    unsetenv("BXFI_MAP"); /* Criterion's way of telling a process that it is a test. */
    unsetenv("POCL_WORK_GROUP_SPECIALIZATION"); /* The programs get PoCL as users have it. */

    va_list arguments;
    va_start(arguments, format);
    cr_assert(vasprintf(&command, format, arguments) >= 0);
    va_end(arguments);
    write_file(".command", command);
    free(command);

    const int status =
        system("cd \"$SCRATCH\" && PATH=\"$PROGRAMS:$PATH\" timeout 150 sh .command >.out 2>.err");
    free(out);
    free(err);
    return (struct outcome){WEXITSTATUS(status), out = read_file(".out"), err = read_file(".err")};
}

void expect_refusal(struct outcome outcome, int status, const char *words)
{
    cr_assert(outcome.status == status && strstr(outcome.err, words),
              "expected status %d and '%s', but got %d and: %s", status, words, outcome.status,
              outcome.err);
    cr_assert_str_empty(outcome.out);
}

double number_in(struct outcome outcome, const char *key)
{
    cr_assert(!outcome.status && !*outcome.err, "status %d: %s", outcome.status, outcome.err);
    json_t *object = json_loads(outcome.out, 0, nullptr);
    cr_assert(json_is_number(json_object_get(object, key)), "no %s in: %s", key, outcome.out);
    const double number = json_number_value(json_object_get(object, key));
    json_decref(object);
    return number;
}

void need_backend(void)
{
    const struct outcome info = shell("yoke info");
    if (info.status == 3 && !backend_is("cpu"))
        cr_skip_test("%s", info.err);
}

void need_rodinia(void)
{
    if (!getenv("YOKE_TEST_DATA"))
        cr_skip_test("YOKE_TEST_DATA is not set");
    cr_assert_eq(shell("ln -s \"$YOKE_TEST_DATA\"/rodinia/* . && test -f temp_64").status, 0);
}
