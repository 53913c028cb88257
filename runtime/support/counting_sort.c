#include "support/counting_sort.h"

#include "support/util.h"

#include <limits.h>

#ifdef __x86_64__
#define WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define WIDEST_VECTORS
#endif

/* -O2 vectorises only a loop that leaves no remainder. */
enum { RUN = 64 };

WIDEST_VECTORS static struct yoke_extremes scan(const int *keys, int count)
{
    int least = INT_MAX, most = INT_MIN;
    const int whole = count / RUN * RUN;
    for (int i = 0; i < whole; i++) {
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    for (int i = whole; i < count; i++) {
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    return (struct yoke_extremes){least, most};
}

/* GCC would export the clones' dispatcher if it were not static. */
struct yoke_extremes yoke_find_extremes(const int *keys, int count)
{
    return scan(keys, count);
}

static int tame(int key, int most)
{
    return (unsigned)key > (unsigned)most ? 0 : key;
}

int *yoke_sort_descending(const int *keys, int count, int most, int *indices)
{
    int *places = calloc((size_t)most + 2, sizeof *places);
    if (!places)
        return nullptr;
    for (int i = 0; i < count; i++)
        places[tame(keys[i], most)]++;
    for (int key = most, greater = 0; key >= 0; key--) {
        const int equal = places[key];
        places[key] = greater;
        greater += equal;
    }
    for (int i = 0; i < count; i++)
        indices[places[tame(keys[i], most)]++] = i;
    return places;
}
