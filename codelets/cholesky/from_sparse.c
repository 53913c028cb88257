/* Dense symmetric matrices from sparse ones. */

#include "bands.h"
#include "support/error.h"
#include "support/util.h"

#include <float.h>
#include <math.h>
#include <string.h>

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static double entry_at(const struct yoke_csr *matrix, int row, int column)
{
    const int first = matrix->row_starts[row], length = matrix->row_starts[row + 1] - first;
    const int *found =
        bsearch(&column, matrix->columns + first, (size_t)length, sizeof column, compare_ints);
    return found ? matrix->values[found - matrix->columns] : 0;
}

struct yoke_asymmetry yoke_csr_asymmetry(const struct yoke_csr *matrix)
{
    struct yoke_asymmetry worst = {0};
    for (int i = 0; i < matrix->rows; i++)
        for (int entry = matrix->row_starts[i]; entry < matrix->row_starts[i + 1]; entry++) {
            const int j = matrix->columns[entry];
            const double value = matrix->values[entry], mirrored = entry_at(matrix, j, i);
            if (value == mirrored)
                continue;
            const double diagonal =
                sqrt(fabs(entry_at(matrix, i, i))) * sqrt(fabs(entry_at(matrix, j, j)));
            const double scale = fmax(diagonal, fmax(fabs(value), fabs(mirrored)));
            const double share = fabs(value / scale - mirrored / scale);
            if (share > worst.share)
                worst = (struct yoke_asymmetry){i, j, value, mirrored, share};
        }
    return worst;
}

static void clear_columns(const struct yoke_batch_shape *shape, struct band columns, void *values)
{
    const size_t bytes = (size_t)shape->strides[0] * shape->element_size;
    memset((char *)values + (size_t)columns.begin * bytes, 0,
           (size_t)(columns.end - columns.begin) * bytes);
}

yoke_status yoke_csr_expand(const struct yoke_csr *matrix, const struct yoke_batch_shape *shape,
                            void *values)
{
    const struct yoke_batch_recipe *recipe = &shape->recipe;
    if (recipe->count != 1 || recipe->largest != matrix->rows)
        return yoke_fail(YOKE_INVALID, "the shape is not one matrix of order %d", matrix->rows);
    yoke_for_each_band(shape, clear_columns, values);
    for (int i = 0; i < matrix->rows; i++)
        for (int entry = matrix->row_starts[i]; entry < matrix->row_starts[i + 1]; entry++) {
            const int j = matrix->columns[entry];
            const double value = matrix->values[entry];
            if (recipe->triangle == YOKE_LOWER ? j > i : j < i)
                continue;
            if (recipe->floats && fabs(value) > FLT_MAX)
                return yoke_fail(YOKE_INVALID, "entry (%d, %d) is %g, which no float holds", i + 1,
                                 j + 1, value);
            store(values, recipe->floats, top_of(shape, 0, j) + i, value);
            store(values, recipe->floats, top_of(shape, 0, i) + j, value);
        }
    return YOKE_OK;
}
