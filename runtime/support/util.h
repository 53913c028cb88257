/* Small things that C lacks. */
#pragma once

#include "support/threads.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define COUNT_OF(array) ((int)_Countof(array))

/* Frees a pointer when it goes out of scope. */
#define AUTO_FREE [[gnu::cleanup(free_pointee)]]

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}

/* Folds a word into a running hash, for tables. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* From -1 to 1, and the same for the same key. */
static inline double random_at(uint64_t key)
{
    key *= 0x9e3779b97f4a7c15;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
    return (double)(int64_t)(key ^ key >> 32) * 0x1p-63;
}

static inline uint64_t power_of_two_at_least(uint64_t n)
{
    return n <= 1 ? 1 : (uint64_t)2 << (63 - __builtin_clzll(n - 1));
}

/* Grows the array at `array_pointer` to hold `needed` items. Returns false if memory is short. */
static inline bool reserve(void *array_pointer, uint32_t *capacity, uint32_t needed,
                           size_t item_size)
{
    if (needed <= *capacity)
        return true;
    const uint32_t wanted = (uint32_t)power_of_two_at_least(MAX(needed, 4));
    void *grown = realloc(*(void **)array_pointer, wanted * item_size);
    if (!grown)
        return false;
    *(void **)array_pointer = grown;
    *capacity = wanted;
    return true;
}

/* The variable's value, or `otherwise` if it is unset or empty. */
static inline const char *getenv_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}
