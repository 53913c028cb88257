#include "backend.h"

/* A backend that was not built leaves its descriptor's address NULL. */
#define OPTIONAL [[gnu::weak, gnu::visibility("hidden")]]
extern const struct yoke_backend yoke_cuda_backend OPTIONAL, yoke_opencl_backend OPTIONAL,
    yoke_cpu_backend;

const struct yoke_registration yoke_registry[] = {
    {"cuda", &yoke_cuda_backend,
     "it was not built; build Yoke and StarPU with CUDA 12.8 or later, and YOKE_CUDA on"},
    {"opencl", &yoke_opencl_backend,
     "it was not built; build Yoke and StarPU with OpenCL and CLBlast, and YOKE_OPENCL on"},
    {"cpu", &yoke_cpu_backend, nullptr},
    {0},
};
