/* Team kernels that share helpers. */

#include "example.h"
#include "scan.h"

enum { COUNT = 16000003 };

int main(void)
{
    int *in = allocate(COUNT, sizeof *in), *out = allocate(COUNT, sizeof *out);
    for (int i = 0; i < COUNT; i++)
        in[i] = i % 101 - 45;

    must(yoke_init(nullptr));
    starpu_data_handle_t source = share(in, COUNT, sizeof *in);
    starpu_data_handle_t target = share(out, COUNT, sizeof *out), totals;
    starpu_vector_data_register(&totals, -1, 0, (uint32_t)scan_tile_count(COUNT), sizeof(int));
    must(submit_scan(source, target, totals, COUNT));
    starpu_data_unregister(source);
    starpu_data_unregister(target);
    starpu_data_unregister(totals);
    must(yoke_shutdown());

    int wrong = 0, sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += in[i];
        wrong += out[i] != sum;
    }
    printf("scanned %d items, up to %d: %d wrong\n", COUNT, out[COUNT - 1], wrong);
    free(in);
    free(out);
    return wrong != 0;
}
