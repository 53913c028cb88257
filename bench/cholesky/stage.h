/* A Cholesky problem, and its copies in the memories that the contenders work in. */
#pragma once

#include "contender.h"

#include <yoke/cholesky_check.h>

/* A run overwrites the matrices with their factors or, in a solve, the sides with the solutions. */
struct problem {
    const char *workload;
    struct yoke_batch_shape shape;
    bool solves;
    void *operand;  /* What a run overwrites, in the host's memory. Problems share it. */
    double *sample; /* For the residual of the factors. */
    double *matrices, *factors, *sides; /* Of a solve, which has one column for each member. */
};

struct memory {
    void *(*allocate)(size_t bytes);
    void (*release)(void *buffer);
    /* Each waits for the copy. */
    void (*put)(void *to, const void *host, size_t bytes);
    void (*get)(void *host, const void *from, size_t bytes);
    void (*copy)(void *to, const void *from, size_t bytes);
};

/* OpenCL's lasts while Yoke runs. */
extern const struct memory host_memory, cuda_memory OPTIONAL, opencl_memory OPTIONAL;

enum array {
    OPERAND,
    ORIGINAL, /* Of the operand. The host makes it afresh instead. */
    FACTORS,  /* Of a solve. */
    ORDERS,
    STRIDES,
    STARTS,
    POINTERS,
    SIDE_STARTS,
    SIDE_POINTERS,
    INFO,
    ARRAYS
};

struct stage {
    const struct problem *problem;
    const struct memory *memory;
    void *arrays[ARRAYS];
    size_t bytes[ARRAYS];
};

/* Whether the build and the machine have CUDA, and what is measured is a GPU. */
bool can_use_cuda(void);

/* Where the measured device works. */
const struct memory *device_memory(void);

/* Room for operands, which is pinned if CUDA can use it. */
void *operand_allocate(size_t bytes);
void operand_free(void *operand);

/* Fills in the rest of a problem that has its first four fields. */
void problem_open(struct problem *problem);
void problem_close(struct problem *problem);

struct stage stage_open(const struct problem *problem, const struct memory *memory);
void stage_close(struct stage *stage);
void stage_restore(const struct stage *stage);

/* The matrices of a factorisation, or the factors of a solve. */
void *stage_matrices(const struct stage *stage);

/* Each ends the program if what `contender` left is wrong. The second returns the residual. */
void stage_check_info(const struct stage *stage, const char *contender);
double stage_check_answer(const struct stage *stage, const char *contender);
