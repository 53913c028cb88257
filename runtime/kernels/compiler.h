/* The one way from text to a binary: through the disk cache, or else a compiler. */
#pragma once

#include "support/blob.h"
#include "yoke/status.h"

struct yoke_compiler {
    const char *target;  /* The device or CPU model. */
    const char *options; /* All else that shapes the output. */
    /* NULL on a node that lacks the compiler, which can then only use the cache. */
    const char *version;
    void *context;
    /* YOKE_BAD_KERNEL comes with the compiler's own messages. */
    yoke_status (*compile)(const struct yoke_compiler *compiler, const char *text,
                           struct yoke_blob *binary);
};

yoke_status yoke_compile(const struct yoke_compiler *compiler, const char *text,
                         struct yoke_blob *binary);
