#include "cuda/device.h"
#include "cuda/graph_cache.h"
#include "cuda/launch.h"
#include "cuda/streams.h"
#include "support/util.h"

#include <cuda.h>
#include <stdio.h>

extern const char yoke_cuda_prelude[], yoke_cuda_entry_text[];
extern const struct yoke_override *const yoke_cuda_overrides[];

enum { POOL_BYTES_KEPT = 64 << 20 };

/* Setting a device creates its context. So a thread that had none is not sent back to device 0,
 * which may belong to another process. */
int yoke_cuda_enter(const struct yoke_device *device)
{
    typeof(cuCtxGetCurrent) *get_context = nullptr;
    CUcontext context = nullptr;
    int previous = device->id;
    cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void **)&get_context, CUDART_VERSION,
                                     cudaEnableDefault, nullptr);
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

/* The device's own pool gives its memory back at each synchronisation. */
static yoke_status create_pool(int device, cudaMemPool_t *pool)
{
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, device}};
    uint64_t kept = POOL_BYTES_KEPT;
    const cudaError_t error = cudaMemPoolCreate(pool, &properties);
    return yoke_cuda_status(
        error ? error : cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &kept),
        "create a memory pool");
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
    if (properties->memoryPoolsSupported)
        YOKE_TRY(create_pool(device->id, &state->pool));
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
    if (state && state->pool)
        cudaMemPoolDestroy(state->pool);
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

static yoke_status run_on_stream(struct yoke_device *device, void *stream,
                                 const struct yoke_sequence *sequence, void **scratch,
                                 size_t scratch_bytes)
{
    const struct yoke_cuda_device *state = device->state;
    YOKE_CUDA_USE(device);
    if (scratch_bytes)
        YOKE_TRY(
            yoke_cuda_status(cudaMallocFromPoolAsync(scratch, scratch_bytes, state->pool, stream),
                             "allocate scratch memory"));
    struct yoke_cuda_launcher launcher = {device, &(struct yoke_cuda_worker){0}, sequence,
                                          .target.stream = stream};
    unsigned extents[3];
    yoke_frame_extents(sequence->frames, extents);
    const yoke_status status = yoke_cuda_launch(
        &launcher, 0, yoke_cuda_geometry(&launcher, sequence->calls, extents), nullptr);
    if (scratch_bytes)
        cudaFreeAsync(*scratch, stream);
    return status;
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
    .run_on_stream = run_on_stream,
};
