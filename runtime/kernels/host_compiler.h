/* The system's C compiler (YOKE_CC), and loading the shared objects that it makes. */
#pragma once

#include "kernels/compiler.h"

/* `flags` are words with spaces between them. `target` must outlive the compiler. */
yoke_status yoke_host_compiler_open(struct yoke_compiler *compiler, const char *target,
                                    const char *flags);
void yoke_host_compiler_close(struct yoke_compiler *compiler);

struct yoke_library {
    void *handle; /* For dlsym(). */
    int file;
};

yoke_status yoke_library_open(struct yoke_blob binary, struct yoke_library *library);
void yoke_library_close(struct yoke_library *library);
