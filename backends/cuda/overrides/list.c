#include "kernels/override.h"

const struct yoke_override *const yoke_cuda_overrides[] = {
    NULL,
};
