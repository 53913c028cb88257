#include "kernels/kernel.h"

#include "kernels/program.h"
#include "kernels/text.h"
#include "machine.h"
#include "support/error.h"
#include "support/util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

/* Has the C compiler work out the parameters, as it does at build time for an embedded kernel. */
static yoke_status describe(struct yoke_made_kernel *made, const char *name)
{
    AUTO_FREE char *text = nullptr;
    YOKE_TRY(yoke_text_for_description(made->kernel.defines, made->kernel.source, &text));
    struct utsname system;
    uname(&system);
    struct yoke_compiler compiler;
    YOKE_TRY(yoke_host_compiler_open(&compiler, system.machine, "-O0"));
    struct yoke_blob binary = {0};
    yoke_status status = yoke_compile(&compiler, text, &binary);
    yoke_host_compiler_close(&compiler);
    if (status == YOKE_OK)
        status = yoke_library_open(binary, &made->description);
    free(binary.data);
    if (status != YOKE_OK)
        return yoke_fail(status, "kernel %s: %s", name, yoke_last_error());

    char symbol[256];
    snprintf(symbol, sizeof symbol, "%s_yoke", name);
    const struct yoke_kernel *found = dlsym(made->description.handle, symbol);
    if (!found)
        return yoke_fail(YOKE_BAD_KERNEL, "the source has no YOKE_KERNEL(%s, ...)", name);
    made->kernel.name = found->name;
    made->kernel.parameters = found->parameters;
    made->kernel.parameter_count = found->parameter_count;
    made->kernel.cost = found->cost;
    struct yoke_layout layout;
    return yoke_kernel_is_stage(found) ? YOKE_OK : yoke_layout_build(&made->kernel, &layout);
}

static void discard(struct yoke_made_kernel *made)
{
    yoke_library_close(&made->description);
    free((char *)made->kernel.defines);
    free((char *)made->kernel.source);
    free(made);
}

static yoke_status create(const char *source, const char *name, const char *earlier_defines,
                          const char *const defines[], struct yoke_kernel **kernel)
{
    YOKE_TRY(yoke_require_running());
    if (!source || !name || !kernel)
        return yoke_fail(YOKE_INVALID, "a kernel needs a source, a name, and a place to go");
    struct yoke_made_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return yoke_fail_no_memory();
    made->kernel.source = strdup(source);
    yoke_status status = made->kernel.source ? yoke_text_for_defines(earlier_defines, defines,
                                                                     (char **)&made->kernel.defines)
                                             : yoke_fail_no_memory();
    if (status == YOKE_OK)
        status = describe(made, name);
    if (status == YOKE_OK)
        *kernel = &made->kernel;
    else
        discard(made);
    return status;
}

yoke_status yoke_kernel_create(const char *source, const char *name, const char *const defines[],
                               struct yoke_kernel **kernel)
{
    return create(source, name, "", defines, kernel);
}

yoke_status yoke_kernel_specialize(const struct yoke_kernel *base, const char *const defines[],
                                   struct yoke_kernel **kernel)
{
    return create(base ? base->source : nullptr, base ? base->name : nullptr,
                  base ? base->defines : "", defines, kernel);
}

yoke_status yoke_kernel_wrap(struct starpu_codelet *codelet, struct yoke_kernel **kernel)
{
    if (!codelet || codelet->nbuffers < 1 || codelet->nbuffers > YOKE_MAX_BUFFERS)
        return yoke_fail(YOKE_INVALID, "a wrapped codelet lists from 1 to %d buffers",
                         YOKE_MAX_BUFFERS);
    if (codelet->can_execute || codelet->specific_nodes || codelet->callback_func)
        return yoke_fail(YOKE_INVALID, "a codelet with can_execute, specific_nodes or a callback "
                                       "cannot share a task: submit it through StarPU");
    struct yoke_made_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return yoke_fail_no_memory();
    made->kernel.name = codelet->name ? codelet->name : "(wrapped codelet)";
    made->wrapped = codelet;
    *kernel = &made->kernel;
    return YOKE_OK;
}

/* Those destroyed where no wait is allowed. */
static _Atomic(struct yoke_made_kernel *) condemned;

void yoke_kernels_wait_and_sweep(void)
{
    struct yoke_made_kernel *made = atomic_exchange(&condemned, nullptr);
    starpu_task_wait_for_all();
    while (made) {
        struct yoke_made_kernel *next = made->next_condemned;
        if (made->kernel.state)
            yoke_programs_unload(&made->kernel);
        discard(made);
        made = next;
    }
}

void yoke_kernel_destroy(struct yoke_kernel *kernel)
{
    struct yoke_made_kernel *made = (struct yoke_made_kernel *)kernel;
    if (!kernel)
        return;
    if (!kernel->state) {
        discard(made);
        return;
    }
    made->next_condemned = condemned;
    while (!atomic_compare_exchange_weak(&condemned, &made->next_condemned, made))
        continue;
    if (yoke_may_wait())
        yoke_kernels_wait_and_sweep();
}

yoke_status yoke_kernel_text(struct yoke_kernel *kernel, const char *backend_name, char **text)
{
    if (!kernel || !kernel->source)
        return yoke_fail(YOKE_INVALID, "only a kernel in the kernel language has a text");
    const struct yoke_backend *backend;
    struct yoke_layout layout;
    YOKE_TRY(yoke_backend_find(backend_name, &backend));
    if (!backend->load)
        return yoke_fail(YOKE_NO_DEVICE, "backend %s is simulated, and compiles nothing",
                         backend_name);
    YOKE_TRY(yoke_layout_build(kernel, &layout));
    return yoke_text_for_backend(kernel, &layout, backend, !yoke_machine.options.no_fma, text);
}

struct yoke_cost yoke_launch_cost(const struct yoke_kernel *kernel, const void *frame)
{
    if (!kernel->cost)
        return (struct yoke_cost){0, 0};
    const struct yoke_range *range = frame;
    return kernel->cost((double)range->end[0] - range->begin[0],
                        (double)range->end[1] - range->begin[1],
                        (double)range->end[2] - range->begin[2], frame);
}

struct yoke_cost yoke_kernel_cost(const struct yoke_kernel *kernel, struct yoke_range range)
{
    alignas(YOKE_FRAME_ALIGNMENT) char frame[YOKE_MAX_FRAME] = {0};
    return yoke_launch_cost(kernel, memcpy(frame, &range, sizeof range));
}
