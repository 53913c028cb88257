/* The CUDA peers: plain launches on a stream, and a hand-written graph. */

#include "bench.h"
#include "cuda_context.h"

#include <cudaTypedefs.h>

void check(cudaError_t error)
{
    if (error)
        die(3, "CUDA peer: %s", cudaGetErrorString(error));
}

static void *driver_function(const char *name, unsigned version)
{
    void *function = nullptr;
    check(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
    return function;
}

void use_own_context(bool own)
{
    static CUcontext context;
    CUresult result;
    if (!own)
        result = ((PFN_cuCtxPopCurrent_v4000)driver_function("cuCtxPopCurrent", 4000))(nullptr);
    else if (context)
        result = ((PFN_cuCtxPushCurrent_v4000)driver_function("cuCtxPushCurrent", 4000))(context);
    else
        result = ((PFN_cuCtxCreate_v12050)driver_function("cuCtxCreate", 12050))(&context, nullptr,
                                                                                 0, 0);
    check((cudaError_t)result);
}

/* Returns how many steps it has queued. Building the graph is part of the time. */
static int replay(const struct workload *workload, void *const *fields, int batch,
                  cudaStream_t stream, cudaGraphExec_t *executable)
{
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    for (int step = 0; step < batch; step++)
        workload->cuda(workload, fields, step, stream);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(executable, graph, 0));
    for (int i = 0; i < workload->steps / batch; i++)
        check(cudaGraphLaunch(*executable, stream));
    check(cudaGraphDestroy(graph));
    return workload->steps / batch * batch;
}

static double run_cuda(const struct workload *workload, int batch, void *result)
{
    use_own_context(true);
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    void *fields[MAX_FIELDS] = {0};
    const int count = field_count(workload);
    for (int i = 0; i < count; i++) {
        const struct field *field = &workload->fields[i];
        check(cudaMalloc(&fields[i], field_bytes(field)));
        check(cudaMemcpy(fields[i], field->data, field_bytes(field), cudaMemcpyHostToDevice));
    }
    check(cudaDeviceSynchronize());

    cudaGraphExec_t executable = nullptr;
    const double began = yoke_seconds();
    int step = batch ? replay(workload, fields, batch, stream, &executable) : 0;
    for (; step < workload->steps; step++)
        workload->cuda(workload, fields, step, stream);
    check(cudaStreamSynchronize(stream));
    const double seconds = yoke_seconds() - began;

    check(cudaGetLastError());
    check(cudaMemcpy(result, fields[workload->result],
                     field_bytes(&workload->fields[workload->result]), cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; i++)
        check(cudaFree(fields[i]));
    if (executable)
        check(cudaGraphExecDestroy(executable));
    check(cudaStreamDestroy(stream));
    use_own_context(false);
    return seconds;
}

const struct contender stream_peer = {"stream", run_cuda, nullptr, {0}};
const struct contender cuda_peer = {"cuda", run_cuda, nullptr, {0}};
const struct contender cuda_graph_peer = {"cuda-graph", run_cuda, "batch", {20, 50, 100, 200}};
