#include "bench.h"
#include "peers/cusolver.h"
#include "stage.h"

#include <stdlib.h>
#include <string.h>

static void copy_on_host(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

const struct memory host_memory = {allocate, free, copy_on_host, copy_on_host, copy_on_host};

bool can_use_cuda(void)
{
    return settings.on_gpu && cuda_has_device && cuda_has_device();
}

const struct memory *device_memory(void)
{
    return strcmp(settings.backend, "cpu") == 0    ? &host_memory
           : strcmp(settings.backend, "cuda") == 0 ? &cuda_memory
                                                   : &opencl_memory;
}

void *operand_allocate(size_t bytes)
{
    return can_use_cuda() ? cuda_allocate_pinned(bytes) : allocate(bytes);
}

void operand_free(void *operand)
{
    (can_use_cuda() ? cuda_free_pinned : free)(operand);
}
