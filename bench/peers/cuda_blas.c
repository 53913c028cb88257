/* cuSPARSE and cuBLAS, on one stream, with scalars on the host. */

#include "blas.h"
#include "cuda_context.h"
#include "cusolver.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <string.h>
#include <sys/param.h>

/* geam works in tiles, so it is shown a vector as a matrix of this many rows, padded with zeros. */
enum { FOLD = 1024 };

static const double one = 1, zero = 0;

static int rows;
static struct columns vectors;
static cudaStream_t stream;
static cublasHandle_t dense;
static cusparseHandle_t sparse;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t input, output;
static void *row_starts, *columns, *values, *workspace;
static double *scalars, *pinned_scalars;

static void check_dense(cublasStatus_t status)
{
    if (status)
        die(3, "cuBLAS: %s", cublasGetStatusString(status));
}

static void check_sparse(cusparseStatus_t status)
{
    if (status)
        die(3, "cuSPARSE: %s", cusparseGetErrorString(status));
}

static int most_threads(void)
{
    return cuda_has_device();
}

static void wait_for_stream(void)
{
    check(cudaStreamSynchronize(stream));
}

static void transfer(void *to, const void *from, size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    wait_for_stream();
}

static void *zeros(size_t bytes)
{
    void *memory;
    check(cudaMalloc(&memory, bytes));
    check(cudaMemsetAsync(memory, 0, bytes, stream));
    return memory;
}

static void *upload(const void *data, size_t bytes)
{
    void *memory = zeros(bytes);
    transfer(memory, data, bytes);
    return memory;
}

/* cuSPARSE wants the same arguments to size its workspace, to prepare, and to multiply. */
#define PRODUCT_ARGUMENTS                                                                     \
    sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output, CUDA_R_64F, \
        CUSPARSE_SPMV_ALG_DEFAULT

static void prepare_product(const struct yoke_csr *csr)
{
    const int entries = csr->row_starts[rows];
    row_starts = upload(csr->row_starts, ((size_t)rows + 1) * sizeof(int));
    columns = upload(csr->columns, entries * sizeof(int));
    values = upload(csr->values, entries * sizeof(double));
    check_sparse(cusparseCreateCsr(&matrix, rows, rows, entries, row_starts, columns, values,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                   CUDA_R_64F));
    check_sparse(cusparseCreateDnVec(&input, rows, vectors.first, CUDA_R_64F));
    check_sparse(cusparseCreateDnVec(&output, rows, vectors.first + vectors.stride, CUDA_R_64F));
    size_t bytes;
    check_sparse(cusparseSpMV_bufferSize(PRODUCT_ARGUMENTS, &bytes));
    workspace = zeros(MAX(bytes, 1));
    check_sparse(cusparseSpMV_preprocess(PRODUCT_ARGUMENTS, workspace));
}

static struct columns open_matrix(const struct yoke_csr *csr, int count)
{
    use_own_context(true);
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_dense(cublasCreate(&dense));
    check_dense(cublasSetStream(dense, stream));
    check_sparse(cusparseCreate(&sparse));
    check_sparse(cusparseSetStream(sparse, stream));
    rows = csr->rows;
    vectors.stride = roundup((size_t)rows, FOLD);
    vectors.first = zeros(count * vectors.stride * sizeof(double));
    scalars = zeros(YOKE_MAX_SHADOWS * sizeof(double));
    check(cudaMallocHost((void **)&pinned_scalars, YOKE_MAX_SHADOWS * sizeof(double)));
    prepare_product(csr);
    wait_for_stream();
    use_own_context(false);
    return vectors;
}

static void close_matrix(void)
{
    use_own_context(true);
    check_sparse(cusparseDestroyDnVec(input));
    check_sparse(cusparseDestroyDnVec(output));
    check_sparse(cusparseDestroySpMat(matrix));
    check_sparse(cusparseDestroy(sparse));
    check_dense(cublasDestroy(dense));
    void *const memory[] = {vectors.first, scalars, row_starts, columns, values, workspace};
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++)
        check(cudaFree(memory[i]));
    check(cudaFreeHost(pinned_scalars));
    check(cudaStreamDestroy(stream));
    use_own_context(false);
}

static void copy(double *to, const double *from)
{
    use_own_context(true);
    transfer(to, from, rows * sizeof *to);
    use_own_context(false);
}

static void run([[maybe_unused]] int threads, blas_job *job, void *context)
{
    use_own_context(true);
    job(context, true);
    wait_for_stream();
    use_own_context(false);
}

static double dot(const double *x, const double *y)
{
    double sum;
    check_dense(cublasDdot(dense, rows, x, 1, y, 1, &sum));
    return sum;
}

static void axpy(double a, const double *x, double *y)
{
    check_dense(cublasDaxpy(dense, rows, &a, x, 1, y, 1));
}

static void add(double a, const double *x, double b, const double *y, double *out)
{
    check_dense(cublasDgeam(dense, CUBLAS_OP_N, CUBLAS_OP_N, FOLD, (int)(vectors.stride / FOLD), &a,
                            x, FOLD, &b, y, FOLD, out, FOLD));
}

static void multiply(const double *x, const double *y, double *out)
{
    check_dense(cublasDdgmm(dense, CUBLAS_SIDE_LEFT, rows, 1, y, rows, x, 1, out, rows));
}

static void project(const double *first, int count, const double *x, double *dots)
{
    check_dense(cublasDgemv(dense, CUBLAS_OP_T, rows, count, &one, first, (int)vectors.stride, x, 1,
                            &zero, scalars, 1));
    transfer(pinned_scalars, scalars, count * sizeof *dots);
    memcpy(dots, pinned_scalars, count * sizeof *dots);
}

/* A copy from pageable memory has read its source when it returns. */
static void combine(const double *first, int count, const double *weights, double *y)
{
    check(
        cudaMemcpyAsync(scalars, weights, count * sizeof *weights, cudaMemcpyHostToDevice, stream));
    check_dense(cublasDgemv(dense, CUBLAS_OP_N, rows, count, &one, first, (int)vectors.stride,
                            scalars, 1, &one, y, 1));
}

static void product(const double *x, double *y)
{
    check_sparse(cusparseDnVecSetValues(input, (void *)x));
    check_sparse(cusparseDnVecSetValues(output, y));
    check_sparse(cusparseSpMV(PRODUCT_ARGUMENTS, workspace));
}

const struct blas cuda_blas = {.libraries = "cuBLAS and cuSPARSE",
                               .most_threads = most_threads,
                               .open = open_matrix,
                               .close = close_matrix,
                               .copy = copy,
                               .run = run,
                               .wait = wait_for_stream,
                               .dot = dot,
                               .axpy = axpy,
                               .add = add,
                               .multiply = multiply,
                               .project = project,
                               .combine = combine,
                               .product = product};
