/* Structs with padding, which the host and the kernels share. */
#pragma once

#include <stdint.h>

struct particle {
    unsigned char kind;
    int64_t charge;
    float position[2];
};

struct field {
    float along[2];
    short unused;
    double strength;
};
