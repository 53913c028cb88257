#include "formats/matrix_market.h"

#include "formats/market_parser.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Empty rows and columns take memory and time but no text, so only a limit keeps a mistyped size
 * from costing gigabytes. Each column of a dense matrix costs as much as all its rows. */
enum { MOST_EMPTY_SPARSE = 100000, MOST_EMPTY_DENSE = 100 };

static void require_entries(const struct market_file *file, int count, const char *name,
                            int most_empty)
{
    if (count > market_most_entries(file) + most_empty)
        REFUSE_LINE(&file->lines, "with %zu entries, over %d of these %d %s would be empty",
                    file->listed, most_empty, count, name);
}

static void require_room(const struct market_file *file, double bytes)
{
    char subject[PATH_MAX + 64];
    snprintf(subject, sizeof subject, "%s:%zu: a matrix of this size", file->lines.path,
             file->size_line);
    require_memory(subject, bytes);
}

static void check_sum(const char *path, struct entry entry, double sum)
{
    if (!isfinite(sum))
        fail(EXIT_USAGE, "%s: the entries at (%d, %d) add up to more than a double holds", path,
             entry.row + 1, entry.column + 1);
}

static struct sparse_matrix assemble(struct market_file *file)
{
    require_entries(file, file->rows, "rows", MOST_EMPTY_SPARSE);
    require_entries(file, file->columns, "columns", MOST_EMPTY_SPARSE);
    require_room(file, entries_peak_bytes(file->rows, file->columns, market_most_entries(file)));

    const char *path = file->lines.path;
    struct entries entries = market_read_entries(file);
    if (file->is_array)
        entries_drop_zeros(&entries);
    entries_merge(&entries);
    for (size_t i = 0; i < entries.count; i++)
        check_sum(path, entries.list[i], entries.list[i].value);
    const struct sparse_matrix matrix = {entries_compress(&entries), file->columns};
    free(entries.list);
    return matrix;
}

struct sparse_matrix market_read_sparse(const char *path)
{
    struct market_file file = market_open(path);
    return assemble(&file);
}

struct yoke_csr market_read_square(const char *path, size_t cell_bytes)
{
    struct market_file file = market_open(path);
    if (file.rows != file.columns || !file.rows)
        REFUSE_LINE(&file.lines,
                    "this is %d x %d, and a square matrix with a row at least is needed", file.rows,
                    file.columns);
    require_room(&file, (double)file.rows * file.rows * (double)cell_bytes);
    return assemble(&file).csr;
}

struct dense_matrix market_read_vectors(const char *option, const char *path, int rows)
{
    const struct dense_matrix vectors = market_read_dense(path);
    if (vectors.rows != rows || !vectors.columns)
        fail(EXIT_USAGE, "%s is %d x %d, and --%s needs columns of %d rows, as the matrix has",
             path, vectors.rows, vectors.columns, option, rows);
    return vectors;
}

struct dense_matrix market_read_dense(const char *path)
{
    struct market_file file = market_open(path);
    const size_t rows = (size_t)file.rows, cells = rows * (size_t)file.columns;
    require_entries(&file, file.columns, "columns", MOST_EMPTY_DENSE);
    require_room(&file, entries_peak_bytes(0, 0, market_most_entries(&file)) +
                            (double)cells * sizeof(double));

    const struct entries entries = market_read_entries(&file);
    double *values = zeroed_array(cells, sizeof *values);
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry entry = entries.list[i];
        double *cell = &values[(size_t)entry.column * rows + (size_t)entry.row];
        /* An array has no repeats, and a sum would lose the sign of -0. */
        *cell = file.is_array ? entry.value : *cell + entry.value;
        check_sum(path, entry, *cell);
    }
    free(entries.list);
    return (struct dense_matrix){file.rows, file.columns, values};
}
