/* One call for one system in the host's memory. */

#include "solver.h"
#include "tasks/ordered.h"

/* The calls under way on a runtime that one of them started. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int sharers;

static yoke_status need_runtime(bool *is_borrowed)
{
    pthread_mutex_lock(&lock);
    *is_borrowed = !sharers && yoke_scheduler_name();
    const yoke_status status = *is_borrowed || sharers ? YOKE_OK : yoke_init(nullptr);
    sharers += !*is_borrowed && status == YOKE_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

static yoke_status leave_runtime(void)
{
    pthread_mutex_lock(&lock);
    const yoke_status status = --sharers ? YOKE_OK : yoke_shutdown();
    pthread_mutex_unlock(&lock);
    return status;
}

static starpu_data_handle_t share(const void *array, size_t count, size_t element_size)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)array, (uint32_t)count,
                                element_size);
    return yoke_ordered(handle);
}

static yoke_status solve_shared(const struct yoke_csr *csr, const double *b, double *x,
                                const struct yoke_solver_options *options,
                                const struct yoke_goal *goal, struct yoke_report *report)
{
    static const double no_entry; /* StarPU has no empty vectors. */
    const size_t rows = (size_t)csr->rows, entries = (size_t)(csr->row_starts[rows] - csr->base);
    starpu_data_handle_t handles[] = {
        share(csr->row_starts, rows + 1, sizeof(int)),
        share(entries ? (void *)csr->columns : &no_entry, MAX(entries, 1), sizeof(int)),
        share(entries ? csr->values : &no_entry, MAX(entries, 1), sizeof(double)),
        share(b, rows, sizeof *b), share(x, rows, sizeof *x)};
    const struct yoke_matrix matrix = {csr->rows,  csr->base,  handles[0],
                                       handles[1], handles[2], {0}};
    struct yoke_solver *solver = nullptr;
    yoke_status status = yoke_solver_create(&matrix, options, &solver);
    if (status == YOKE_OK)
        status = yoke_solver_solve(solver, handles[3], handles[4], goal, report);
    yoke_solver_destroy(solver);
    for (int i = 0; i < COUNT_OF(handles); i++)
        starpu_data_unregister(handles[i]);
    return status;
}

yoke_status yoke_solve(const struct yoke_csr *matrix, const double *b, double *x,
                       const struct yoke_solver_options *options, const struct yoke_goal *goal,
                       struct yoke_report *report)
{
    if (!matrix || matrix->rows < 1 || !matrix->row_starts || !b || !x || b == x)
        return yoke_fail(YOKE_INVALID,
                         "a system needs a matrix with rows, b, and an x apart from b");
    const int end = matrix->row_starts[matrix->rows];
    if (end < matrix->base || (end > matrix->base && !(matrix->columns && matrix->values)))
        return yoke_fail(YOKE_INVALID, "the matrix lacks its columns or values, or its last row "
                                       "ends before its base");
    bool is_borrowed;
    YOKE_TRY(need_runtime(&is_borrowed));
    yoke_status status = yoke_solver_check_call(matrix);
    if (status == YOKE_OK)
        status = solve_shared(matrix, b, x, options, goal, report);
    const yoke_status stopped = is_borrowed ? YOKE_OK : leave_runtime();
    return status ? status : stopped;
}
