/* What the solvers' kernels and their host code share. */
#pragma once

/* Why a run of the iteration has ended. */
enum yoke_halt {
    YOKE_RUNNING,
    YOKE_HALT_TARGET,
    YOKE_HALT_LIMIT,
    YOKE_HALT_BREAKDOWN,
    YOKE_HALT_NOT_POSITIVE,
    YOKE_HALT_NOT_FINITE,
};

/* A run solves A·d = scale·(b − A·base) from d = 0. Residuals are relative to b. */
struct yoke_progress {
    int halt; /* First, as it is the replay's flag. */
    int products, limit;
    int steps;     /* The products of this run. */
    int is_best;   /* The latest trial is to be kept. */
    unsigned seed; /* Of the shadow vectors. */
    double b_norm;
    double scale; /* A power of 2 that brings the run's first residual near 1. */
    double target;
    double first, best; /* The true residuals of x: as the run began, and now. */
    double latest;      /* That of the latest trial. */
};

/* What the host asks of a new run. */
struct yoke_run {
    int products, limit;
    unsigned seed;
    double best;              /* The residual of x, if the run starts elsewhere; or infinity. */
    double tolerance, target; /* For the true residual, and for the estimate. */
};

/* A matrix in compressed rows. */
struct yoke_pattern {
    int rows, base, entries;
    int width; /* Of the longest row. */
};

/* What set-up learns on the device. Each is an element of one vector, which one fetch brings. */
enum yoke_fact {
    YOKE_FACT_WIDEST,    /* The longest row, ranked by its length; or else the first bad one. */
    YOKE_FACT_BAD_ENTRY, /* The first whose column is out of range. */
    YOKE_FACT_ENTRIES,
    YOKE_FACT_STRAYS,                           /* Rows that leave the longest one's diagonals. */
    YOKE_FACT_SQUARES,                          /* Two doubles of the test of symmetry, */
    YOKE_FACT_CROSSED = YOKE_FACT_SQUARES + 2,  /* and two more. */
    YOKE_FACT_DIAGONAL = YOKE_FACT_CROSSED + 2, /* For each block, a row ranked by its flaw. */
};

/* A row with a rank, so that one reduction finds both. */
#define YOKE_RANKED(rank, row) ((int64_t)(rank) << 32 | (row))
#define YOKE_RANK_OF(ranked) ((int)((ranked) >> 32))
#define YOKE_ROW_OF(ranked) ((int)((ranked) & INT32_MAX))

/* Bad rows outrank all lengths, and count down from this, so that the first is the greatest. */
#define YOKE_BAD_ROW INT32_MAX

/* Of a diagonal entry, from the worst. A tiny one is positive, but too small to divide by. */
enum yoke_flaw { YOKE_FLAW_ZERO, YOKE_FLAW_TINY, YOKE_FLAW_NEGATIVE, YOKE_FLAW_NONE };

struct yoke_product {
    int column;     /* Of the source. */
    int with_r;     /* It sums t·r, and not t·source. */
    int is_applied; /* CG's factors are B⁻¹t already. */
    int always;     /* It runs even if the iteration has halted. */
};

/* Which rows of a block each team takes. Team t goes from t·step, by `stride`, for `length`. */
struct yoke_span {
    int rows, step, stride, length;
    int first_row; /* The block's, in the whole matrix. */
    int width;     /* The rows and the halo. */
    int pitch;     /* From one column of a set of vectors, or of the matrix, to the next. */
};

/* Each team leaves a row of partial sums, with room for the product's and the pass's. */
#define YOKE_TERM_PITCH(shadows) ((shadows) < 2 ? 8 : (shadows) < 6 ? 16 : (shadows) < 14 ? 32 : 64)

/* The doubles in idr.kernel.h's struct recurrence, which also hold CG's. */
#define YOKE_STATE_SIZE(shadows) (2 * (shadows) * (shadows) + 5 * (shadows) + 8)

enum {
    YOKE_HISTORY_LENGTH = 4096, /* A ring, which the host empties after each leg. */
    YOKE_NORM_PITCH = 8,
    YOKE_LOADS_IN_FLIGHT = 16, /* Partial sums are padded with zeros to so many for each lane. */
    YOKE_TILE_ENTRIES = 1024,
    YOKE_WIDEST_PADDED_ROW = 32, /* The product unrolls a row. */
};
