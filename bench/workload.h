/* A workload: its data, and how each contender takes a step of it. */
#pragma once

#include "stencil/problem.h"

#include <stddef.h>
#include <yoke/status.h>

enum { MAX_FIELDS = 12, MAX_KERNELS = 3 };

enum element { FLOATS, DOUBLES, INTS, LETTERS };

struct field {
    enum element element;
    size_t count;
    void *data;
    double offset; /* Random doubles lie from 1 to 2, plus this. */
};

struct workload;
struct yoke_stencil;

/* `fields` are the contender's own copies: StarPU handles, device pointers or host pointers. */
typedef void step_function(const struct workload *workload, void *const *fields, int step,
                           void *stream);

struct workload {
    const char *name;
    int size, steps; /* `steps` is even, so that alternating fields end where they began. */
    double bytes;    /* The least that a step moves, if memory is what bounds it. */
    bool gain_varies;
    struct field fields[MAX_FIELDS];
    int result;              /* The field that is checked. */
    double signed_tolerance; /* If it changes sign: the error allowed, as a share of its largest
                                value. */

    struct yoke_kernel *kernels[MAX_KERNELS];
    step_function *yoke, *cuda;
    step_function *openmp; /* Every thread of a parallel region calls it. */
    const char *opencl[2]; /* The kernels of a step, by name. */

    /* Of a stencil, for which Yoke is given `create` in place of kernels and a step. */
    double cells;
    const char *split_backend; /* If the grid is split: Yoke's backend, with all its devices. */
    struct stencil_problem problem;
    yoke_status (*create)(const struct workload *workload, void *const *fields,
                          struct yoke_stencil **stencil);
};

static inline float gain_at(const struct workload *workload, int step)
{
    return 1e-3f * (workload->gain_varies ? 1 + (float)step / 4096 : 1);
}

int field_count(const struct workload *workload);
size_t field_bytes(const struct field *field);
void *field_copy(const struct field *field); /* For the caller to free(). */

/* Gives random data to each field that has none. */
void workload_fill(struct workload *workload);
void workload_free(struct workload *workload);
bool results_agree(const struct workload *workload, const void *a, const void *b);

void must(yoke_status status);
void *allocate(size_t bytes);
[[noreturn, gnu::format(printf, 2, 3)]] void die(int status, const char *format, ...);
