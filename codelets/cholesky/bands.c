#include "bands.h"

#include "support/util.h"

#include <stdatomic.h>

enum { SHARE_ROWS = 256, MAX_THREADS = 64, VALUES_WORTH_A_THREAD = 1 << 17 };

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
    return NULL;
}

void yoke_for_each_band(const struct yoke_batch_shape *shape, band_job *job, void *context)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    const size_t wanted =
        MIN(shape->length / VALUES_WORTH_A_THREAD, (size_t)MIN(cores, MAX_THREADS) - 1);
    struct pass pass = {shape, job, context, 0};
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, take_shares, &pass) == 0)
        started++;
    take_shares(&pass);
    while (started)
        pthread_join(helpers[--started], NULL);
}
