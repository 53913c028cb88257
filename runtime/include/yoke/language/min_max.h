/** @file
 * min and max for any pair of numbers, in the dialects of C that lack them.
 */
#undef min
#undef max

#define YOKE_CHOOSE(a, relation, b, unique) YOKE_CHOOSE_AS(a, relation, b, unique)
#define YOKE_CHOOSE_AS(a, relation, b, unique)                                    \
    ({                                                                            \
        __typeof__((a) + (b)) yoke_a##unique = (a), yoke_b##unique = (b);         \
        yoke_a##unique relation yoke_b##unique ? yoke_a##unique : yoke_b##unique; \
    })
#define min(a, b) YOKE_CHOOSE(a, <, b, __COUNTER__)
#define max(a, b) YOKE_CHOOSE(a, >, b, __COUNTER__)
