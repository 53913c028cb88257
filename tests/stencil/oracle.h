/* A random stencil of scramble.h's stages, and the same steps by plain loops. */
#pragma once

#include "support/fixture.h"

#include <yoke/stencil.h>

enum { MOST_SERIES = 40 };

struct scramble {
    uint64_t random;
    int size[3];
    struct yoke_reach reaches[2];
    int stage_count;
    bool leapfrog;
    int feeds; /* 1: a total feeds the next step. 2: another also feeds the same one. */
    enum yoke_face_kind faces[3][2];
    int series_length;
};

/* From `least` to `most`. */
int draw(struct scramble *scramble, int least, int most);

/* Leaves the size to the caller. */
struct scramble draw_scramble(int seed);

/* Runs it in several calls, and compares all the data after each. */
void check_scramble(struct scramble *scramble, const struct yoke_stencil_options *options);
