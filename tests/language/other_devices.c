/* What can be checked with no device: AMD's compiler, and the lines that a debugger reads. */

#include "stencil/gpu_texts.h"
#include "support/shell.h"

static void compile_for_amd(const char *name, const char *text)
{
    write_file("kernel.cl", text);
    const struct outcome outcome =
        shell("clang -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -w "
              "-O1 -S kernel.cl && grep -q yoke_small kernel.s");
    cr_assert_eq(outcome.status, 0, "%s: %s", name, outcome.err);
}

Test(other_devices, every_kernel_compiles_for_an_amd_gpu)
{
    only_on("opencl");
    if (shell("clang --version").status != 0)
        cr_skip_test("clang is not installed");
    struct yoke_kernel *kernels[] = {ALL_KERNELS(ADDRESS_OF)};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        char *text;
        const yoke_status status = yoke_kernel_text(kernels[i], "opencl", &text);
        if (status == YOKE_NO_DEVICE)
            cr_skip_test("%s", yoke_last_error());
        OK(status);
        compile_for_amd(kernels[i]->name, text);
        free(text);
    }
    visit_stencil_texts("opencl", compile_for_amd);
}

Test(other_devices, cpu_code_carries_its_source_lines)
{
    only_on("cpu");
    const struct outcome outcome =
        shell("YOKE_CACHE_DIR=cache yoke hotspot --size 4 && readelf --debug-dump=decodedline "
              "cache/* | grep -E '^hotspot.kernel.h +[0-9]+'");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
}
