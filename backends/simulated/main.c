/* Where a simulated program starts. starpu.h renames the program's own main(), and StarPU supplies
 * one that loads the machine first. This one comes before that, to choose the machine. */

#include "simulated/machines.h"
#include "support/util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

const struct yoke_simulated_machine *yoke_simulated_machine;

static bool choose_machine(const char *name)
{
    const struct yoke_simulated_machine *machine;
    for (machine = yoke_simulated_machines; machine->name; machine++)
        if (strcmp(machine->name, name) == 0) {
            yoke_simulated_machine = machine;
            return true;
        }
    fprintf(stderr, "yoke: unknown machine '%s'; the machines are:", name);
    for (machine = yoke_simulated_machines; machine->name; machine++)
        fprintf(stderr, " %s%c", machine->name, machine[1].name ? ',' : '\n');
    return false;
}

#undef main
[[gnu::visibility("default")]] int main(int argc, char **argv)
{
    if (!choose_machine(getenv_or("YOKE_MACHINE", yoke_simulated_machines->name)))
        return EXIT_USAGE;
    setenv("YOKE_MACHINE", yoke_simulated_machine->name, true);
    setenv("STARPU_HOSTNAME", yoke_simulated_machine->name, true);
    setenv("STARPU_PERF_MODEL_DIR", YOKE_MACHINES_FOLDER, true);

    /* SimGrid takes the arguments up to "--", and would answer --help itself. Its cleaning up would
     * crash a program that calls exit(). */
    char *const own[] = {argv[0], "--log=root.threshold:warning", "--cfg=debug/clean-atexit:no",
                         "--"};
    char *arguments[COUNT_OF(own) + argc];
    memcpy(mempcpy(arguments, own, sizeof own), argv + 1, (size_t)argc * sizeof *argv);
    int (*simulate)(int, char **) = dlsym(RTLD_NEXT, "main");
    return simulate(COUNT_OF(own) + argc - 1, arguments);
}
