/* Between the batch overrides and their vector code, which is compiled at first use for the
 * machine's own instructions, with REAL defined. factor.h and solve.h each define the entries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    YOKE_MOST_LANES = 16,
    /* Members up to this order are treated in groups, each in one lane of the vectors. */
    YOKE_GROUP_ORDER = 40,
    YOKE_GROUP_GRAIN = 4, /* A group costs as its largest order does, rounded up to this. */
};

/* One that has no fault. */
struct yoke_member {
    void *matrix, *sides;
    int *info;
    int order, stride, side_stride;
};

/* Those past `count` have order 0. */
struct yoke_member_group {
    int count, largest;
    struct yoke_member members[YOKE_MOST_LANES];
};

struct yoke_native_entries {
    int lanes;
    /* Each fetches `next` into the cache meanwhile, unless its count or its order is 0. */
    void (*treat_group)(const struct yoke_member_group *group, const struct yoke_member_group *next,
                        bool upper, int columns);
    void (*treat_member)(const struct yoke_member *member, const struct yoke_member *next,
                         bool upper, int columns, void *scratch);
    /* For a member of this order. The scratch must start a cache line. */
    size_t (*scratch_bytes)(int order);
};
