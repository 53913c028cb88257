/* A workload is a table of fields, and a list of the tasks on their pieces. */
#pragma once

#include "constants.h"
#include "support/util.h"
#include "yoke/workloads.h"

enum { MAX_FIELDS = 12, MAX_USES = YOKE_JOINED_PARTS + 5, NO_PART = -1 };

enum element { FLOATS, DOUBLES, INTS };

struct field {
    const char *name;
    enum { SCRATCH, INPUT, RESULT } role; /* The host has no copy of scratch. */
    enum element element;
    enum { WHOLE, SPLIT } cut; /* A split field has a piece of its rows for each part. */
    int64_t rows, width;
    void *host;
};

#define FIELD(...) ((struct field){__VA_ARGS__, nullptr})

/* A whole field ignores `part`. */
struct use {
    enum starpu_data_access_mode mode;
    int field, part;
};

struct task {
    struct yoke_kernel *kernel;
    int part;
    int64_t range[2];          /* A zero for y counts as 1. */
    struct use uses[MAX_USES]; /* Up to the first with no mode. */
    size_t value_size;         /* 0 if the kernel takes none. */
    union {
        int rows;
        struct yoke_row_block block;
        struct yoke_joining joining;
    } value;
};

/* These take `workload` and `part` from the scope that they are in. */
#define ADD_TASK(...) \
    yoke_workload_add(workload, (struct task){.part = part, .kernel = __VA_ARGS__})
#define READS(field) ((struct use){STARPU_R, field, part})
#define WRITES(field) ((struct use){STARPU_W, field, part})
#define UPDATES(field) ((struct use){STARPU_RW, field, part})
#define WITH_ROWS(count) .value_size = sizeof(int), .value.rows = (int)(count)

struct yoke_workload {
    const struct workload_kind *kind;
    int64_t size;
    int parts;
    struct field fields[MAX_FIELDS]; /* Up to the first with no name. The first is the result. */

    struct task *tasks;
    uint32_t task_count, task_capacity;
    uint32_t loop_start; /* The tasks from here on are those that repeat. */
    bool lost_a_task;    /* For lack of memory. */

    void *memory; /* All that the host has of the fields. */
    size_t bytes;
    bool is_pinned;
    double *expected; /* NULL until the first check. */
};

struct workload_kind {
    struct yoke_workload_info info;
    long small_size;
    int parts;
    int repeats;                                     /* Of its loop, after the first time. */
    void (*lay_out)(struct yoke_workload *workload); /* Fills in the fields. */
    void (*list_tasks)(struct yoke_workload *workload);
    void (*generate)(const struct yoke_workload *workload);

    /* The oracle, which shares no code with the kernels. It gives each element's value; or where
     * the result is one of so many `choices`, the merit of each. */
    void (*expect)(const struct yoke_workload *workload);
    int choices;
    double tolerance;
};

extern const struct workload_kind yoke_vec_workload, yoke_black_scholes_workload, yoke_ml_workload,
    yoke_cg_workload, yoke_mul_workload;

void yoke_workload_add(struct yoke_workload *workload, struct task task);

/* Adds the task that multiplies one part of `matrix` by `x`. */
void yoke_workload_add_product(struct yoke_workload *workload, int part, int matrix, int x, int y);

/* Shares out rows of about `width` values among the host's cores. */
typedef void row_job(const void *context, int64_t begin, int64_t end);
void yoke_for_rows(const void *context, int64_t rows, int64_t width, row_job *job);

/* Fills an input of floats or doubles with random values between two bounds. */
void yoke_workload_randomize(const struct yoke_workload *workload, int field, double low,
                             double high);

/* Makes every element of the result wrong. */
void yoke_workload_spoil(const struct yoke_workload *workload);

static inline size_t element_bytes(const struct field *field)
{
    return field->element == DOUBLES ? 8 : 4;
}

static inline size_t row_bytes(const struct field *field)
{
    return (size_t)field->width * element_bytes(field);
}

static inline int64_t first_row(const struct yoke_workload *workload, int field, int part)
{
    const struct field *of = &workload->fields[field];
    return of->cut == SPLIT ? of->rows * part / workload->parts : 0;
}

static inline int64_t rows_in(const struct yoke_workload *workload, int field, int part)
{
    const struct field *of = &workload->fields[field];
    return of->cut == SPLIT
               ? first_row(workload, field, part + 1) - first_row(workload, field, part)
               : of->rows;
}

static inline int piece_count(const struct yoke_workload *workload, int field)
{
    const struct field *of = &workload->fields[field];
    return !of->name ? 0 : of->cut == SPLIT ? workload->parts : 1;
}
