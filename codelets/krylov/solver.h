/* A solver's parts. Its rows are split into blocks, each with its own matrix and vectors on one
 * device. The first block also keeps the numbers that all share. */
#pragma once

#include "machine.h"
#include "state.h"
#include "support/error.h"
#include "support/util.h"
#include "yoke/krylov.h"

/* The rows of one block that another reads, which follow that one's own in its vectors. */
struct yoke_halo {
    int count, place;
    starpu_data_handle_t rows, parcel;
};

struct yoke_block {
    struct yoke_solver *solver;
    const struct yoke_device *device;
    int worker; /* Or -1, for any of the device's kind. */
    int lanes, teams;
    size_t bytes;
    struct yoke_span span;
    struct yoke_halo halos[YOKE_MAX_BLOCKS]; /* From each of the others. */

    /* Its rows as they were given. Only a split matrix has `given_values`. */
    struct yoke_pattern pattern;
    bool has_strays; /* Entries off the longest row's diagonals. */
    int first_entry;
    starpu_data_handle_t starts, columns, given_values;

    /* `indices` are offsets, padded columns or the tiles' first rows. */
    enum yoke_sparse_layout layout;
    starpu_data_handle_t values, indices, carries;
    starpu_data_handle_t jacobi; /* The diagonal's reciprocals, or ones. */

    /* The methods' vectors. A run's solution is xs. */
    starpu_data_handle_t t, r, rs, g, u, v, x, xs;
    starpu_data_handle_t base, trial, preconditioned;
    starpu_data_handle_t sums, norms;
};

struct yoke_iteration {
    /* Gives a block the method's vectors, and loads its kernels there. */
    yoke_status (*equip)(struct yoke_block *block);
    /* Begins a run, once t is A·trial. */
    yoke_status (*start)(struct yoke_solver *solver, starpu_data_handle_t b);
    /* Submits one product of a round, and all that follows from it. */
    yoke_status (*step)(struct yoke_solver *solver, int step);
    /* Brings xs up to date if the run has halted, and makes `preconditioned` of it. */
    yoke_status (*finish)(struct yoke_solver *solver);
    int (*round)(int shadows);
    double (*vectors_moved)(int shadows); /* For each product, on average. */
};

extern const struct yoke_iteration yoke_idr_iteration, yoke_cg_iteration;

enum { YOKE_FACT_COUNT = YOKE_FACT_DIAGONAL + YOKE_MAX_BLOCKS };

struct yoke_solver {
    struct yoke_solver_options options; /* With the defaults filled in. CG has 0 shadows. */
    const struct yoke_iteration *iteration;
    struct yoke_operator product;
    int rows, entries;
    struct yoke_recording *round; /* NULL where steps are inserted one by one. */

    /* Of the present values. */
    bool is_ready, is_symmetric, has_positive_diagonal;
    enum yoke_preconditioner preconditioner;

    starpu_data_handle_t state;
    starpu_data_handle_t progress, history, facts;
    struct {
        struct yoke_progress progress;
        double history[YOKE_HISTORY_LENGTH];
        union {
            int64_t integers[YOKE_FACT_COUNT];
            double reals[YOKE_FACT_COUNT];
        } facts;
    } home; /* Of the handles that the host reads. */

    starpu_data_handle_t *owned;
    uint32_t owned_count, owned_capacity;
    int block_count;
    struct yoke_block blocks[];
};

#define FOR_BLOCKS(block, solver)                     \
    for (struct yoke_block *block = (solver)->blocks; \
         block < (solver)->blocks + (solver)->block_count; block++)

/* block.c: a block's data and launches */

/* Sets the span and the teams, from the rows and the width. */
void yoke_block_lay_teams(struct yoke_block *block);

/* A vector that the solver owns, and that has no contents yet. `home` may be NULL. */
yoke_status yoke_block_register(struct yoke_block *block, void *home, size_t count,
                                size_t element_size, starpu_data_handle_t *handle);
/* The same, on the block's device and full of zeros. */
yoke_status yoke_block_add_doubles(struct yoke_block *block, size_t count,
                                   starpu_data_handle_t *handle);

/* As one task, where the solver is recorded: each would cost more than a small launch does. */
yoke_status yoke_submit_once(const struct yoke_solver *solver, yoke_status (*submit)(void *context),
                             void *context);
/* Waits for a handle, and brings its home up to date. */
yoke_status yoke_fetch(starpu_data_handle_t handle);

/* A team kernel, compiled for this block's device, method and layout. Others stay as they are. */
yoke_status yoke_block_kernel(const struct yoke_block *block, struct yoke_kernel *base,
                              struct yoke_kernel **kernel);
