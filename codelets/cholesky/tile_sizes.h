/* The units in which the portable tile kernels' ranges count. */
#pragma once

#define YOKE_PATCH 4  /* The side of the square that one lane updates. */
#define YOKE_PANEL 16 /* The columns that are eliminated between two updates. */
