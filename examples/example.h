/* What the examples share, so that each shows only its own idea. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

static inline void must(yoke_status status)
{
    if (status != YOKE_OK) {
        fprintf(stderr, "%s\n", yoke_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline void *allocate(size_t count, size_t element_size)
{
    void *memory = calloc(count, element_size);
    if (!memory) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static inline starpu_data_handle_t share(void *memory, size_t count, size_t element_size)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)memory, (uint32_t)count,
                                element_size);
    return handle;
}
