/* The formulas that Yoke's kernels and the peers' share, so that both do the same work. */
#pragma once

#define SKELETON_FACTOR 1.00005f
#define STENCIL(here, west, east, south, north, source) \
    ((here) + 0.2f * ((west) + (east) + (south) + (north) - 4 * (here)) + (source))
