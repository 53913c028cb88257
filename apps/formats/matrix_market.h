/* Matrix Market files, plain or gzip. A bad one ends the program, with its name and the line. */
#pragma once

#include <yoke/krylov.h>

/* Rows are sorted, indices start at 0, symmetric storage is expanded, and repeats are summed.
 * `csr.rows` need not equal `columns`. Free it with yoke_csr_free(). */
struct sparse_matrix {
    struct yoke_csr csr;
    int columns;
};

/* Column after column, for the caller to free(). */
struct dense_matrix {
    int rows, columns;
    double *values;
};

/* Each reads both coordinate and array files. */
struct sparse_matrix market_read_sparse(const char *path);
struct dense_matrix market_read_dense(const char *path);

/* Refuses from the size line a matrix that is not square, is empty, or leaves no room for the
 * `cell_bytes` that the caller will need for each of its places, zeros included. */
struct yoke_csr market_read_square(const char *path, size_t cell_bytes);

/* The file of `option`, which must have so many rows, and a column at least. */
struct dense_matrix market_read_vectors(const char *option, const char *path, int rows);

/* Writes an array that reads back to the same bits, through gzip if the name ends in .gz. */
void market_write_dense(const char *path, struct dense_matrix matrix);
