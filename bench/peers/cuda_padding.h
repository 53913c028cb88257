/* Gives the members of a batch one order, as cuSOLVER needs. */
#pragma once

#include <stddef.h>

/* All that is pointed to is on the device. */
struct padding {
    int count, rows, columns; /* Of the padded members, which lie one after another. */
    size_t element_size;
    const int *orders, *strides;
    void *const *members; /* Square, or single columns. */
    void *padded;
};

#ifdef __cplusplus
extern "C"
#endif
    /* Queues the copy into `padded`, with the identity around each member, or the copy back. */
    void cuda_pad(struct padding padding, bool back, void *stream);
