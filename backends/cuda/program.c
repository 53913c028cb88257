/* From text to machine code with NVRTC, and from that to kernels. */

#include "cuda/device.h"
#include "cuda/shared_memory.h"
#include "machine.h"
#include "support/util.h"

#include <nvrtc.h>
#include <stdio.h>

static yoke_status collect(nvrtcProgram program, nvrtcResult result, struct yoke_blob *binary)
{
    size_t size = 0;
    if (result == NVRTC_SUCCESS)
        nvrtcGetCUBINSize(program, &size);
    else
        nvrtcGetProgramLogSize(program, &size);
    if (!yoke_blob_allocate(binary, size))
        return yoke_fail_no_memory();
    if (result == NVRTC_SUCCESS) {
        nvrtcGetCUBIN(program, binary->data);
        return YOKE_OK;
    }
    nvrtcGetProgramLog(program, binary->data);
    return result == NVRTC_ERROR_COMPILATION
               ? yoke_fail(YOKE_BAD_KERNEL, "%s", binary->data)
               : yoke_fail(YOKE_SYSTEM_ERROR, "%s: %s", nvrtcGetErrorString(result), binary->data);
}

static yoke_status compile(const struct yoke_compiler *compiler, const char *text,
                           struct yoke_blob *binary)
{
    AUTO_FREE char *words = strdup(compiler->options);
    if (!words)
        return yoke_fail_no_memory();
    const char *options[16];
    int count = 0;
    for (char *rest = words; rest;)
        options[count++] = strsep(&rest, " ");

    nvrtcProgram program;
    if (nvrtcCreateProgram(&program, text, "<yoke>", 0, nullptr, nullptr) != NVRTC_SUCCESS)
        return yoke_fail_no_memory();
    const yoke_status status =
        collect(program, nvrtcCompileProgram(program, count, options), binary);
    nvrtcDestroyProgram(&program);
    return status;
}

void yoke_cuda_compiler_open(struct yoke_device *device, int capability)
{
    struct yoke_cuda_device *state = device->state;
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    snprintf(state->version, sizeof state->version, "NVRTC %d.%d", major, minor);
    snprintf(state->options, sizeof state->options,
             "-arch=sm_%d -default-device -std=c++20 -lineinfo -w -split-compile=4 -fmad=%s",
             capability, yoke_machine.options.no_fma ? "false" : "true");
    device->compiler = (struct yoke_compiler){.target = device->name,
                                              .options = state->options,
                                              .version = state->version,
                                              .compile = compile};
}

/* Asking for the attributes also loads the code, which would otherwise wait for a first launch. */
static yoke_status find_entry(const struct yoke_device *device, struct yoke_cuda_program *program,
                              const char *name, const char *suffix, cudaKernel_t *entry)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s", name, suffix);
    YOKE_TRY(yoke_cuda_status(cudaLibraryGetKernel(entry, program->library, symbol),
                              "find an entry point"));
    struct cudaFuncAttributes attributes;
    YOKE_TRY(yoke_cuda_status(cudaFuncGetAttributes(&attributes, *entry), "load an entry point"));
    program->limits.lanes = MIN(program->limits.lanes, attributes.maxThreadsPerBlock);
    if (!program->dynamic_bytes)
        return YOKE_OK;
    const size_t needed = program->dynamic_bytes + attributes.sharedSizeBytes;
    if (needed > device->teams.local_memory)
        return yoke_fail(YOKE_BAD_KERNEL, "its local arrays take %zu bytes, and the device has %zu",
                         needed, device->teams.local_memory);
    return yoke_cuda_status(
        cudaKernelSetAttributeForDevice(*entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        (int)program->dynamic_bytes, device->id),
        "reserve shared memory");
}

static yoke_status fill_program(const struct yoke_device *device, const struct yoke_layout *layout,
                                struct yoke_blob binary, struct yoke_cuda_program *program)
{
    static const char *const names[YOKE_CUDA_ENTRIES] = {"yoke_small", "yoke_large", "yoke_finish"};
    const unsigned units = (unsigned)device->teams.units;
    program->limits = (struct yoke_simt_limits){YOKE_MAX_LANES, YOKE_SMALL_GROUPS_PER_UNIT * units,
                                                YOKE_ROOMY_GROUPS_PER_UNIT * units, false};
    if (layout->local_bytes > YOKE_MOST_STATIC_BYTES)
        program->dynamic_bytes = (unsigned)MIN(layout->local_bytes, INT32_MAX);
    YOKE_CUDA_USE(device);
    YOKE_TRY(yoke_cuda_status(cudaLibraryLoadData(&program->library, binary.data, nullptr, nullptr,
                                                  0, nullptr, nullptr, 0),
                              "load a kernel"));
    for (int i = 0; i < (layout->reduction_count ? YOKE_CUDA_ENTRIES : YOKE_CUDA_FINISH); i++) {
        const char *name = names[layout->team && !layout->reduction_count ? YOKE_CUDA_SMALL : i];
        YOKE_TRY(find_entry(device, program, name, "", &program->direct[i]));
        YOKE_TRY(find_entry(device, program, name, "_in_graph", &program->in_graph[i]));
    }
    return YOKE_OK;
}

yoke_status yoke_cuda_load(struct yoke_device *device, const struct yoke_layout *layout,
                           struct yoke_blob binary, void **loaded)
{
    struct yoke_cuda_program *program = calloc(1, sizeof *program);
    if (!program)
        return yoke_fail_no_memory();
    const yoke_status status = fill_program(device, layout, binary, program);
    if (status == YOKE_OK)
        *loaded = program;
    else
        yoke_cuda_unload(program);
    return status;
}

void yoke_cuda_unload(void *loaded)
{
    struct yoke_cuda_program *program = loaded;
    if (program->library)
        cudaLibraryUnload(program->library);
    free(program);
}
