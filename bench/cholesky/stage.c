#include "stage.h"

#include "bench.h"
#include "peers/lapack.h"

#include <stdlib.h>
#include <string.h>

static size_t matrix_bytes(const struct problem *problem)
{
    return problem->shape.length * problem->shape.element_size;
}

static size_t operand_bytes(const struct problem *problem)
{
    return problem->solves ? problem->shape.rows * sizeof(double) : matrix_bytes(problem);
}

/* Generating is as fast as copying, and needs half the memory. */
static void make_operand(const struct problem *problem)
{
    if (problem->solves)
        memcpy(problem->operand, problem->sides, operand_bytes(problem));
    else
        yoke_batch_generate(&problem->shape, problem->operand);
}

static void prepare_solve(struct problem *problem)
{
    const struct yoke_batch_shape *shape = &problem->shape;
    problem->matrices = allocate(matrix_bytes(problem));
    yoke_batch_generate(shape, problem->matrices);
    problem->sides = allocate(operand_bytes(problem));
    for (size_t i = 0; i < shape->rows; i++)
        problem->sides[i] = 2 * drand48() - 1;

    problem->factors = allocate(matrix_bytes(problem));
    const struct problem factoring = {problem->workload, *shape, .operand = problem->factors};
    struct stage stage = stage_open(&factoring, &host_memory);
    stage_restore(&stage);
    lapack_loop(&stage, nullptr);
    stage_close(&stage);
}

void problem_open(struct problem *problem)
{
    if (problem->solves) {
        prepare_solve(problem);
        return;
    }
    make_operand(problem);
    problem->sample = allocate(problem->shape.rows * sizeof(double));
    must(yoke_cholesky_sample(&problem->shape, problem->operand, problem->sample));
}

void problem_close(struct problem *problem)
{
    yoke_batch_shape_free(&problem->shape);
    free(problem->sample);
    free(problem->matrices);
    free(problem->factors);
    free(problem->sides);
}

/* `data` may be NULL. */
static void add_array(struct stage *stage, enum array array, const void *data, size_t bytes)
{
    stage->bytes[array] = bytes;
    stage->arrays[array] = stage->memory->allocate(bytes);
    if (data)
        stage->memory->put(stage->arrays[array], data, bytes);
}

static void add_pointers(struct stage *stage, enum array array, char *base, const int64_t *starts)
{
    const struct yoke_batch_shape *shape = &stage->problem->shape;
    const size_t bytes = (size_t)shape->recipe.count * sizeof(char *);
    char **pointers = allocate(bytes);
    for (int i = 0; i < shape->recipe.count; i++)
        pointers[i] = base + (size_t)starts[i] * shape->element_size;
    add_array(stage, array, pointers, bytes);
    free(pointers);
}

void *stage_matrices(const struct stage *stage)
{
    return stage->arrays[stage->problem->solves ? FACTORS : OPERAND];
}

struct stage stage_open(const struct problem *problem, const struct memory *memory)
{
    const struct yoke_batch_shape *shape = &problem->shape;
    const size_t count = (size_t)shape->recipe.count;
    struct stage stage = {problem, memory, .arrays[OPERAND] = problem->operand};
    if (memory != &host_memory) {
        make_operand(problem);
        add_array(&stage, ORIGINAL, problem->operand, operand_bytes(problem));
        add_array(&stage, OPERAND, nullptr, operand_bytes(problem));
    }
    add_array(&stage, ORDERS, shape->orders, count * sizeof(int));
    add_array(&stage, STRIDES, shape->strides, count * sizeof(int));
    add_array(&stage, STARTS, shape->starts, count * sizeof(int64_t));
    add_array(&stage, INFO, nullptr, count * sizeof(int));
    if (problem->solves) {
        add_array(&stage, FACTORS, problem->factors, matrix_bytes(problem));
        add_array(&stage, SIDE_STARTS, shape->first_rows, count * sizeof(int64_t));
    }
    if (memory == &opencl_memory)
        return stage; /* Its buffers have no addresses. */
    add_pointers(&stage, POINTERS, stage_matrices(&stage), shape->starts);
    if (problem->solves)
        add_pointers(&stage, SIDE_POINTERS, stage.arrays[OPERAND], shape->first_rows);
    return stage;
}

void stage_close(struct stage *stage)
{
    for (int i = 0; i < ARRAYS; i++)
        if (stage->bytes[i])
            stage->memory->release(stage->arrays[i]);
}

void stage_restore(const struct stage *stage)
{
    /* A solve reads `info`. A factorisation must write it. */
    void *info = allocate(stage->bytes[INFO]);
    memset(info, stage->problem->solves ? 0 : -1, stage->bytes[INFO]);
    stage->memory->put(stage->arrays[INFO], info, stage->bytes[INFO]);
    free(info);
    if (stage->memory == &host_memory)
        make_operand(stage->problem);
    else
        stage->memory->copy(stage->arrays[OPERAND], stage->arrays[ORIGINAL], stage->bytes[OPERAND]);
}

void stage_check_info(const struct stage *stage, const char *contender)
{
    const struct yoke_batch_recipe *recipe = &stage->problem->shape.recipe;
    int *info = allocate(stage->bytes[INFO]);
    stage->memory->get(info, stage->arrays[INFO], stage->bytes[INFO]);
    for (int i = 0; i < recipe->count; i++)
        if (info[i])
            die(1, "%s %d: %s left an info of %d for matrix %d", stage->problem->workload,
                recipe->largest, contender, info[i], i);
    free(info);
}

double stage_check_answer(const struct stage *stage, const char *contender)
{
    const struct problem *problem = stage->problem;
    const struct yoke_batch_shape *shape = &problem->shape;
    if (stage->memory != &host_memory)
        stage->memory->get(problem->operand, stage->arrays[OPERAND], stage->bytes[OPERAND]);
    double residual;
    if (problem->solves)
        must(yoke_cholesky_backward_error(shape, problem->matrices, problem->sides,
                                          problem->operand, 1, &residual));
    else
        must(yoke_cholesky_residual(shape, problem->operand, nullptr, problem->sample, &residual));
    if (!(residual <= yoke_cholesky_tolerance(shape)))
        die(1, "%s %d: %s left a residual of %.3g", problem->workload, shape->recipe.largest,
            contender, residual);
    return residual;
}
