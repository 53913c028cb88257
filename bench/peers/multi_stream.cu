/* One stream uploads the parts, a second computes on each as it lands, and a third sends results
 * home. Kernels are fused wherever they can be, and once cg's matrix is whole, so is its product.
 */

#include "../../codelets/workloads/constants.h"

#include <algorithm>
#include <cstring>
#include <cub/block/block_reduce.cuh>
#include <yoke/workloads.h>

extern "C" {
#include "cuda_context.h"
#include "multi_stream.h"
}
#include "cuda_step.h"

namespace
{

constexpr int LANES = 256, CG_LANES = 1024, MOST_BLOCKS = 2048, CHUNK = 32;

/* Every thread gets the sum. */
template <int THREADS, typename T> __device__ T block_sum(T term)
{
    using Reduce = cub::BlockReduce<T, THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    __shared__ T total;
    const T sum = Reduce(storage).Sum(term);
    if (threadIdx.x == 0)
        total = sum;
    __syncthreads();
    return total;
}

__global__ void sum_squares(const float *__restrict__ x, const float *__restrict__ y, size_t count,
                            double *sum)
{
    double own = 0;
#pragma unroll 4
    for (size_t i = blockIdx.x * LANES + threadIdx.x; i < count; i += gridDim.x * LANES)
        own += x[i] * x[i] - y[i] * y[i];
    own = block_sum<LANES>(own);
    if (threadIdx.x == 0)
        atomicAdd(sum, own);
}

__global__ void price_calls(const double *__restrict__ stocks, double *calls, size_t count)
{
    const size_t i = (size_t)blockIdx.x * LANES + threadIdx.x;
    if (i >= count)
        return;
    const double d = (log(stocks[i] * (1 / YOKE_STRIKE)) + YOKE_INTEREST) * (1 / YOKE_VOLATILITY);
    calls[i] = stocks[i] * normcdf(d + YOKE_VOLATILITY / 2) -
               YOKE_STRIKE * exp(-YOKE_INTEREST) * normcdf(d - YOKE_VOLATILITY / 2);
}

__device__ void softmax(float (&scores)[YOKE_CLASSES])
{
    float highest = scores[0], total = 0;
#pragma unroll
    for (int c = 1; c < YOKE_CLASSES; c++)
        highest = fmaxf(highest, scores[c]);
#pragma unroll
    for (int c = 0; c < YOKE_CLASSES; c++)
        total += scores[c] = expf(scores[c] - highest);
#pragma unroll
    for (int c = 0; c < YOKE_CLASSES; c++)
        scores[c] /= total;
}

/* A thread takes one row through both classifiers, so x is read once. */
__global__ void classify(const float *__restrict__ x, const float *__restrict__ bayes_weights,
                         const float *__restrict__ ridge_weights, const float *__restrict__ scaling,
                         int *classes, int rows)
{
    __shared__ float tile[LANES][CHUNK + 1];
    __shared__ __align__(16) float weights[2][CHUNK * YOKE_CLASSES];
    const int lane = threadIdx.x, top = blockIdx.x * LANES;
    float bayes[YOKE_CLASSES], ridge[YOKE_CLASSES];
#pragma unroll
    for (int c = 0; c < YOKE_CLASSES; c++) {
        bayes[c] = bayes_weights[YOKE_FEATURES * YOKE_CLASSES + c];
        ridge[c] = ridge_weights[YOKE_FEATURES * YOKE_CLASSES + c];
    }
    for (int first = 0; first < YOKE_FEATURES; first += CHUNK) {
#pragma unroll
        for (int i = 0; i < CHUNK; i++) {
            const int row = i * (LANES / CHUNK) + lane / CHUNK, feature = lane % CHUNK;
            tile[row][feature] =
                x[(size_t)min(top + row, rows - 1) * YOKE_FEATURES + first + feature];
        }
        for (int i = lane; i < CHUNK * YOKE_CLASSES; i += LANES) {
            weights[0][i] = bayes_weights[first * YOKE_CLASSES + i];
            weights[1][i] = ridge_weights[first * YOKE_CLASSES + i];
        }
        __syncthreads();
#pragma unroll 4
        for (int i = 0; i < CHUNK; i++) {
            const float raw = tile[lane][i];
            const float standard = (raw - scaling[first + i]) * scaling[YOKE_FEATURES + first + i];
#pragma unroll
            for (int c = 0; c < YOKE_CLASSES; c++) {
                bayes[c] += raw * weights[0][i * YOKE_CLASSES + c];
                ridge[c] += standard * weights[1][i * YOKE_CLASSES + c];
            }
        }
        __syncthreads();
    }
    softmax(bayes);
    softmax(ridge);
    float most = 0;
    int winner = -1;
#pragma unroll
    for (int c = 0; c < YOKE_CLASSES; c++)
        if (bayes[c] + ridge[c] > most)
            most = bayes[c] + ridge[c], winner = c;
    if (top + lane < rows)
        classes[top + lane] = winner;
}

__device__ float dot(float a, float b)
{
    return a * b;
}

__device__ float dot(float4 a, float4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* A block takes a row of `length` packs. The matrix streams past the caches, which keep x. */
template <typename Pack>
__global__ void multiply_rows(const Pack *__restrict__ matrix, const Pack *__restrict__ x, float *y,
                              int length)
{
    const Pack *row = matrix + (size_t)blockIdx.x * length;
    float own = 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < length; i += LANES)
        own += dot(__ldcs(row + i), x[i]);
    own = block_sum<LANES>(own);
    if (threadIdx.x == 0)
        y[blockIdx.x] = own;
}

/* All of a step but its product, in one block. A thread meets the same elements in each loop. */
__global__ __launch_bounds__(CG_LANES) void finish_cg_step(const float *__restrict__ q,
                                                           float *__restrict__ x,
                                                           float *__restrict__ r,
                                                           float *__restrict__ p, int n)
{
    double rr = 0, pq = 0, next_rr = 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < n; i += CG_LANES) {
        rr += (double)r[i] * r[i];
        pq += (double)p[i] * q[i];
    }
    rr = block_sum<CG_LANES>(rr);
    __syncthreads();
    pq = block_sum<CG_LANES>(pq);
    __syncthreads();
    const float alpha = pq > 0 ? rr / pq : 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < n; i += CG_LANES) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        next_rr += (double)r[i] * r[i];
    }
    next_rr = block_sum<CG_LANES>(next_rr);
    const float beta = rr > 0 ? next_rr / rr : 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < n; i += CG_LANES)
        p[i] = r[i] + beta * p[i];
}

