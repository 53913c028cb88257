/** @file
 * Sparse linear systems, by IDR(s) or conjugate gradients, in doubles.
 *
 * For one system in the host's memory, call yoke_solve(). To solve many, or with data on a device,
 * set a solver up once:
 *
 *     yoke_solver_create(&matrix, NULL, &solver);
 *     for (...) {
 *         yoke_solver_update(solver, new_values);
 *         yoke_solver_solve(solver, b, x, &(struct yoke_goal){1e-10, .from_x = true}, &report);
 *     }
 *     yoke_solver_destroy(solver);
 *
 * These calls wait for their tasks, so no task or callback may make them.
 */
#ifndef YOKE_KRYLOV_H
#define YOKE_KRYLOV_H

#include <yoke/yoke.h>

YOKE_PUBLIC_BEGIN

enum { YOKE_MAX_SHADOWS = 16, YOKE_MAX_BLOCKS = 16, YOKE_MAX_ENTRIES = 2000000000 };

/** A square matrix in compressed rows, in the host's memory. A row's entries may come in any
 * order, and repeated ones add up. */
struct yoke_csr {
    int rows;
    int base;        /**< Of the indices in both arrays: 0, or 1 as in Fortran. */
    int *row_starts; /**< rows + 1 of them. */
    int *columns;
    double *values;
};

/** A linear map, as a function that submits any tasks that set @p out from @p in. Both are StarPU
 * vectors of doubles, with an element for each row. */
struct yoke_operator {
    yoke_status (*submit)(void *context, starpu_data_handle_t in, starpu_data_handle_t out);
    void *context;
};

/** A square matrix: the arrays of a yoke_csr as StarPU vectors, or else an operator. Register them
 * in main memory, or on a device with yoke_data_borrow(). The solver copies the values. The other
 * two must stay registered and unchanged until it is destroyed. */
struct yoke_matrix {
    int rows, base;
    starpu_data_handle_t row_starts, columns, values;
    struct yoke_operator product;
};

enum yoke_method {
    YOKE_METHOD_IDR, /**< IDR(s) with residual smoothing, for any matrix. */
    YOKE_METHOD_CG,  /**< For a symmetric, positive definite matrix and preconditioner. */
};

enum yoke_preconditioner {
    YOKE_PRECONDITIONER_AUTO, /**< Jacobi if the diagonal has no zero, or else none. */
    YOKE_PRECONDITIONER_NONE,
    YOKE_PRECONDITIONER_JACOBI,
    YOKE_PRECONDITIONER_OPERATOR, /**< yoke_solver_options::inverse, which implies this. */
};

/** How a product goes through the matrix. */
enum yoke_sparse_layout {
    YOKE_LAYOUT_AUTO,
    YOKE_LAYOUT_DIAGONALS, /**< For entries on a few diagonals. It stores no indices. */
    YOKE_LAYOUT_ROWS,      /**< For short rows of much the same length, which it pads. */
    YOKE_LAYOUT_TILES,     /**< For any matrix. Each team takes as many entries as the next. */
};

/** How iterations reach the device. The last two are for showing what the first gains. */
enum yoke_schedule {
    YOKE_SCHEDULE_OVERLAPPED, /**< Replayed, with IDR's update of x beside a product. */
    YOKE_SCHEDULE_REPLAYED,   /**< Replayed in single file. */
    YOKE_SCHEDULE_INSERTED,   /**< Inserted anew, as with operators or several blocks. */
};

/** Zeros are the defaults. */
struct yoke_solver_options {
    enum yoke_method method;
    int shadows;   /**< IDR's s, from 1 to YOKE_MAX_SHADOWS. The default is 4. */
    unsigned seed; /**< Of IDR's shadow vectors. */
    enum yoke_preconditioner preconditioner;
    struct yoke_operator inverse; /**< Roughly the matrix's inverse, and the same at every call. */

    /** Splits the rows into blocks, each on one device of yoke_device_at(). Several blocks rule
     * out operators. */
    int block_count;
    int devices[YOKE_MAX_BLOCKS];

    enum yoke_sparse_layout layout; /**< One that does not suit the matrix is refused. */
    enum yoke_schedule schedule;
};

