#include "bands.h"

#include "support/cores.h"
#include "support/util.h"

#include <stdatomic.h>

enum { SHARE_ROWS = 256 };

struct pass {
    const struct yoke_batch_shape *shape;
    band_job *job;
    void *context;
    _Atomic int64_t next_row;
};

static int member_with_row(const struct yoke_batch_shape *shape, int64_t row)
{
    int low = 0;
    for (int high = shape->recipe.count; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(shape->first_rows[middle] <= row ? &low : &high) = middle;
    }
    return low;
}

static void *take_shares(void *argument)
{
    struct pass *pass = argument;
    const struct yoke_batch_shape *shape = pass->shape;
    for (int64_t row; (row = atomic_fetch_add(&pass->next_row, SHARE_ROWS)) < (int64_t)shape->rows;)
        for (int i = member_with_row(shape, row);
             i < shape->recipe.count && shape->first_rows[i] < row + SHARE_ROWS; i++) {
            const int64_t begin = row - shape->first_rows[i];
            const struct band band = {i, (int)MAX(begin, 0),
                                      (int)MIN(begin + SHARE_ROWS, shape->orders[i])};
            pass->job(shape, band, pass->context);
        }
    return nullptr;
}

void yoke_for_each_band(const struct yoke_batch_shape *shape, band_job *job, void *context)
{
    struct pass pass = {shape, job, context, 0};
    yoke_run_on_cores(take_shares, &pass, shape->length);
}