/* Compiles and loads those of a list that ends with NULL. */
yoke_status yoke_block_load(const struct yoke_block *block, struct yoke_kernel *const *kernels);
#define LOAD(block, ...) \
    YOKE_TRY(yoke_block_load(block, (struct yoke_kernel *const[]){__VA_ARGS__, nullptr}))

/* Returns from the caller if the insert fails. */
#define LAUNCH(block, base, ...)                                                          \
    do {                                                                                  \
        struct yoke_kernel *launched;                                                     \
        YOKE_TRY(yoke_block_kernel(block, &(base), &launched));                           \
        YOKE_TRY(yoke_task_insert(launched, __VA_ARGS__, STARPU_EXECUTE_WHERE,            \
                                  (unsigned long long)yoke_device_where((block)->device), \
                                  STARPU_EXECUTE_ON_WORKER, (block)->worker, 0));         \
    } while (0)
#define BUFFERS(...)                                          \
    STARPU_DATA_ARRAY, (starpu_data_handle_t[]){__VA_ARGS__}, \
        (int)(sizeof((starpu_data_handle_t[]){__VA_ARGS__}) / sizeof(starpu_data_handle_t))
#define VALUE(type, ...) STARPU_VALUE, &(type){__VA_ARGS__}, sizeof(type)
/* The start of the arguments of a kernel that is SWEEPING, or DECIDING. */
#define SWEEP(block) YOKE_RANGE((block)->teams), YOKE_ARG((block)->span)
#define DECIDE(sums) YOKE_RANGE(1), STARPU_R, sums, VALUE(int, (int)starpu_vector_get_nx(sums))

yoke_status yoke_block_fill(struct yoke_block *block, starpu_data_handle_t vector, double value);
yoke_status yoke_block_copy(struct yoke_block *block, starpu_data_handle_t from, int64_t from_first,
                            starpu_data_handle_t to, int64_t to_first, int count);

/* layout.c: a block's matrix */

/* Checks `starts` and `columns` against the span, on the block's device, and sets `pattern`. */
yoke_status yoke_block_survey(struct yoke_block *block, int base);
yoke_status yoke_block_lay_out(struct yoke_block *block);
/* Takes the values of the block's rows, and leaves their diagonal in `jacobi`. */
yoke_status yoke_block_take_values(struct yoke_block *block, starpu_data_handle_t values);
/* t = A·source, with the product's sums. */
yoke_status yoke_block_multiply(struct yoke_block *block, starpu_data_handle_t source,
                                struct yoke_product product);
yoke_status yoke_block_weigh(struct yoke_block *block, starpu_data_handle_t source,
                             struct yoke_product product);
double yoke_block_matrix_bytes(const struct yoke_block *block);

/* split.c: dealing a matrix out, on the host */

yoke_status yoke_split_pattern(struct yoke_solver *solver, const struct yoke_matrix *matrix);
void yoke_split_values(struct yoke_solver *solver, starpu_data_handle_t values);

/* collective.c: what all the blocks do together */

enum yoke_source { YOKE_FROM_U, YOKE_FROM_V, YOKE_FROM_TRIAL, YOKE_FROM_PRECONDITIONED };

/* Swaps halos, and multiplies by the matrix or the operator. */
yoke_status yoke_multiply_all(struct yoke_solver *solver, enum yoke_source source,
                              struct yoke_product product);
/* Calls an operator of the user's on a column of a single block's vectors. */
yoke_status yoke_apply(struct yoke_solver *solver, struct yoke_operator operator,
                       starpu_data_handle_t in, int column, starpu_data_handle_t out);
starpu_data_handle_t yoke_source_of(const struct yoke_block *block, enum yoke_source source);

/* The first block's `sums` and `norms` have room for the others', which these two bring there. */
yoke_status yoke_collect_sums(struct yoke_solver *solver);
yoke_status yoke_collect_norms(struct yoke_solver *solver);
yoke_status yoke_add_sums(struct yoke_solver *solver);

/* cg.c */

/* The first leaves its sums in `facts`, and the second reads them once those are fetched. */
yoke_status yoke_probe_symmetry(struct yoke_solver *solver);
bool yoke_probe_shows_symmetry(const struct yoke_solver *solver);

/* simulated.c */

/* Takes the block's arrays on trust, and needs them in main memory. */
void yoke_simulate_survey(const struct yoke_block *block, int64_t *facts);

/* solve.c */

yoke_status yoke_load_checks(const struct yoke_block *block);

/* solver.c */

/* Refuses a call where it may not wait, or on NULL. */
yoke_status yoke_solver_check_call(const void *subject);

/* Refuses all but a vector with at least, or if `exactly` just, so many elements of this size. */
yoke_status yoke_check_vector(const char *name, starpu_data_handle_t vector, size_t count,
                              size_t element_size, bool exactly);
