/* For kernels. Only constant indices leave an array in registers. */
#pragma once

#define FOR_COUNT(i, count) \
    YOKE_UNROLL             \
    for (int i = 0; i < (count); i++)
