#include "kernels/override.h"

const struct yoke_override *const yoke_cpu_overrides[] = {
    NULL,
};
