/* NVRTC needs no GPU, so every kernel is compiled for one wherever the toolkit is. */

#include "stencil/gpu_texts.h"
#include "support/fixture.h"

#include <nvrtc.h>

static void compile_for(const char *architecture, const char *name, const char *text)
{
    char log[1 << 16] = "";
    nvrtcProgram program;
    cr_assert_eq(nvrtcCreateProgram(&program, text, "<yoke>", 0, nullptr, nullptr), NVRTC_SUCCESS);
    const char *options[] = {architecture, "-default-device", "-std=c++20", "-w"};
    const nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options), options);
    size_t size = sizeof log + 1;
    nvrtcGetProgramLogSize(program, &size);
    if (size <= sizeof log)
        nvrtcGetProgramLog(program, log);
    cr_expect_eq(result, NVRTC_SUCCESS, "%s: %.1500s", name, log);
    nvrtcDestroyProgram(&program);
}

/* Every fourth is for the oldest GPU that CUDA 13 has. */
static void compile_for_nvidia(const char *name, const char *text)
{
    static int count;
    compile_for(count++ % 4 ? "-arch=sm_90" : "-arch=sm_75", name, text);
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

Test(other_devices, the_tuned_cholesky_compiles_with_and_without_tensor_cores)
{
    extern const char cholesky_batch_text[], cholesky_tiles_text[];
    only_on("cuda");
    char *batch, *tiles;
    cr_assert_gt(asprintf(&batch, "#define REAL double\n#define UPPER 0\n%s", cholesky_batch_text),
                 0);
    cr_assert_gt(asprintf(&tiles, "#define REAL float\n#define UPPER 1\n%s", cholesky_tiles_text),
                 0);
    compile_for("-arch=sm_90", "batch", batch);
    compile_for("-arch=sm_80", "tiles", tiles);
    free(batch);
    free(tiles);
}
