#include "kernels/override.h"

const struct yoke_override *const yoke_opencl_overrides[] = {
    NULL,
};
