#include "tasks/workspace.h"

#include "machine.h"
#include "support/util.h"
#include "tasks/ordered.h"

/* An address picks the copy, and a simulated time must not depend on one. */
enum { SIZES = 32, COPIES = YOKE_SIMULATED ? 1 : 4 };

static struct yoke_lock lock;
static starpu_data_handle_t workspaces[YOKE_MAX_DEVICES * SIZES * COPIES];

starpu_data_handle_t yoke_workspace(const struct yoke_device *device, starpu_data_handle_t output,
                                    int count)
{
    const uint32_t rounded = (uint32_t)power_of_two_at_least((uint64_t)count);
    starpu_data_handle_t *workspace =
        &workspaces[(device->index * SIZES + __builtin_ctz(rounded)) * COPIES +
                    (int)(hash_word(0, (uintptr_t)output) % COPIES)];
    yoke_lock(&lock);
    if (!*workspace) {
        starpu_vector_data_register(workspace, -1, 0, rounded, sizeof(int));
        yoke_ordered(*workspace);
    }
    yoke_unlock(&lock);
    return *workspace;
}

void yoke_workspaces_free(void)
{
    for (int i = 0; i < COUNT_OF(workspaces); i++)
        if (workspaces[i]) {
            starpu_data_unregister_no_coherency(workspaces[i]);
            workspaces[i] = nullptr;
        }
}
