/* yoke_factor_batch as two launches, whatever the orders are: see device/batch.h. */

#include "module.h"
#include "support/util.h"

extern const char yoke_cuda_cholesky_batch_text[];

enum { FACTOR_SMALL, FACTOR_LARGE };

/* Small members share a warp once there are enough to fill the device so many times. */
enum { WAVES_TO_PACK = 8 };

static yoke_status load(const struct yoke_device *device, size_t element_size, void **state)
{
    struct yoke_cholesky_module *module = *state = malloc(sizeof *module);
    if (!module)
        return yoke_fail_no_memory();
    *module = (struct yoke_cholesky_module){device,
                                            element_size,
                                            yoke_cuda_cholesky_batch_text,
                                            {"factor_small", "factor_large"},
                                            .lock = PTHREAD_MUTEX_INITIALIZER};
    return YOKE_OK;
}

static void unload(void *module)
{
    yoke_cholesky_module_close(module);
    free(module);
}

static yoke_status run(const struct yoke_invocation *invocation)
{
    const struct yoke_binding *const *buffers = invocation->buffers;
    const struct yoke_batch_call *call = invocation->value;
    if (!call->count)
        return YOKE_OK;
    const int teams = TEAMS_A_UNIT * invocation->device->teams.units, warps = TEAM_WARPS * teams;
    const bool has_large = call->largest > SIDE;
    struct batch_arguments batch = {
        .call = *call,
        .values = buffers[0]->pointer,
        .starts = buffers[1]->pointer,
        .orders = buffers[2]->pointer,
        .strides = buffers[3]->pointer,
        .info = buffers[5]->pointer,
        .work = buffers[6]->pointer,
        .pack = call->largest <= DEPTH || call->count > WAVES_TO_PACK * warps ? TINY_PACK : 1,
        .warps = has_large ? warps : 0};
    const unsigned small_teams =
        (unsigned)howmany(call->count, TEAM_WARPS * batch.pack) + has_large;
    YOKE_TRY(yoke_cholesky_module_launch(
        invocation->state, invocation->stream,
        (struct yoke_cholesky_launch){FACTOR_SMALL, call->upper, small_teams, .argument = &batch}));
    if (!has_large)
        return YOKE_OK;
    return yoke_cholesky_module_launch(
        invocation->state, invocation->stream,
        (struct yoke_cholesky_launch){FACTOR_LARGE, call->upper, (unsigned)teams,
                                      .has_stages = true, .overlaps = true, .argument = &batch});
}

const struct yoke_override yoke_cuda_factor_batch = {.kernel = "yoke_factor_batch",
                                                     .serves = yoke_cholesky_module_serves,
                                                     .load = load,
                                                     .unload = unload,
                                                     .run = run};
