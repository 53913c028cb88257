/* The calls of yoke/cholesky.h. */

#include "tile_graphs.h"

#include "batching/recording.h"
#include "support/error.h"
#include "tasks/ordered.h"

static const struct yoke_cholesky_options defaults;

static yoke_status check_matrix(const char *name, starpu_data_handle_t matrix)
{
    if (!matrix || starpu_data_get_interface_id(matrix) != STARPU_MATRIX_INTERFACE_ID)
        return yoke_fail(YOKE_INVALID, "%s must be a StarPU matrix", name);
    if (starpu_data_get_nb_children(matrix))
        return yoke_fail(YOKE_INVALID, "%s must not be partitioned", name);
    const size_t element_size = starpu_matrix_get_elemsize(matrix);
    if (element_size != sizeof(double) && element_size != sizeof(float))
        return yoke_fail(YOKE_INVALID, "%s must hold doubles or floats, not elements of %zu bytes",
                         name, element_size);
    if (starpu_matrix_get_nx(matrix) > YOKE_MAX_EXTENT ||
        starpu_matrix_get_ny(matrix) > YOKE_MAX_EXTENT)
        return yoke_fail(YOKE_INVALID, "a side of %s is over %d", name, YOKE_MAX_EXTENT);
    return YOKE_OK;
}

static yoke_status check_call(const char *name, starpu_data_handle_t matrix,
                              const struct yoke_cholesky_options *options)
{
    YOKE_TRY(yoke_require_running());
    if (!yoke_may_wait() || yoke_current_recording)
        return yoke_fail(YOKE_INVALID, "a factorisation or its solve waits, so it has no place in "
                                       "a task, a callback or a recording");
    if (options->triangle != YOKE_LOWER && options->triangle != YOKE_UPPER)
        return yoke_fail(YOKE_INVALID, "the triangle must be YOKE_LOWER or YOKE_UPPER");
    if (options->tile < 0)
        return yoke_fail(YOKE_INVALID, "a tile's side cannot be %d", options->tile);
    YOKE_TRY(check_matrix(name, matrix));
    if (starpu_matrix_get_nx(matrix) != starpu_matrix_get_ny(matrix))
        return yoke_fail(YOKE_INVALID, "%s must be square, not %u by %u", name,
                         starpu_matrix_get_nx(matrix), starpu_matrix_get_ny(matrix));
    return YOKE_OK;
}

static yoke_status factor_tiles(struct yoke_tile_grid *matrix,
                                const struct yoke_cholesky_options *options,
                                struct yoke_cholesky_report *report)
{
    struct yoke_tile_plan plan;
    struct yoke_tile_feed *feed;
    YOKE_TRY(yoke_tile_plan_make(matrix, nullptr, options, &plan));
    YOKE_TRY(yoke_tile_grid_cut(matrix, report->tile = plan.tile));
    YOKE_TRY(yoke_tile_feed_open(&plan, matrix->at.elemsize, &feed));
    starpu_data_handle_t info;
    starpu_variable_data_register(&info, STARPU_MAIN_RAM, (uintptr_t)&report->info,
                                  sizeof report->info);
    yoke_tile_feed_factor(feed, &plan, matrix, options->triangle == YOKE_UPPER, yoke_ordered(info));
    const yoke_status status = yoke_tile_feed_close(feed);
    starpu_data_unregister(info);
    return status;
}

yoke_status yoke_cholesky_factor(starpu_data_handle_t matrix,
                                 const struct yoke_cholesky_options *options,
                                 struct yoke_cholesky_report *report)
{
    options = options ? options : &defaults;
    YOKE_TRY(check_call("the matrix", matrix, options));
    if (!report)
        return yoke_fail(YOKE_INVALID, "a factorisation needs a place for its report");
    *report = (struct yoke_cholesky_report){0};
    if (!starpu_matrix_get_nx(matrix))
        return YOKE_OK;
    struct yoke_tile_grid grid = yoke_tile_grid_hold(matrix, STARPU_RW);
    const yoke_status status = factor_tiles(&grid, options, report);
    yoke_tile_grid_close(&grid);
    return status ? status : yoke_take_deferred_failure();
}

static yoke_status solve_tiles(struct yoke_tile_grid *factor, struct yoke_tile_grid *sides,
                               const struct yoke_cholesky_options *options)
{
    struct yoke_tile_plan plan;
    struct yoke_tile_feed *feed;
    YOKE_TRY(yoke_tile_plan_make(factor, sides, options, &plan));
    YOKE_TRY(yoke_tile_grid_cut(factor, plan.tile));
    YOKE_TRY(yoke_tile_grid_cut(sides, plan.tile));
    YOKE_TRY(yoke_tile_feed_open(&plan, factor->at.elemsize, &feed));
    yoke_tile_feed_solve(feed, &plan, factor, options->triangle == YOKE_UPPER, sides);
    return yoke_tile_feed_close(feed);
}

yoke_status yoke_cholesky_solve(starpu_data_handle_t factor, starpu_data_handle_t sides,
                                const struct yoke_cholesky_options *options)
{
    options = options ? options : &defaults;
    YOKE_TRY(check_call("the factor", factor, options));
    YOKE_TRY(check_matrix("the sides", sides));
    if (sides == factor)
        return yoke_fail(YOKE_INVALID, "the sides must be apart from the factor");
    if (starpu_matrix_get_nx(sides) != starpu_matrix_get_nx(factor))
        return yoke_fail(YOKE_INVALID, "the factor has %u rows, and the sides have %u",
                         starpu_matrix_get_nx(factor), starpu_matrix_get_nx(sides));
    if (starpu_matrix_get_elemsize(sides) != starpu_matrix_get_elemsize(factor))
        return yoke_fail(YOKE_INVALID, "the factor and the sides must have one precision");
    if (!starpu_matrix_get_nx(sides) || !starpu_matrix_get_ny(sides))
        return YOKE_OK;
    struct yoke_tile_grid factor_grid = yoke_tile_grid_hold(factor, STARPU_R);
    struct yoke_tile_grid sides_grid = yoke_tile_grid_hold(sides, STARPU_RW);
    const yoke_status status = solve_tiles(&factor_grid, &sides_grid, options);
    yoke_tile_grid_close(&sides_grid);
    yoke_tile_grid_close(&factor_grid);
    return status ? status : yoke_take_deferred_failure();
}
