#include "cholesky/problem.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

struct problem_options problem_options = {.repeats = 1};

const struct app_option problem_option_table[] = {
    {"upper", "", "work in the upper triangle, for A = U'U", .flag = &problem_options.upper},
    {"float", "", "work in floats, not doubles", .flag = &problem_options.floats},
    {"seed", "N", "of the generated matrices (default: 0)", .number = &problem_options.seed,
     .most = UINT_MAX},
    {"repeat", "N", "factor N times, and report the best time (default: 1)",
     .number = &problem_options.repeats, .least = 1, .most = 1000},
    {0}};

size_t element_size(void)
{
    return problem_options.floats ? sizeof(float) : sizeof(double);
}

struct yoke_batch_recipe make_recipe(int count, int largest, enum yoke_orders orders)
{
    return (struct yoke_batch_recipe){.count = count,
                                      .largest = largest,
                                      .orders = orders,
                                      .triangle = problem_options.upper ? YOKE_UPPER : YOKE_LOWER,
                                      .floats = problem_options.floats,
                                      .seed = (unsigned)problem_options.seed};
}

static size_t value_bytes(const struct yoke_batch_shape *shape)
{
    return MAX(shape->length, 1) * shape->element_size;
}

struct problem problem_open(struct yoke_batch_shape shape, const struct yoke_csr *source)
{
    start_runtime();
    if (yoke_is_simulated())
        return (struct problem){.shape = shape};
    void *values;
    const size_t bytes = value_bytes(&shape);
    check_allocation(starpu_malloc(&values, bytes) ? nullptr : values, (double)bytes);
    return (struct problem){shape, source, values, zeroed_array(shape.rows, sizeof(double))};
}

void problem_close(struct problem *problem)
{
    if (problem->values)
        starpu_free_noflag(problem->values, value_bytes(&problem->shape));
    free(problem->sample);
    yoke_batch_shape_free(&problem->shape);
    must(yoke_shutdown());
}

void problem_fill(const struct problem *problem)
{
    if (problem->source)
        must(yoke_csr_expand(problem->source, &problem->shape, problem->values));
    else
        yoke_batch_generate(&problem->shape, problem->values);
}

json_t *problem_factor(const struct problem *problem,
                       double (*factor)(const struct problem *problem, void *context),
                       void *context)
{
    double seconds = INFINITY;
    for (long repeat = 0; repeat < problem_options.repeats; repeat++) {
        if (problem->values)
            problem_fill(problem);
        if (problem->values && !repeat)
            must(yoke_cholesky_sample(&problem->shape, problem->values, problem->sample));
        seconds = fmin(seconds, factor(problem, context));
    }
    json_t *result = begin_result(seconds);
    json_object_update_new(result,
                           json_pack("{sf sf ss ss}", "compile_seconds",
                                     1e-6 * (double)yoke_stats_read().compile_microseconds,
                                     "gflops", 1e-9 * problem->shape.flops / seconds, "precision",
                                     problem_options.floats ? "float" : "double", "triangle",
                                     problem_options.upper ? "upper" : "lower"));
    return result;
}

double problem_residual(const struct problem *problem, const int *info)
{
    double residual;
    must(
        yoke_cholesky_residual(&problem->shape, problem->values, info, problem->sample, &residual));
    return residual;
}

void add_checked(json_t *result, const char *key, const struct problem *problem, double residual)
{
    const double tolerance = yoke_cholesky_tolerance(&problem->shape);
    if (!(residual <= tolerance))
        fail(EXIT_MATHEMATICS,
             "the answer failed its check: %s is %.3g, and rounding explains %.3g at most; the "
             "numbers may be beyond the range of a %s",
             key, fabs(residual), tolerance, problem_options.floats ? "float" : "double");
    json_object_set_new(result, key, json_real(residual));
}
