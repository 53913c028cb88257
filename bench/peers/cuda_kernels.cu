/* The workloads written directly in CUDA. The transpose, the scan and the alignment follow the
 * algorithms of examples/. */

#define YOKE_DEVICE /* Only the examples' constants are wanted. */
#include "alignment/alignment.h"
#include "arithmetic.h"
#include "cuda_step.h"
#include "scan/scan.h"
#include "transpose/transpose.h"

STEP(cuda_copy)
{
    cudaMemcpyAsync(fields[1], fields[0], field_bytes(job->fields), cudaMemcpyDeviceToDevice,
                    static_cast<cudaStream_t>(stream));
}

template <int each> __global__ void scale(float *x, int count)
{
    const int first = blockIdx.x * blockDim.x * each + threadIdx.x;
    float values[each];
    for (int k = 0; k < each; k++)
        values[k] = first + k * 256 < count ? x[first + k * 256] : 0;
    for (int k = 0; k < each; k++)
        if (first + k * 256 < count)
            x[first + k * 256] = values[k] * SKELETON_FACTOR;
}

STEP(cuda_skeleton)
{
    const int count = job->fields->count;
    if (count > 1 << 16)
        scale<4><<<blocks(count, 1024), 256, ON_STREAM>>>((float *)fields[0], count);
    else
        scale<1><<<blocks(count, 256), 256, ON_STREAM>>>((float *)fields[0], count);
}

__global__ void relax(const float *__restrict__ t, float *__restrict__ next,
                      const float *__restrict__ source, int n, float gain)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        next[y * n + x] = STENCIL(t[y * n + x], t[y * n + max(x - 1, 0)],
                                  t[y * n + min(x + 1, n - 1)], t[max(y - 1, 0) * n + x],
                                  t[min(y + 1, n - 1) * n + x], gain * source[y * n + x]);
}

STEP(cuda_stencil)
{
    const int n = job->size;
    const dim3 block = n > 64 ? dim3(128, 2) : dim3(32, 8);
    for (float *const *chain = (float *const *)fields;
         chain < (float *const *)fields + field_count(job); chain += 3)
        relax<<<dim3(blocks(n, block.x), blocks(n, block.y)), block, ON_STREAM>>>(
            chain[step % 2], chain[1 - step % 2], chain[2], n, gain_at(job, step));
}

__global__ void turn(const float *__restrict__ in, float *__restrict__ out, int n)
{
    __shared__ float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];
    const int left = blockIdx.x * TRANSPOSE_TILE, top = blockIdx.y * TRANSPOSE_TILE;
    const int x = threadIdx.x, y = threadIdx.y;
    for (int k = 0; k < TRANSPOSE_TILE; k += TRANSPOSE_LANE_ROWS)
        if (left + x < n && top + y + k < n)
            tile[y + k][x] = in[(long)(top + y + k) * n + left + x];
    __syncthreads();
    for (int k = 0; k < TRANSPOSE_TILE; k += TRANSPOSE_LANE_ROWS)
        if (top + x < n && left + y + k < n)
            out[(long)(left + y + k) * n + top + x] = tile[x][y + k];
}

STEP(cuda_transpose)
{
    const unsigned tiles = blocks(job->size, TRANSPOSE_TILE);
    turn<<<dim3(tiles, tiles), dim3(TRANSPOSE_TILE, TRANSPOSE_LANE_ROWS), ON_STREAM>>>(
        (float *)fields[0], (float *)fields[1], job->size);
}

/* The sum of the values of this thread and all before it in the block. */
__device__ int scan_block(int value)
{
    __shared__ int warps[SCAN_LANES / 32];
    for (int reach = 1; reach < 32; reach *= 2) {
        const int earlier = __shfl_up_sync(~0U, value, reach);
        value += threadIdx.x % 32 >= reach ? earlier : 0;
    }
    if (threadIdx.x % 32 == 31)
        warps[threadIdx.x / 32] = value;
    __syncthreads();
    for (unsigned warp = 0; warp < threadIdx.x / 32; warp++)
        value += warps[warp];
    return value;
}