template <typename T> struct Array {
    T *host, *device;
};

struct Rows {
    size_t first, count;
};

/* The three streams of one run. */
class Pipeline
{
  public:
    const size_t size;
    const int parts;
    cudaStream_t compute;

    explicit Pipeline(const yoke_workload *of)
        : size(yoke_workload_shape(of).size), parts(yoke_workload_shape(of).parts), workload(of)
    {
        for (cudaStream_t *stream : {&up, &compute, &down})
            check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }

    ~Pipeline()
    {
        for (cudaStream_t stream : {up, compute, down})
            check(cudaStreamDestroy(stream));
        check(cudaEventDestroy(event));
    }

    template <typename T> T *scratch(size_t count)
    {
        return static_cast<T *>(cuda_kept_memory(slots++, count * sizeof(T)));
    }

    template <typename T> Array<T> mirror(const char *name, size_t count)
    {
        return {static_cast<T *>(yoke_workload_data(workload, name)), scratch<T>(count)};
    }

    Rows rows_of(int part, size_t rows) const
    {
        const size_t first = rows * part / parts;
        return {first, rows * (part + 1) / parts - first};
    }

    /* Later kernels wait for it. */
    template <typename T> void upload(Array<T> array, Rows rows, size_t width = 1)
    {
        check(cudaMemcpyAsync(array.device + rows.first * width, array.host + rows.first * width,
                              rows.count * width * sizeof(T), cudaMemcpyHostToDevice, up));
        order(up, compute);
    }

    /* It waits for the kernels so far. */
    template <typename T> void download(Array<T> array, Rows rows)
    {
        order(compute, down);
        check(cudaMemcpyAsync(array.host + rows.first, array.device + rows.first,
                              rows.count * sizeof(T), cudaMemcpyDeviceToHost, down));
    }

    void start_clock()
    {
        check(cudaDeviceSynchronize());
        began = yoke_seconds();
    }

    double stop_clock() const
    {
        check(cudaStreamSynchronize(down));
        const double seconds = yoke_seconds() - began;
        check(cudaGetLastError());
        return seconds;
    }

  private:
    const yoke_workload *workload;
    cudaStream_t up, down;
    cudaEvent_t event;
    int slots = 0;
    double began = 0;

    /* A wait takes the event as it is then, so one event serves for all. */
    void order(cudaStream_t before, cudaStream_t after)
    {
        check(cudaEventRecord(event, before));
        check(cudaStreamWaitEvent(after, event));
    }
};

double run_vec(Pipeline &line)
{
    const auto x = line.mirror<float>("x", line.size), y = line.mirror<float>("y", line.size);
    const auto sums = line.mirror<double>("sums", line.parts);
    line.start_clock();
    check(cudaMemsetAsync(sums.device, 0, line.parts * sizeof(double), line.compute));
    for (int part = 0; part < line.parts; part++) {
        const Rows rows = line.rows_of(part, line.size);
        line.upload(x, rows);
        line.upload(y, rows);
        sum_squares<<<std::min<unsigned>(blocks(rows.count, LANES), MOST_BLOCKS), LANES, 0,
                      line.compute>>>(x.device + rows.first, y.device + rows.first, rows.count,
                                      sums.device + part);
    }
    line.download(sums, {0, (size_t)line.parts});
    return line.stop_clock();
}

