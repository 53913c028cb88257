#include "cuda_context.h"
#include "cusolver.h"

bool cuda_has_device(void)
{
    int devices;
    return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

void *cuda_allocate_pinned(size_t bytes)
{
    void *memory;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable));
    return memory;
}

void cuda_free_pinned(void *memory)
{
    check(cudaFreeHost(memory));
}

void *cuda_stream(void)
{
    static cudaStream_t stream;
    if (!stream)
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void cuda_wait_for_stream(void)
{
    check(cudaStreamSynchronize(cuda_stream()));
}

static void *allocate_on_device(size_t bytes)
{
    void *memory;
    check(cudaMalloc(&memory, bytes));
    return memory;
}

void *cuda_kept_memory(int slot, size_t bytes)
{
    static struct {
        void *memory;
        size_t bytes;
    } slots[16];
    if (slots[slot].bytes < bytes) {
        check(cudaFree(slots[slot].memory));
        slots[slot].memory = allocate_on_device(slots[slot].bytes = bytes);
    }
    return slots[slot].memory;
}

static void release(void *memory)
{
    check(cudaFree(memory));
}

static void transfer(void *to, const void *from, size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda_stream()));
    cuda_wait_for_stream();
}

const struct memory cuda_memory = {allocate_on_device, release, transfer, transfer, transfer};
