/* The arguments of one launch, read and checked against its kernel. */
#pragma once

#include "batching/ledger.h"
#include "kernels/program.h"

#include <stdarg.h>

static_assert(YOKE_READ == (int)STARPU_R && YOKE_WRITE == (int)STARPU_W, "modes pass unchanged");

struct yoke_arguments {
    struct yoke_kernel_state *kernel;
    struct yoke_request request; /* Its modes are StarPU's, and its byte counts are not set. */
    struct starpu_task *task;    /* Holds the options that no group can honour, if any. */
    int value_count;             /* With the range. */
    uint32_t frame_size;
    alignas(YOKE_FRAME_ALIGNMENT) char frame[YOKE_MAX_FRAME];
};

/* Begin, add each buffer and value in order, and end. */
void yoke_arguments_begin(struct yoke_arguments *arguments, struct yoke_kernel_state *kernel);
yoke_status yoke_arguments_add_buffer(struct yoke_arguments *arguments, starpu_data_handle_t handle,
                                      unsigned mode);
yoke_status yoke_arguments_add_value(struct yoke_arguments *arguments, const void *value,
                                     size_t size);
yoke_status yoke_arguments_end(struct yoke_arguments *arguments);

/* Adds all of a list in the manner of starpu_task_insert(), and ends. */
yoke_status yoke_arguments_read(struct yoke_arguments *arguments, va_list *list);
