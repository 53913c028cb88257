/* NVRTC needs no GPU, so every kernel is compiled for one wherever the toolkit is. */

#include "stencil/gpu_texts.h"
#include "support/fixture.h"

#include <nvrtc.h>

/* Every fourth is for the oldest GPU that CUDA 13 has. */
static void compile_for_nvidia(const char *name, const char *text)
{
    static int count;
    char log[1 << 16] = "";
    nvrtcProgram program;
    cr_assert_eq(nvrtcCreateProgram(&program, text, "<yoke>", 0, NULL, NULL), NVRTC_SUCCESS);
    const char *options[] = {count++ % 4 ? "-arch=sm_90" : "-arch=sm_75", "-default-device",
                             "-std=c++20", "-w"};
    const nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options), options);
    size_t size = sizeof log + 1;
    nvrtcGetProgramLogSize(program, &size);
    if (size <= sizeof log)
        nvrtcGetProgramLog(program, log);
    cr_expect_eq(result, NVRTC_SUCCESS, "%s: %.1500s", name, log);
    nvrtcDestroyProgram(&program);
}

Test(other_devices, every_kernel_compiles_for_an_nvidia_gpu)
{
    only_on("cuda");
    struct yoke_kernel *kernels[] = {ALL_KERNELS(ADDRESS_OF)};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        char *text;
        OK(yoke_kernel_text(kernels[i], "cuda", &text));
        compile_for_nvidia(kernels[i]->name, text);
        free(text);
    }
    visit_stencil_texts("cuda", compile_for_nvidia);
}