__device__ void scan_one_tile(const int *in, int *out, int count, int before)
{
    __shared__ int runs[SCAN_LANES][SCAN_RUN + 1];
    for (unsigned k = 0, i = threadIdx.x; k < SCAN_RUN; k++, i += SCAN_LANES)
        runs[i / SCAN_RUN][i % SCAN_RUN] = (int)i < count ? in[i] : 0;
    __syncthreads();
    int run[SCAN_RUN], sum = 0;
    for (int k = 0; k < SCAN_RUN; k++)
        run[k] = sum += runs[threadIdx.x][k];
    before += scan_block(sum) - sum;
    for (int k = 0; k < SCAN_RUN; k++)
        runs[threadIdx.x][k] = before + run[k];
    __syncthreads();
    for (unsigned k = 0, i = threadIdx.x; k < SCAN_RUN; k++, i += SCAN_LANES)
        if ((int)i < count)
            out[i] = runs[i / SCAN_RUN][i % SCAN_RUN];
}

__global__ void total_each(const int *__restrict__ in, int *__restrict__ totals, int count)
{
    int sum = 0;
    for (int k = 0, i = blockIdx.x * SCAN_TILE + threadIdx.x; k < SCAN_RUN; k++, i += SCAN_LANES)
        sum += i < count ? in[i] : 0;
    sum = scan_block(sum);
    if (threadIdx.x == SCAN_LANES - 1)
        totals[blockIdx.x] = sum;
}

__global__ void scan_in_place(int *totals, int count)
{
    for (int first = 0; first < count; first += SCAN_TILE) {
        scan_one_tile(totals + first, totals + first, count - first, first ? totals[first - 1] : 0);
        __syncthreads();
    }
}

__global__ void scan_each(const int *__restrict__ in, const int *__restrict__ totals,
                          int *__restrict__ out, int count)
{
    const int first = blockIdx.x * SCAN_TILE;
    scan_one_tile(in + first, out + first, count - first, first ? totals[blockIdx.x - 1] : 0);
}

STEP(cuda_scan)
{
    const unsigned tiles = blocks(job->size, SCAN_TILE);
    int *in = (int *)fields[0], *totals = (int *)fields[2];
    total_each<<<tiles, SCAN_LANES, ON_STREAM>>>(in, totals, job->size);
    scan_in_place<<<1, SCAN_LANES, ON_STREAM>>>(totals, tiles);
    scan_each<<<tiles, SCAN_LANES, ON_STREAM>>>(in, totals, (int *)fields[1], job->size);
}

__global__ void align(const char *__restrict__ a, const char *__restrict__ b, int *bottom,
                      int *right, int *corners, int n, int diagonal, int first)
{
    constexpr int side = ALIGNMENT_TILE;
    __shared__ int letters[3 * side], passed[2 * side][side + 1];
    const int lane = threadIdx.x, down = first + blockIdx.x;
    const int top = down * side, left = (diagonal - down) * side;
    const int height = min(n - top, side), width = min(n - left, side);
    const int i = top + min(lane, height - 1), j = left + min(lane, width - 1), letter = a[i];
    int score = left ? right[i] : GAP * (i + 1);
    int corner = !left ? GAP * i : i > top ? right[i - 1] : corners[down];
    letters[2 * side - 1 - lane] = b[j];
    passed[lane][0] = top ? bottom[j] : GAP * (j + 1);
    __syncthreads();
    for (int step = 0; step < width + height - 1; step++) {
        const int column = step - lane, above = passed[step][lane];
        const int paired = corner + (letter == letters[2 * side - 1 - column] ? MATCH : MISMATCH);
        const int best = passed[step + 1][lane + 1] = max(paired, max(above, score) + GAP);
        if (column >= 0 && column < width)
            corner = above, score = best;
        __syncthreads();
    }
    if (lane < height)
        right[top + lane] = score;
    if (lane < width)
        bottom[left + lane] = passed[lane + height][height];
    if (lane == 0)
        corners[down] = corner;
}

STEP(cuda_alignment)
{
    const int tiles = blocks(job->size, ALIGNMENT_TILE);
    for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
        const int first = max(0, diagonal - tiles + 1), end = min(tiles, diagonal + 1);
        align<<<end - first, ALIGNMENT_TILE, ON_STREAM>>>(
            (char *)fields[0], (char *)fields[1], (int *)fields[2], (int *)fields[3],
            (int *)fields[4], job->size, diagonal, first);
    }
}

__global__ void add_up(const double *__restrict__ x, double *total, int count)
{
    double sum = 0;
#pragma unroll 4
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += x[i];
    for (int reach = 16; reach; reach /= 2)
        sum += __shfl_down_sync(~0U, sum, reach);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

STEP(cuda_sum)
{
    cudaMemsetAsync(fields[1], 0, sizeof(double), static_cast<cudaStream_t>(stream));
    add_up<<<1024, 256, ON_STREAM>>>((double *)fields[0], (double *)fields[1], job->size);
}
