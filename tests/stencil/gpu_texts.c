#include "stencil/gpu_texts.h"

#include "support/fixture.h"

#include <yoke/fdtd.h>

/* FDTD with a probe has several stages, fixed faces and reductions. */
void visit_stencil_texts(const char *backend_name,
                         void (*visit)(const char *name, const char *text))
{
    OK(yoke_init(&(struct yoke_options){.backend = "cpu", .cpu_workers = 1}));
    struct yoke_fdtd box = {.cells = {20, 20, 4}};
    for (int i = 0; i < 3; i++) {
        box.e[i] = new_vector(1600, sizeof(double));
        box.h[i] = new_vector(1600, sizeof(double));
        box.series[i] = new_vector(1, sizeof(double));
    }
    const struct yoke_stencil_options options[] = {
        {.tiling.form = YOKE_FORM_PLAIN},
        {.tiling = {YOKE_FORM_REGISTERS, 2, {8, 8, 4}, {2, 1, 2}}}};
    for (int i = 0; i < COUNT_OF(options); i++) {
        struct yoke_stencil *stencil;
        struct yoke_kernel *kernel;
        char *text;
        OK(yoke_fdtd_create(&box, &options[i], &stencil));
        OK(yoke_stencil_kernel(stencil, &kernel));
        OK(yoke_kernel_text(kernel, backend_name, &text));
        visit(i ? "the form in registers" : "the plain form", text);
        free(text);
        yoke_stencil_destroy(stencil);
    }
    stop();
}
