#include "kernels/program.h"

#include "kernels/kernel.h"
#include "kernels/text.h"
#include "support/error.h"
#include "support/util.h"
#include "tasks/redux.h"
#include "tasks/single.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, yoke_kernel_state) states;

static yoke_status fill_state(struct yoke_kernel_state *state)
{
    if (!state->wrapped) {
        state->where = yoke_machine.allowed;
        state->codelet = (struct starpu_codelet){.name = state->kernel->name,
                                                 .where = state->where,
                                                 .nbuffers = STARPU_VARIABLE_NBUFFERS};
        // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): modes are flags
        state->merger = (struct starpu_codelet){.name = state->kernel->name,
                                                .where = state->where,
                                                .nbuffers = 2,
                                                .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_R}};
        // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
        yoke_install_everywhere(&state->codelet, yoke_single_run);
        yoke_install_everywhere(&state->merger, yoke_redux_merge);
        YOKE_TRY(yoke_layout_build(state->kernel, &state->layout));
        state->uses_scratch = state->layout.reduction_count;
        for (int i = 0; i < yoke_machine.device_count; i++) {
            state->overrides[i] = yoke_override_find(&yoke_machine.devices[i], state->kernel->name);
            state->has_host_function |= state->overrides[i] != nullptr;
            state->uses_scratch |= state->overrides[i] && state->overrides[i]->uses_scratch;
        }
        return YOKE_OK;
    }

    state->has_host_function = state->uses_scratch = true;
    state->layout.name = state->kernel->name;
    state->layout.buffer_count = state->wrapped->nbuffers;
    /* A codelet that lacks the chosen backend still runs where it can, as under StarPU. */
    state->codelet = *state->wrapped;
    for (int i = 0; i < yoke_machine.device_count; i++) {
        const struct yoke_backend *backend = yoke_machine.devices[i].backend;
        if (backend->installed(state->wrapped)) {
            /* This marks it as asynchronous, which wrapping declares. */
            backend->install(&state->codelet, backend->installed(state->wrapped));
            state->where |= yoke_device_where(&yoke_machine.devices[i]);
        }
    }
    state->where &= state->wrapped->where ? state->wrapped->where : UINT32_MAX;
    if (state->where & yoke_machine.allowed)
        state->where &= yoke_machine.allowed;
    state->loaded = state->where;
    return YOKE_OK;
}

static yoke_status make_state(struct yoke_kernel *kernel)
{
    static uint64_t last_id;
    struct yoke_kernel_state *state = calloc(1, sizeof *state);
    if (!state)
        return yoke_fail_no_memory();
    state->kernel = kernel;
    state->id = ++last_id;
    state->wrapped = yoke_kernel_wrapped(kernel);
    const yoke_status status = fill_state(state);
    if (status != YOKE_OK) {
        free(state);
        return status;
    }
    LIST_INSERT_HEAD(&states, state, link);
    __atomic_store_n(&kernel->state, state, __ATOMIC_RELEASE);
    return YOKE_OK;
}

yoke_status yoke_kernel_get_state(struct yoke_kernel *kernel, struct yoke_kernel_state **state)
{
    if (!kernel)
        return yoke_fail(YOKE_INVALID, "the kernel is NULL");
    if ((*state = __atomic_load_n(&kernel->state, __ATOMIC_ACQUIRE)))
        return YOKE_OK;
    YOKE_TRY(yoke_require_running());
    pthread_mutex_lock(&lock);
    const yoke_status status = kernel->state ? YOKE_OK : make_state(kernel);
    *state = kernel->state;
    pthread_mutex_unlock(&lock);
    return status;
}

static yoke_status load_on(struct yoke_kernel_state *state, struct yoke_device *device)
{
    const struct yoke_override *override = state->overrides[device->index];
    if (override)
        return override->load
                   ? override->load(device, (size_t)state->layout.buffers[0].parameter->size,
                                    &state->programs[device->index])
                   : YOKE_OK;
    if (state->layout.together && !device->teams.can_meet)
        return yoke_fail(YOKE_NO_DEVICE, "kernel %s: its teams cannot meet on %s",
                         state->kernel->name, device->name);
    if (!device->backend->load)
        return YOKE_OK;
    /* A graph may be given more teams than a launch has, and those would never come. */
    state->escapes_capture |= state->layout.together;
    AUTO_FREE char *text = nullptr;
    YOKE_TRY(yoke_text_for_backend(state->kernel, &state->layout, device->backend,
                                   !yoke_machine.options.no_fma, &text));
    struct yoke_blob binary = {0};
    yoke_status status = yoke_compile(&device->compiler, text, &binary);
    if (status == YOKE_OK)
        status =
            device->backend->load(device, &state->layout, binary, &state->programs[device->index]);
    free(binary.data);
    return status == YOKE_OK ? YOKE_OK
                             : yoke_fail(status, "kernel %s on %s: %s", state->kernel->name,
                                         device->backend->name, yoke_last_error());
}

yoke_status yoke_programs_load(struct yoke_kernel_state *state, uint32_t where)
{
    if (!(where & ~state->loaded))
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < yoke_machine.device_count && status == YOKE_OK; i++)
        if (where & yoke_device_where(&yoke_machine.devices[i]) &&
            !(state->devices_loaded >> i & 1)) {
            status = load_on(state, &yoke_machine.devices[i]);
            state->devices_loaded |= (uint64_t)(status == YOKE_OK) << i;
        }
    if (status == YOKE_OK)
        state->loaded |= where;
    pthread_mutex_unlock(&lock);
    return status;
}

yoke_status yoke_kernel_load(struct yoke_kernel *kernel, const struct yoke_device *device)
{
    struct yoke_kernel_state *state;
    YOKE_TRY(yoke_kernel_get_state(kernel, &state));
    return yoke_programs_load(state, yoke_device_where(device));
}

void yoke_programs_unload(struct yoke_kernel *kernel)
{
    struct yoke_kernel_state *state = kernel->state;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < yoke_machine.device_count; i++)
        if (state->programs[i])
            (state->overrides[i] ? state->overrides[i]->unload
                                 : yoke_machine.devices[i].backend->unload)(state->programs[i]);
    LIST_REMOVE(state, link);
    kernel->state = nullptr;
    pthread_mutex_unlock(&lock);
    free(state);
}

void yoke_programs_unload_all(void)
{
    for (struct yoke_kernel_state *state = LIST_FIRST(&states), *next; state; state = next) {
        next = LIST_NEXT(state, link);
        yoke_programs_unload(state->kernel);
    }
}

uint32_t yoke_choose_backends(uint32_t where)
{
    if (!yoke_machine.batches)
        return where;
    for (int i = 0; i < yoke_machine.ranked; i++)
        if (where & yoke_device_where(yoke_machine.ranking[i]))
            return yoke_device_where(yoke_machine.ranking[i]);
    return where & -where;
}

yoke_status yoke_kernel_prepare(struct yoke_kernel *kernel)
{
    struct yoke_kernel_state *state;
    YOKE_TRY(yoke_kernel_get_state(kernel, &state));
    return yoke_programs_load(state, yoke_choose_backends(state->where));
}

yoke_status yoke_kernel_codelet(struct yoke_kernel *kernel, struct starpu_codelet **codelet)
{
    struct yoke_kernel_state *state;
    YOKE_TRY(yoke_kernel_get_state(kernel, &state));
    *codelet = &state->codelet;
    return yoke_programs_load(state, state->where);
}
