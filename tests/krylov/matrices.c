/* Public matrices, against what SciPy's solvers do with them. */

#include "formats/matrix_market.h"
#include "systems.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(matrices, .init = start, .fini = stop_solving);

static const char *data_path(const char *name)
{
    static char path[PATH_MAX];
    if (!getenv("YOKE_TEST_DATA"))
        cr_skip_test("YOKE_TEST_DATA is not set");
    snprintf(path, sizeof path, "%s/%s", getenv("YOKE_TEST_DATA"), name);
    return path;
}

/* Calls `check` for each real matrix that EXPECTED.tsv gives a count for, and returns how many. */
static int for_counts(const char *quantity, void (*check)(struct system *system, int count))
{
    FILE *table = fopen(data_path("EXPECTED.tsv"), "re");
    cr_assert(table);
    int found = 0;
    char *line = nullptr, name[64], key[64], count[16];
    for (size_t size; getline(&line, &size, table) > 0;)
        if (sscanf(line, "%63s %63s %15[0-9]", name, key, count) == 3 &&
            strcmp(key, quantity) == 0 && !strstr(name, "young1c")) {
            struct system system = system_of(market_read_sparse(data_path(name)).csr);
            check(&system, (int)strtol(count, nullptr, 10));
            found++;
        }
    free(line);
    fclose(table);
    return found;
}

static void check_idr(struct system *system, int bicgstab_products)
{
    cr_assert_leq(converge(system, (struct yoke_solver_options){0}), 1.2 * bicgstab_products + 5);
}

Test(matrices, idr_solves_all_that_bicgstab_does)
{
    cr_assert_eq(for_counts("bicgstab_matvecs", check_idr), 10);
    cr_assert_eq(for_counts("bicgstab_jacobi_matvecs", check_idr), 10);
}

static void check_cg(struct system *system, int products)
{
    const int taken = converge(system, (struct yoke_solver_options){.method = YOKE_METHOD_CG});
    cr_assert_leq(abs(taken - products), 2 + products / 50);
}

Test(matrices, cg_takes_as_many_products_as_scipy)
{
    cr_assert_eq(for_counts("cg_jacobi_matvecs", check_cg), 4);
}
