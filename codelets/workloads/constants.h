/* The numbers that kernels, their hosts and the benchmark's peers share. */
#pragma once

/* black-scholes: a call that ends in a year. */
#define YOKE_STRIKE 60.0
#define YOKE_INTEREST 0.08
#define YOKE_VOLATILITY 0.3

/* ml. Weights are [feature][class], with a last row of intercepts; scores are [class][row]. */
#define YOKE_FEATURES 1024
#define YOKE_CLASSES 16
#define YOKE_SCORED_ROWS 128 /* By one team. */

/* cg and mul. */
#define YOKE_CG_STEPS 50
#define YOKE_MULTIPLIED_ROWS 4 /* By one team. */
#define YOKE_JOINED_PARTS 16   /* By one launch. */

struct yoke_row_block {
    int rows, columns;
};

struct yoke_joining {
    int rows, parts, first_part;
};
