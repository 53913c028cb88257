/* Measures the two costs of batching, with graphs of a kernel that does nothing. */

#include "cuda/launch.h"
#include "support/cache.h"
#include "support/util.h"

#include <math.h>
#include <stdio.h>

enum { SHORT = 8, LONG = 256, LAUNCHES = 4096, REPEATS = 5 };

static const char idle_kernel[] = "extern \"C\" __global__ void idle() {\n"
                                  "#if __CUDA_ARCH__ >= 900\n"
                                  "asm volatile(\"griddepcontrol.launch_dependents;\");\n"
                                  "asm volatile(\"griddepcontrol.wait;\");\n"
                                  "#endif\n"
                                  "}\n";

struct probe {
    cudaKernel_t kernel;
    cudaStream_t stream;
    bool overlaps;
};

struct timing {
    double build, run;
};

/* Lowers `best` to this trial's times. Building includes the first launch, which uploads. */
static cudaError_t time_batches(struct probe probe, int size, struct timing *best)
{
    const struct yoke_geometry one_warp = {.groups = {1, 1, 1}, .lanes = {32, 1}};
    struct yoke_cuda_target target = {0};
    cudaGraphExec_t executable = nullptr;
    const double began = seconds_now();
    cudaError_t error = cudaGraphCreate(&target.graph, 0);
    for (int i = 0; !error && i < size; i++)
        error = yoke_cuda_launch_kernel(&target, probe.kernel, one_warp, nullptr, probe.overlaps);
    error = error ? error : cudaGraphInstantiate(&executable, target.graph, 0);
    error = error ? error : cudaGraphLaunch(executable, probe.stream);
    best->build = MIN(best->build, seconds_now() - began);

    cudaStreamSynchronize(probe.stream);
    const double built = seconds_now();
    for (int i = 0; !error && i < LAUNCHES / size; i++)
        error = cudaGraphLaunch(executable, probe.stream);
    error = error ? error : cudaStreamSynchronize(probe.stream);
    best->run = MIN(best->run, seconds_now() - built);
    if (executable)
        cudaGraphExecDestroy(executable);
    if (target.graph)
        cudaGraphDestroy(target.graph);
    return error;
}

static cudaError_t measure(struct probe probe, struct yoke_batch_model *model)
{
    struct timing small = {INFINITY, INFINITY}, large = small;
    cudaError_t error = cudaStreamCreateWithFlags(&probe.stream, cudaStreamNonBlocking);
    if (error)
        return error;
    for (int i = 0; !error && i < REPEATS; i++) {
        error = time_batches(probe, SHORT, &small);
        error = error ? error : time_batches(probe, LONG, &large);
    }
    cudaStreamDestroy(probe.stream);
    const int extra_replays = LAUNCHES / SHORT - LAUNCHES / LONG;
    /* The floors keep a disturbed measurement from turning graphs off. */
    model->node_seconds = MAX((large.build - small.build) / (LONG - SHORT), 0.2e-6);
    model->replay_seconds = MAX((small.run - large.run) / extra_replays, 0.5e-6);
    return error;
}

yoke_status yoke_cuda_find_batch_model(struct yoke_device *device)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    char maker[32];
    snprintf(maker, sizeof maker, "driver %d", driver);
    const char *key[] = {"batch model", device->name, nullptr};
    struct yoke_blob blob = {0};
    const bool known =
        yoke_cache_load(key, maker, &blob) && blob.size == sizeof device->batch_model;
    if (known)
        memcpy(&device->batch_model, blob.data, blob.size);
    free(blob.data);
    if (known)
        return YOKE_OK;

    blob = (struct yoke_blob){0};
    const yoke_status status = yoke_compile(&device->compiler, idle_kernel, &blob);
    AUTO_FREE char *binary = blob.data;
    YOKE_TRY(status);
    cudaLibrary_t library;
    YOKE_TRY(yoke_cuda_status(
        cudaLibraryLoadData(&library, binary, nullptr, nullptr, 0, nullptr, nullptr, 0),
        "load a kernel"));
    struct probe probe = {.overlaps = ((struct yoke_cuda_device *)device->state)->overlaps};
    cudaError_t error = cudaLibraryGetKernel(&probe.kernel, library, "idle");
    error = error ? error : measure(probe, &device->batch_model);
    cudaLibraryUnload(library);
    if (!error)
        yoke_cache_store(key, maker, &device->batch_model, sizeof device->batch_model);
    return yoke_cuda_status(error, "time its graphs");
}
