#include "support/environment.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

static int assign(const char *name, const char *value)
{
    return value ? setenv(name, value, 1) : unsetenv(name);
}

yoke_status yoke_variable_set(struct yoke_saved_variable **list, const char *name,
                              const char *value)
{
    const char *saved = getenv(name);
    const size_t name_size = strlen(name) + 1, saved_size = saved ? strlen(saved) + 1 : 0;
    struct yoke_saved_variable *entry = malloc(sizeof *entry + name_size + saved_size);
    if (!entry)
        return yoke_fail_no_memory();
    entry->name = memcpy(entry + 1, name, name_size);
    entry->saved = saved ? memcpy(entry->name + name_size, saved, saved_size) : nullptr;
    entry->next = *list;
    *list = entry;
    return assign(name, value) == 0 ? YOKE_OK : yoke_fail_no_memory();
}

void yoke_variables_restore(struct yoke_saved_variable *list)
{
    while (list) {
        struct yoke_saved_variable *next = list->next;
        assign(list->name, list->saved);
        free(list);
        list = next;
    }
}