double run_black_scholes(Pipeline &line)
{
    const size_t count = line.size * line.parts;
    const auto stocks = line.mirror<double>("stocks", count);
    const auto calls = line.mirror<double>("calls", count);
    line.start_clock();
    for (int part = 0; part < line.parts; part++) {
        const Rows rows = line.rows_of(part, count);
        line.upload(stocks, rows);
        price_calls<<<blocks(rows.count, LANES), LANES, 0, line.compute>>>(
            stocks.device + rows.first, calls.device + rows.first, rows.count);
        line.download(calls, rows);
    }
    return line.stop_clock();
}

double run_ml(Pipeline &line)
{
    const size_t weight_count = (YOKE_FEATURES + 1) * YOKE_CLASSES;
    const auto x = line.mirror<float>("x", line.size * YOKE_FEATURES);
    const auto bayes = line.mirror<float>("bayes weights", weight_count);
    const auto ridge = line.mirror<float>("ridge weights", weight_count);
    const auto scaling = line.mirror<float>("scaling", 2 * YOKE_FEATURES);
    const auto classes = line.mirror<int>("classes", line.size);
    line.start_clock();
    line.upload(bayes, {0, weight_count});
    line.upload(ridge, {0, weight_count});
    line.upload(scaling, {0, 2 * YOKE_FEATURES});
    for (int part = 0; part < line.parts; part++) {
        const Rows rows = line.rows_of(part, line.size);
        line.upload(x, rows, YOKE_FEATURES);
        classify<<<blocks(rows.count, LANES), LANES, 0, line.compute>>>(
            x.device + rows.first * YOKE_FEATURES, bayes.device, ridge.device, scaling.device,
            classes.device + rows.first, (int)rows.count);
        line.download(classes, rows);
    }
    return line.stop_clock();
}

void multiply(Pipeline &line, const float *matrix, const float *x, float *y, Rows rows)
{
    const int n = (int)line.size;
    const float *block = matrix + rows.first * n;
    if (n % 4)
        multiply_rows<<<rows.count, LANES, 0, line.compute>>>(block, x, y + rows.first, n);
    else
        multiply_rows<<<rows.count, LANES, 0, line.compute>>>(
            (const float4 *)block, (const float4 *)x, y + rows.first, n / 4);
}

void upload_and_multiply(Pipeline &line, Array<float> matrix, const float *x, float *y)
{
    for (int part = 0; part < line.parts; part++) {
        const Rows rows = line.rows_of(part, line.size);
        line.upload(matrix, rows, line.size);
        multiply(line, matrix.device, x, y, rows);
    }
}

double run_mul(Pipeline &line)
{
    const size_t n = line.size;
    const auto matrix = line.mirror<float>("matrix", n * n);
    const auto x = line.mirror<float>("x", n), y = line.mirror<float>("y", n);
    line.start_clock();
    line.upload(x, {0, n});
    upload_and_multiply(line, matrix, x.device, y.device);
    line.download(y, {0, n});
    return line.stop_clock();
}

double run_cg(Pipeline &line)
{
    const size_t n = line.size;
    const auto matrix = line.mirror<float>("matrix", n * n);
    const auto r = line.mirror<float>("b", n), x = line.mirror<float>("x", n);
    float *const p = line.scratch<float>(n), *const q = line.scratch<float>(n);
    line.start_clock();
    line.upload(r, {0, n});
    check(cudaMemcpyAsync(p, r.device, n * sizeof *p, cudaMemcpyDeviceToDevice, line.compute));
    check(cudaMemsetAsync(x.device, 0, n * sizeof *x.device, line.compute));
    for (int step = 0; step < YOKE_CG_STEPS; step++) {
        if (step)
            multiply(line, matrix.device, p, q, {0, n});
        else
            upload_and_multiply(line, matrix, p, q);
        finish_cg_step<<<1, CG_LANES, 0, line.compute>>>(q, x.device, r.device, p, (int)n);
    }
    line.download(x, {0, n});
    return line.stop_clock();
}

} // namespace

double multi_stream_run(const char *name, const yoke_workload *workload)
{
    static const struct {
        const char *name;
        double (*run)(Pipeline &);
    } programs[] = {{"vec", run_vec},
                    {"black-scholes", run_black_scholes},
                    {"ml", run_ml},
                    {"cg", run_cg},
                    {"mul", run_mul}};
    Pipeline line(workload);
    for (const auto &program : programs)
        if (std::strcmp(program.name, name) == 0)
            return program.run(line);
    die(2, "the multi-stream peer has no workload '%s'", name);
}
