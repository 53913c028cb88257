#include "bench.h"
#include "failure.h"
#include "peers/cusolver.h"
#include "stage.h"

#include <stdlib.h>
#include <string.h>

static void release_on_host(void *buffer, __attribute__((unused)) size_t bytes)
{
    free(buffer);
}

static void copy_on_host(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

const struct memory host_memory = {allocate, release_on_host, copy_on_host, copy_on_host,
                                   copy_on_host};

static void *allocate_on_node(size_t bytes)
{
    return check_allocation((void *)starpu_malloc_on_node(device_node(), bytes), (double)bytes);
}

static void release_on_node(void *buffer, size_t bytes)
{
    starpu_free_on_node(device_node(), (uintptr_t)buffer, bytes);
}

static void move(void *to, unsigned to_node, const void *from, unsigned from_node, size_t bytes)
{
    if (starpu_interface_copy((uintptr_t)from, 0, from_node, (uintptr_t)to, 0, to_node, bytes,
                              NULL))
        die(3, "StarPU could not copy %zu bytes", bytes);
}

static void put_on_node(void *to, const void *host, size_t bytes)
{
    move(to, device_node(), host, STARPU_MAIN_RAM, bytes);
}

static void get_from_node(void *host, const void *from, size_t bytes)
{
    move(host, STARPU_MAIN_RAM, from, device_node(), bytes);
}

static void copy_on_node(void *to, const void *from, size_t bytes)
{
    move(to, device_node(), from, device_node(), bytes);
}

const struct memory node_memory = {allocate_on_node, release_on_node, put_on_node, get_from_node,
                                   copy_on_node};

bool can_use_cuda(void)
{
    return settings.on_gpu && cuda_has_device && cuda_has_device();
}

const struct memory *device_memory(void)
{
    return strcmp(settings.backend, "cpu") == 0    ? &host_memory
           : strcmp(settings.backend, "cuda") == 0 ? &cuda_memory
                                                   : &node_memory;
}

void *operand_allocate(size_t bytes)
{
    return can_use_cuda() ? cuda_allocate_pinned(bytes) : allocate(bytes);
}

void operand_free(void *operand)
{
    (can_use_cuda() ? cuda_free_pinned : free)(operand);
}
