/* A pass is one launch: some steps on one piece of the grid. The host and the forms share this. */
#pragma once

/* What a face does. One with a rule holds the rule's place among the bodies. */
enum { YOKE_CLAMPS = -3, YOKE_WRAPS = -2, YOKE_IS_FIXED = -1 };

enum { YOKE_MOST_TOTALS = 8 };

/* How the tiles lie along one axis. Neighbours overlap by their halos. */
struct yoke_pass_axis {
    int size;       /* Of the grid. */
    int begin, end; /* The cells to update. */
    int low, high;  /* The cells that may be read, counted on past a periodic face. */
    int tiles, extent;
    int start, stride; /* The first tile's origin, and the distance to the next. */
    int back;          /* The halo at a tile's low end. */
};

struct yoke_pass {
    int64_t first_step;
    int steps; /* With none, the pass is a copy. */
    int depth; /* The steps that the halos are good for. */
    struct yoke_pass_axis axes[3];
    unsigned total_at[YOKE_MOST_TOTALS]; /* Where each reduction's latest result is. */
};

/* For collect.h. Where the grid is split, each piece after the first `continues` the results. */
struct yoke_partials_shape {
    int teams, continues;
};

struct yoke_series_place {
    unsigned first, length;
};