#define YOKE_DEFAULT_TOLERANCE 1e-8
#define YOKE_DEFAULT_LIMIT 100000

/** The default in a simulation. There a solve takes all its limit, rounded up to whole cycles of
 * the method, and its residual is NaN. */
#define YOKE_SIMULATED_LIMIT 100

/** A tolerance that goes on for as long as rounding allows. */
#define YOKE_LEAST_TOLERANCE 1e-300

/** When to stop. Zeros are the defaults, and so is a NULL goal. */
struct yoke_goal {
    double tolerance; /**< For ‖b − Ax‖/‖b‖. */
    int limit;        /**< On products. */
    bool from_x;      /**< x holds a first guess, and so must have contents. Otherwise that is 0. */

    /** If set, is given the history in order, a few times a second: the method's own estimates of
     * the relative residual after @p first products, and after each of the next. */
    void (*on_progress)(void *context, int first, const double *residuals, int count);
    void *context;
};

enum yoke_outcome {
    YOKE_CONVERGED,     /**< The residual, worked out again from x, meets the tolerance. */
    YOKE_LIMIT,         /**< The products ran out. */
    YOKE_BREAKDOWN,     /**< The method divided by 0 or overflowed, and a restart did not help. */
    YOKE_STAGNATION,    /**< The residual has stopped falling. */
    YOKE_NOT_SYMMETRIC, /**< CG only. */
    YOKE_NOT_POSITIVE,  /**< CG only: the matrix or the preconditioner is not positive definite. */
};

/** "converged", "limit", "breakdown", "stagnation", "not-symmetric" or "not-positive-definite". */
const char *yoke_outcome_name(enum yoke_outcome outcome);

struct yoke_report {
    enum yoke_outcome outcome;
    int products;    /**< Of the iteration, without those that check a residual. */
    double residual; /**< The true ‖b − Ax‖/‖b‖ of the x returned, or 0 if b is 0. */
    enum yoke_preconditioner preconditioner; /**< The one used. */
    enum yoke_sparse_layout layout;          /**< Of the first block; AUTO for an operator. */
};

struct yoke_solver;

/** Checks the matrix, lays it out on the device, and allocates all that solving needs.
 * @p options may be NULL. */
yoke_status yoke_solver_create(const struct yoke_matrix *matrix,
                               const struct yoke_solver_options *options,
                               struct yoke_solver **solver);

/** Takes new values for the same rows and columns. After a failure, the solver refuses to solve
 * until an update succeeds. */
yoke_status yoke_solver_update(struct yoke_solver *solver, starpu_data_handle_t values);

/** Solves for @p x. Both vectors have a double for each row. YOKE_OK means that @p report is filled
 * in: look at its outcome. x is then finite, and the best that was found. */
yoke_status yoke_solver_solve(struct yoke_solver *solver, starpu_data_handle_t b,
                              starpu_data_handle_t x, const struct yoke_goal *goal,
                              struct yoke_report *report);

/** The bytes that the iteration reads and writes for each product, counting each array once in
 * each launch. */
double yoke_solver_bytes(const struct yoke_solver *solver);

/** A solver must not outlive yoke_shutdown(). NULL is ignored. */
void yoke_solver_destroy(struct yoke_solver *solver);

/** Creates a solver, solves once, and destroys it. Starts and stops Yoke if it is not running. */
yoke_status yoke_solve(const struct yoke_csr *matrix, const double *b, double *x,
                       const struct yoke_solver_options *options, const struct yoke_goal *goal,
                       struct yoke_report *report);

/** Makes the 7-point matrix of −Δu + w·∇u on a grid with u = 0 around it, x fastest. @p peclet is
 * w·h/2 along each axis, in central differences; 0 gives Poisson's matrix, with 6 and −1. An axis
 * of one cell is left out, so 2D has 5 points. */
yoke_status yoke_csr_generate(const int cells[3], double peclet, struct yoke_csr *matrix);

/** Frees the arrays of a matrix that Yoke made. */
void yoke_csr_free(struct yoke_csr *matrix);

YOKE_PUBLIC_END
#endif
