/* Factors a batch of matrices of different orders, and solves with each, on arrays of pointers. */

#include "example.h"

#include <math.h>
#include <yoke/cholesky_batch.h>

enum { COUNT = 100 };

int main(void)
{
    /* A chain of springs with a unit load on each of n joints: the matrix has 2 on its diagonal and
     * -1 beside it. Only the lower triangle is read. */
    int orders[COUNT], info[COUNT];
    double *matrices[COUNT], *loads[COUNT];
    for (int k = 0; k < COUNT; k++) {
        const int n = orders[k] = 1 + k;
        matrices[k] = allocate((size_t)n * n, sizeof(double));
        loads[k] = allocate(n, sizeof(double));
        for (int j = 0; j < n; j++) {
            matrices[k][j * n + j] = 2;
            if (j + 1 < n)
                matrices[k][j * n + j + 1] = -1;
            loads[k][j] = 1;
        }
    }

    must(yoke_init(nullptr));
    must(yoke_dpotrf_vbatched(YOKE_LOWER, orders, matrices, orders, info, COUNT, nullptr));
    must(yoke_dpotrs_vbatched(YOKE_LOWER, orders, 1, matrices, orders, loads, orders, info, COUNT,
                              nullptr));
    must(yoke_shutdown());

    /* Each chain hangs in a parabola. */
    int right = 0;
    for (int k = 0; k < COUNT; k++) {
        bool is_right = info[k] == 0;
        for (int j = 0; j < orders[k]; j++)
            is_right &= fabs(loads[k][j] - (j + 1) * (orders[k] - j) / 2.0) < 1e-8;
        right += is_right;
        free(matrices[k]);
        free(loads[k]);
    }
    printf("%d of %d chains hang as they should\n", right, COUNT);
    return right == COUNT ? 0 : 1;
}
