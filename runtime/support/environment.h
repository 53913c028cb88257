/* Changes to the environment that last only while StarPU starts. Much of StarPU is set no other
 * way, and neither the program nor its children should see them afterwards. */
#pragma once

#include "yoke/status.h"

struct yoke_saved_variable {
    struct yoke_saved_variable *next;
    char *name, *saved;
};

/* Sets the variable, or unsets it if `value` is NULL, and adds its old value to the list. */
yoke_status yoke_variable_set(struct yoke_saved_variable **list, const char *name,
                              const char *value);
void yoke_variables_restore(struct yoke_saved_variable *list);
