#include "policies/registry.h"

#include "machine.h"
#include "policies/greedy/greedy.h"
#include "policies/queue.h"
#include "support/error.h"
#include "support/util.h"

#include <stdio.h>
#include <string.h>

static struct starpu_sched_policy *const own_policies[] = {
    &yoke_default_policy, &yoke_graph_batch_policy, &yoke_greedy_policy};

static struct starpu_sched_policy *policy_at(int index)
{
    if (index < COUNT_OF(own_policies))
        return index < 0 ? nullptr : own_policies[index];
    struct starpu_sched_policy **stock = starpu_sched_get_predefined_policies();
    for (index -= COUNT_OF(own_policies); *stock && index > 0; index--)
        stock++;
    return *stock;
}

bool yoke_scheduler_at(int index, struct yoke_scheduler_info *info)
{
    const struct starpu_sched_policy *policy = policy_at(index);
    if (policy)
        *info = (struct yoke_scheduler_info){policy->policy_name, policy->policy_description,
                                             yoke_policy_batches(policy),
                                             index < COUNT_OF(own_policies)};
    return policy != nullptr;
}

static yoke_status prepare_own_policy(void)
{
    if (yoke_queue_in_use())
        return yoke_fail(YOKE_INVALID, "Yoke's policies serve one scheduling context at a time");
    return yoke_greedy_choose_rule();
}

struct starpu_sched_policy *yoke_scheduler_policy(const char *name)
{
    for (int i = 0; name && i < COUNT_OF(own_policies); i++)
        if (strcmp(own_policies[i]->policy_name, name) == 0)
            return prepare_own_policy() == YOKE_OK ? own_policies[i] : nullptr;
    return nullptr;
}

yoke_status yoke_scheduler_find(const char *name, struct starpu_sched_policy **policy)
{
    char names[2048] = "";
    for (int i = 0; (*policy = policy_at(i)); i++) {
        if (strcmp((*policy)->policy_name, name) == 0)
            return yoke_greedy_choose_rule();
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                 (*policy)->policy_name);
    }
    if (getenv_or("STARPU_SCHED_LIB", nullptr))
        return YOKE_OK;
    return yoke_fail(YOKE_INVALID, "unknown scheduler '%s'; the schedulers are: %s", name, names);
}

const char *yoke_scheduler_name(void)
{
    return yoke_machine.running ? starpu_sched_get_sched_policy_in_ctx(0)->policy_name : nullptr;
}
