/* A team kernel with a local array. */

#include "example.h"
#include "transpose.h"

enum { ROWS = 1001, COLUMNS = 777, CELLS = ROWS * COLUMNS };

int main(void)
{
    float *in = allocate(CELLS, sizeof *in), *out = allocate(CELLS, sizeof *out);
    for (int i = 0; i < CELLS; i++)
        in[i] = (float)i;

    must(yoke_init(nullptr));
    starpu_data_handle_t source = share(in, CELLS, sizeof *in);
    starpu_data_handle_t target = share(out, CELLS, sizeof *out);
    must(submit_transpose(source, target, ROWS, COLUMNS));
    starpu_data_unregister(source);
    starpu_data_unregister(target);
    must(yoke_shutdown());

    int wrong = 0;
    for (int i = 0; i < CELLS; i++)
        wrong += out[i % COLUMNS * ROWS + i / COLUMNS] != in[i];
    printf("transposed %d x %d: %d wrong\n", ROWS, COLUMNS, wrong);
    free(in);
    free(out);
    return wrong != 0;
}
