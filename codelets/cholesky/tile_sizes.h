/* The units in which the portable tile kernels' ranges count. */
#pragma once

#define YOKE_BLOCK 64 /* The side of the square of a product that one team computes. */
#define YOKE_PANEL 16 /* The columns that are eliminated between two updates. */
