/* OpenBLAS for overrides, in either precision. Each call runs on the caller's thread alone, and any
 * number of threads may call at once. */
#pragma once

#include "kernels/override.h"

struct yoke_openblas;

/* By columns. It may have no rows or no columns. */
struct yoke_blas_matrix {
    void *elements;
    int rows, columns, ld;
};

/* An override's load() and unload(). The state is a struct yoke_openblas. */
yoke_status yoke_openblas_load(const struct yoke_device *device, size_t element_size, void **state);
void yoke_openblas_unload(void *state);

/* a = its factor. Returns 0, or the order of the first minor whose pivot is not positive and
 * finite. */
int yoke_openblas_potrf(const struct yoke_openblas *blas, bool upper, struct yoke_blas_matrix a);

/* b = op(t)⁻¹·b, or b·op(t)⁻¹ */
void yoke_openblas_trsm(const struct yoke_openblas *blas, bool on_right, bool upper,
                        bool transposed, struct yoke_blas_matrix t, struct yoke_blas_matrix b);

/* c -= op(a)·op(a)ᵀ, in one triangle */
void yoke_openblas_syrk(const struct yoke_openblas *blas, bool upper, bool transposed,
                        struct yoke_blas_matrix a, struct yoke_blas_matrix c);

/* c -= op(a)·op(b) */
void yoke_openblas_gemm(const struct yoke_openblas *blas, bool a_transposed, bool b_transposed,
                        struct yoke_blas_matrix a, struct yoke_blas_matrix b,
                        struct yoke_blas_matrix c);
