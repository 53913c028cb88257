#include "module.h"

#include "support/util.h"

#include <stdio.h>

bool yoke_cholesky_module_serves(const struct yoke_device *device)
{
    return starpu_cuda_get_device_properties((unsigned)device->first_worker)->major >= 8;
}

static unsigned stage_bytes(const struct yoke_cholesky_module *module)
{
    return TEAM_ELEMENTS * (unsigned)module->element_size;
}

static cudaError_t load(struct yoke_cholesky_module *module, int upper, struct yoke_blob binary)
{
    cudaLibrary_t library = nullptr;
    cudaError_t error =
        cudaLibraryLoadData(&library, binary.data, nullptr, nullptr, 0, nullptr, nullptr, 0);
    for (int i = 0; !error && i < COUNT_OF(module->entry_names); i++) {
        cudaKernel_t *entry = &module->entries[upper][i];
        error = cudaLibraryGetKernel(entry, library, module->entry_names[i]);
        if (!error)
            error =
                cudaKernelSetAttributeForDevice(*entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                (int)stage_bytes(module), module->device->id);
    }
    if (!error)
        module->libraries[upper] = library;
    else if (library)
        cudaLibraryUnload(library);
    return error;
}

static yoke_status compile(struct yoke_cholesky_module *module, int upper)
{
    AUTO_FREE char *text = nullptr;
    if (asprintf(&text, "#define REAL %s\n#define UPPER %d\n%s",
                 module->element_size == sizeof(float) ? "float" : "double", upper,
                 module->text) < 0)
        return yoke_fail_no_memory();
    struct yoke_blob binary = {0};
    yoke_status status = yoke_compile(&module->device->compiler, text, &binary);
    /* The stream may be under capture, which would otherwise forbid this. */
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (status == YOKE_OK)
        status = yoke_cuda_status(load(module, upper, binary), "load its tuned form");
    cudaThreadExchangeStreamCaptureMode(&mode);
    free(binary.data);
    return status;
}

yoke_status yoke_cholesky_module_launch(struct yoke_cholesky_module *module, cudaStream_t stream,
                                        struct yoke_cholesky_launch launch)
{
    pthread_mutex_lock(&module->lock);
    const yoke_status status =
        module->libraries[launch.upper] ? YOKE_OK : compile(module, launch.upper);
    pthread_mutex_unlock(&module->lock);
    YOKE_TRY(status);
    const struct yoke_cuda_device *state = module->device->state;
    const struct yoke_geometry geometry = {.groups = {launch.teams, 1, 1},
                                           .lanes = {TEAM_WARPS * SIDE, 1},
                                           .dynamic_bytes =
                                               launch.has_stages ? stage_bytes(module) : 0};
    return yoke_cuda_status(yoke_cuda_launch_kernel(&(struct yoke_cuda_target){.stream = stream},
                                                    module->entries[launch.upper][launch.entry],
                                                    geometry, &launch.argument,
                                                    launch.overlaps && state->overlaps),
                            "launch it");
}

void yoke_cholesky_module_close(struct yoke_cholesky_module *module)
{
    for (int upper = 0; upper < COUNT_OF(module->libraries); upper++)
        if (module->libraries[upper])
            cudaLibraryUnload(module->libraries[upper]);
}
