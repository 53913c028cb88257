/* Ordering items by small whole numbers, in linear time. */
#pragma once

struct yoke_extremes {
    int least, most; /* INT_MAX and INT_MIN if there are no keys. */
};

struct yoke_extremes yoke_find_extremes(const int *keys, int count);

/* Lists the keys' indices, the greatest key's first and equal ones in order. A key that is not from
 * 0 to `most` counts as 0. Returns, for each key from 0 to `most` + 1, how many are as great or
 * greater, for the caller to free(); or NULL if memory is short. */
int *yoke_sort_descending(const int *keys, int count, int most, int *indices);
