/* Vectors of the machine's width, parts of them, and square blocks of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>
#include <tgmath.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
/* For constant bounds, so that arrays which the loop indexes can stay in registers. */
#define UNROLLED(i, first, end) _Pragma("GCC unroll 16") for (int i = (first); i < (end); i++)
#define ROLLED _Pragma("GCC unroll 1")

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#define REGISTERS 32
#else
#define VECTOR_BYTES 32
#define REGISTERS 16
#endif
#define LANES (VECTOR_BYTES / REAL_BYTES)

typedef REAL vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

#if REAL_BYTES == 8
#define TYPED(intrinsic) intrinsic##_pd
typedef long integer;
#else
#define TYPED(intrinsic) intrinsic##_ps
typedef int integer;
#endif
typedef integer flags __attribute__((vector_size(VECTOR_BYTES))); /* A true one is -1. */

/* The first `count` lanes, as bits. */
INLINE uint64_t first_lanes(int count)
{
    return ((uint64_t)1 << count) - 1;
}

/* Each of these two touches only the lanes whose bits are set. The others load as 0. */
#if defined(__AVX512F__)
INLINE vector load_lanes(const REAL *from, uint64_t lanes)
{
    return TYPED(_mm512_maskz_loadu)(lanes, from);
}

INLINE void store_lanes(REAL *to, uint64_t lanes, vector value)
{
    TYPED(_mm512_mask_storeu)(to, lanes, value);
}
#elif defined(__AVX2__)
INLINE __m256i mask_of(uint64_t lanes)
{
    flags bits;
    UNROLLED(i, 0, LANES)
        bits[i] = 1 << i;
    return (__m256i)((bits & (int)lanes) == bits);
}

INLINE vector load_lanes(const REAL *from, uint64_t lanes)
{
    return TYPED(_mm256_maskload)(from, mask_of(lanes));
}

INLINE void store_lanes(REAL *to, uint64_t lanes, vector value)
{
    if (~lanes & first_lanes(LANES))
        TYPED(_mm256_maskstore)(to, mask_of(lanes), value);
    else
        TYPED(_mm256_storeu)(to, value);
}
#else
static vector load_lanes(const REAL *from, uint64_t lanes)
{
    vector value;
    UNROLLED(i, 0, LANES)
        value[i] = lanes >> i & 1 ? from[i] : 0;
    return value;
}

static void store_lanes(REAL *to, uint64_t lanes, vector value)
{
    UNROLLED(i, 0, LANES)
        if (lanes >> i & 1)
            to[i] = value[i];
}
#endif

INLINE vector roots_of(vector squares)
{
    vector roots;
    UNROLLED(i, 0, LANES)
        roots[i] = sqrt(squares[i]);
    return roots;
}

/* The lanes of two vectors in turn, starting with lane `i` of each. */
#define ZIP_2(i) (i), (i) + LANES
#define ZIP_4(i) ZIP_2(i), ZIP_2((i) + 1)
#define ZIP_8(i) ZIP_4(i), ZIP_4((i) + 2)
#if LANES == 4
#define ZIP_INDICES ZIP_4
#elif LANES == 8
#define ZIP_INDICES ZIP_8
#else
#define ZIP_INDICES(i) ZIP_8(i), ZIP_8((i) + 4)
#endif
#ifdef __clang__
#define ZIP(a, b, i) __builtin_shufflevector(a, b, ZIP_INDICES(i))
#else
#define ZIP(a, b, i) __builtin_shuffle(a, b, (flags){ZIP_INDICES(i)})
#endif

INLINE REAL sum_of(vector terms)
{
    UNROLLED(round, 0, __builtin_ctz(LANES))
        terms = ZIP(terms, terms, 0) + ZIP(terms, terms, LANES / 2);
    return terms[0];
}

/* Each round rotates the bits of an entry's place by one. */
INLINE void transpose(vector block[LANES])
{
    UNROLLED(round, 0, __builtin_ctz(LANES)) {
        vector zipped[LANES];
        UNROLLED(i, 0, LANES / 2) {
            zipped[2 * i] = ZIP(block[i], block[i + LANES / 2], 0);
            zipped[2 * i + 1] = ZIP(block[i], block[i + LANES / 2], LANES / 2);
        }
        UNROLLED(i, 0, LANES)
            block[i] = zipped[i];
    }
}
