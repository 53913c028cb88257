/* The grid of threads for a launch on a GPU. language/simt.h covers the range with it. */
#pragma once

#include "kernels/layout.h"

enum {
    YOKE_SIMT_FLAT_LANES = 128,
    /* For each of a GPU's compute units. */
    YOKE_SMALL_GROUPS_PER_UNIT = 16,
    YOKE_ROOMY_GROUPS_PER_UNIT = 4,
};

struct yoke_simt_limits {
    int lanes;             /* The most threads in a group, for this kernel. */
    unsigned small_groups; /* A launch of more groups is large; 0 if none is. */
    unsigned roomy_groups; /* A launch of no more than this leaves the chip room. */
    bool on_cores;         /* A group is one thread's loop, and is best long. */
};

struct yoke_geometry {
    unsigned groups[3], lanes[2];
    unsigned large;
    unsigned together;
    unsigned dynamic_bytes; /* Of local memory, where a backend sizes that at the launch. */
};

static inline unsigned long yoke_geometry_groups(const struct yoke_geometry *geometry)
{
    return (unsigned long)geometry->groups[0] * geometry->groups[1] * geometry->groups[2];
}

/* A geometry also serves every range with smaller extents. It has at least one group. */
struct yoke_geometry yoke_geometry_for(const struct yoke_layout *layout, const unsigned extents[3],
                                       const struct yoke_simt_limits *limits);

/* The one team that finishes a kernel's reductions. */
struct yoke_geometry yoke_geometry_to_finish(const struct yoke_layout *layout);
