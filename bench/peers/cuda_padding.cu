#include "cuda_padding.h"

template <typename Real> static __global__ void pad(padding p, bool back)
{
    const int n = p.orders[blockIdx.x], stride = p.strides[blockIdx.x];
    const size_t area = size_t(p.rows) * p.columns;
    Real *member = static_cast<Real *>(p.members[blockIdx.x]);
    Real *padded = static_cast<Real *>(p.padded) + blockIdx.x * area;
    for (unsigned at = threadIdx.x; at < area; at += blockDim.x) {
        const int row = at % p.rows, column = at / p.rows;
        const bool inside = row < n && column < n;
        if (!back)
            padded[at] = inside ? member[size_t(column) * stride + row] : Real(row == column);
        else if (inside)
            member[size_t(column) * stride + row] = padded[at];
    }
}

void cuda_pad(padding p, bool back, void *stream)
{
    const auto kernel = p.element_size == sizeof(float) ? pad<float> : pad<double>;
    kernel<<<p.count, 256, 0, static_cast<cudaStream_t>(stream)>>>(p, back);
}
