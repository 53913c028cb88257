#include "cuda/device.h"
#include "cuda/graph_cache.h"
#include "cuda/streams.h"
#include "support/util.h"

#include <cuda.h>
#include <stdio.h>

extern const char yoke_cuda_prelude[], yoke_cuda_entry_text[];
extern const struct yoke_override *const yoke_cuda_overrides[];

/* Setting a device creates its context. So a thread that had none is not sent back to device 0,
 * which may belong to another process. */
int yoke_cuda_enter(const struct yoke_device *device)
{
    __typeof__(cuCtxGetCurrent) *get_context = NULL;
    CUcontext context = NULL;
    int previous = device->id;
    cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void **)&get_context, CUDART_VERSION,
                                     cudaEnableDefault, NULL);
    if (get_context && get_context(&context) == CUDA_SUCCESS && context)
        cudaGetDevice(&previous);
    cudaSetDevice(device->id);
    return previous;
}

void yoke_cuda_leave(const int *previous)
{
    cudaSetDevice(*previous);
}

static yoke_status survey(struct yoke_saved_variable **environment, struct yoke_survey *found)
{
    (void)environment;
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    cudaGetLastError();
    found->devices = error ? 0 : MIN(count, STARPU_MAXCUDADEVS);
    found->missing = error == cudaErrorInsufficientDriver
                         ? "there is no NVIDIA driver, or it is older than the CUDA toolkit"
                     : error && error != cudaErrorNoDevice
                         ? cudaGetErrorString(error)
                         : "no NVIDIA GPU is visible; see nvidia-smi and CUDA_VISIBLE_DEVICES";
    return YOKE_OK;
}

static yoke_status open_device(struct yoke_device *device)
{
    struct yoke_cuda_device *state = device->state =
        calloc(1, sizeof *state + (size_t)device->workers * sizeof *state->workers);
    if (!state)
        return yoke_fail_no_memory();
    const struct cudaDeviceProp *properties =
        starpu_cuda_get_device_properties((unsigned)device->first_worker);
    snprintf(device->name, sizeof device->name, "%s", properties->name);
    device->accelerator = true;
    device->teams = (struct yoke_team_limits){
        properties->multiProcessorCount, properties->maxThreadsPerBlock,
        properties->sharedMemPerBlockOptin, properties->cooperativeLaunch};
    state->overlaps = properties->major >= 9;
    yoke_cuda_compiler_open(device, 10 * properties->major + properties->minor);

    YOKE_CUDA_USE(device);
    for (int i = 0; i < device->workers; i++) {
        YOKE_TRY(yoke_cuda_status(cudaMalloc(&state->workers[i].partials, YOKE_PARTIALS_BYTES),
                                  "allocate scratch memory"));
        YOKE_TRY(yoke_graph_cache_create(&state->workers[i].graphs));
        YOKE_TRY(yoke_streams_create(&state->workers[i].streams));
    }
    return yoke_cuda_find_batch_model(device);
}

static void close_device(struct yoke_device *device)
{
    struct yoke_cuda_device *state = device->state;
    YOKE_CUDA_USE(device);
    for (int i = 0; state && i < device->workers; i++) {
        yoke_graph_cache_destroy(state->workers[i].graphs);
        yoke_streams_destroy(state->workers[i].streams);
        cudaFree(state->workers[i].partials);
    }
    free(state);
}

static void install(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    codelet->cuda_funcs[0] = function;
    codelet->cuda_flags[0] = STARPU_CUDA_ASYNC;
}

static yoke_codelet_function installed(const struct starpu_codelet *codelet)
{
    return codelet->cuda_funcs[0];
}

static yoke_status drain(struct yoke_device *device)
{
    (void)device;
    return yoke_cuda_status(cudaStreamSynchronize(starpu_cuda_get_local_stream()),
                            "finish a kernel");
}

static yoke_status mark(struct yoke_device *device, void *stream, void **mark)
{
    YOKE_CUDA_USE(device);
    cudaEvent_t event;
    YOKE_TRY(yoke_cuda_status(cudaEventCreateWithFlags(&event, cudaEventDisableTiming),
                              "create an event"));
    const cudaError_t error = cudaEventRecord(event, stream);
    if (error)
        cudaEventDestroy(event);
    *mark = event;
    return yoke_cuda_status(error, "mark the program's stream");
}

static yoke_status follow(struct yoke_device *device, void *mark)
{
    (void)device;
    const cudaError_t error = cudaStreamWaitEvent(starpu_cuda_get_local_stream(), mark, 0);
    cudaEventDestroy(mark);
    return yoke_cuda_status(error, "wait for the program's stream");
}

const struct yoke_backend yoke_cuda_backend = {
    .version = YOKE_BACKEND_VERSION,
    .name = "cuda",
    .worker_type = STARPU_CUDA_WORKER,
    .starpu_name = "CUDA",
    .prelude = yoke_cuda_prelude,
    .entry = yoke_cuda_entry_text,
    .overrides = yoke_cuda_overrides,
    .flat_lanes = YOKE_SIMT_FLAT_LANES,
    .survey = survey,
    .open = open_device,
    .close = close_device,
    .install = install,
    .installed = installed,
    .load = yoke_cuda_load,
    .unload = yoke_cuda_unload,
    .run = yoke_cuda_run,
    .drain = drain,
    .mark = mark,
    .follow = follow,
};
