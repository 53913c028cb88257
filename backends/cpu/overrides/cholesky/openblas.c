#include "cpu/overrides/cholesky/openblas.h"

#include "support/error.h"
#include "support/util.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

#define LIBRARY "libopenblas.so.0"

/* Fortran takes everything by address, so one prototype serves both precisions. */
struct yoke_openblas {
    bool is_double;
    const void *one, *minus_one;
    int (*get_threads)(void);
    void (*set_threads)(int count);
    void (*potrf)(const char *triangle, const int *n, void *a, const int *lda, int *info);
    void (*trsm)(const char *side, const char *triangle, const char *op, const char *diagonal,
                 const int *m, const int *n, const void *alpha, const void *t, const int *ldt,
                 void *b, const int *ldb);
    void (*syrk)(const char *triangle, const char *op, const int *n, const int *k,
                 const void *alpha, const void *a, const int *lda, const void *beta, void *c,
                 const int *ldc);
    void (*gemm)(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
                 const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                 const void *beta, void *c, const int *ldc);
};

/* As it loads, OpenBLAS starts a thread for each further core that the loading thread may use. */
static void *open_on_one_core(void)
{
    cpu_set_t allowed, current;
    CPU_ZERO(&current);
    CPU_SET(sched_getcpu(), &current);
    const bool confined = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                          sched_setaffinity(0, sizeof current, &current) == 0;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (confined)
        sched_setaffinity(0, sizeof allowed, &allowed);
    return library;
}

static void *find_routine(void *library, bool is_double, const char *routine)
{
    char name[16];
    snprintf(name, sizeof name, "%c%s_", is_double ? 'd' : 's', routine);
    return dlsym(library, name);
}

yoke_status yoke_openblas_load(const struct yoke_device *device, size_t element_size, void **state)
{
    static const double doubles[] = {1, -1};
    static const float floats[] = {1, -1};
    (void)device;
    /* It stays loaded, as a linked library would. */
    void *library = open_on_one_core();
    if (!library)
        return yoke_fail(YOKE_SYSTEM_ERROR, "install OpenBLAS, or set YOKE_OVERRIDES=0: %s",
                         dlerror());
    const bool is_double = element_size == sizeof(double);
    const struct yoke_openblas blas = {.is_double = is_double,
                                       .one = is_double ? (const void *)&doubles[0] : &floats[0],
                                       .minus_one =
                                           is_double ? (const void *)&doubles[1] : &floats[1],
                                       .get_threads = dlsym(library, "openblas_get_num_threads"),
                                       .set_threads = dlsym(library, "openblas_set_num_threads"),
                                       .potrf = find_routine(library, is_double, "potrf"),
                                       .trsm = find_routine(library, is_double, "trsm"),
                                       .syrk = find_routine(library, is_double, "syrk"),
                                       .gemm = find_routine(library, is_double, "gemm")};
    if (!blas.potrf)
        return yoke_fail(YOKE_SYSTEM_ERROR, LIBRARY " was built without LAPACK");
    if (!(*state = malloc(sizeof blas)))
        return yoke_fail_no_memory();
    memcpy(*state, &blas, sizeof blas);
    return YOKE_OK;
}

void yoke_openblas_unload(void *state)
{
    free(state);
}

/* OpenBLAS has one thread count for the whole process. It is 1 while any call of ours runs, and
 * the program's own otherwise. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int calls_running, threads_of_program;

static void enter(const struct yoke_openblas *blas)
{
    lock_spinning(&lock);
    if (calls_running++ == 0 && (threads_of_program = blas->get_threads()) > 1)
        blas->set_threads(1);
    pthread_mutex_unlock(&lock);
}

static void leave(const struct yoke_openblas *blas)
{
    lock_spinning(&lock);
    if (--calls_running == 0 && threads_of_program > 1)
        blas->set_threads(threads_of_program);
    pthread_mutex_unlock(&lock);
}

static const char *triangle(bool upper)
{
    return upper ? "U" : "L";
}

static const char *op(bool transposed)
{
    return transposed ? "T" : "N";
}

/* BLAS refuses a leading dimension of 0, even for an empty matrix. */
#define LD(matrix) (&(int){MAX((matrix).ld, 1)})

int yoke_openblas_potrf(const struct yoke_openblas *blas, bool upper, struct yoke_blas_matrix a)
{
    int info = 0;
    enter(blas);
    blas->potrf(triangle(upper), &a.rows, a.elements, LD(a), &info);
    leave(blas);
    /* OpenBLAS goes on past a pivot that is NaN or infinite, and leaves its root behind. */
    for (int i = 0; i < (info ? info - 1 : a.rows); i++) {
        const size_t at = (size_t)i * ((size_t)a.ld + 1);
        if (!isfinite(blas->is_double ? ((double *)a.elements)[at] : ((float *)a.elements)[at]))
            return i + 1;
    }
    return info;
}

void yoke_openblas_trsm(const struct yoke_openblas *blas, bool on_right, bool upper,
                        bool transposed, struct yoke_blas_matrix t, struct yoke_blas_matrix b)
{
    enter(blas);
    blas->trsm(on_right ? "R" : "L", triangle(upper), op(transposed), "N", &b.rows, &b.columns,
               blas->one, t.elements, LD(t), b.elements, LD(b));
    leave(blas);
}

void yoke_openblas_syrk(const struct yoke_openblas *blas, bool upper, bool transposed,
                        struct yoke_blas_matrix a, struct yoke_blas_matrix c)
{
    enter(blas);
    blas->syrk(triangle(upper), op(transposed), &c.rows, transposed ? &a.rows : &a.columns,
               blas->minus_one, a.elements, LD(a), blas->one, c.elements, LD(c));
    leave(blas);
}

void yoke_openblas_gemm(const struct yoke_openblas *blas, bool a_transposed, bool b_transposed,
                        struct yoke_blas_matrix a, struct yoke_blas_matrix b,
                        struct yoke_blas_matrix c)
{
    enter(blas);
    blas->gemm(op(a_transposed), op(b_transposed), &c.rows, &c.columns,
               a_transposed ? &a.rows : &a.columns, blas->minus_one, a.elements, LD(a), b.elements,
               LD(b), blas->one, c.elements, LD(c));
    leave(blas);
}
