/* Changes to the environment that last only while StarPU starts. Much of StarPU is set no other
 * way, and neither the program nor its children should see them afterwards. */
#pragma once

#include "yoke/status.h"

struct yoke_override {
    struct yoke_override *next;
    char *name, *saved;
};

/* Sets the variable, or unsets it if `value` is NULL, and adds its old value to the list. */
yoke_status yoke_override(struct yoke_override **list, const char *name, const char *value);
void yoke_overrides_undo(struct yoke_override *list);
