/* Vectors of the machine's width, parts of them, and square blocks of them. */
#pragma once

/* GCC's unrolling turns this pass on, which makes it spill the sums of a product. */
#pragma GCC optimize("no-web")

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

/* AMD's masked store is microcoded, and slower than sending the unwanted lanes elsewhere. */
INLINE void store_lanes(REAL *to, uint64_t lanes, vector value)
{
    if (!(~lanes & first_lanes(LANES))) {
        TYPED(_mm256_storeu)(to, value);
        return;
    }
    REAL unwanted[LANES];
    UNROLLED(i, 0, LANES) {
        REAL *base = lanes >> i & 1 ? to : unwanted;
        __asm__("" : "+r"(base)); /* Or the choice would become a branch. */
        base[i] = value[i];
    }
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

/* Indices from LANES on are b's. */
INLINE vector shuffle(vector a, vector b, flags indices)
{
#ifdef __clang__
    vector picked;
    UNROLLED(i, 0, LANES)
        picked[i] = indices[i] < LANES ? a[indices[i]] : b[indices[i] - LANES];
    return picked;
#else
    return __builtin_shuffle(a, b, indices);
#endif
}

/* Shuffles are cheapest within cells of 16 bytes, or of whole cells. */
enum { CELL = 16 / REAL_BYTES, CELLS = LANES / CELL };

/* In each cell, the lanes of one half of a's and b's in turn. */
INLINE vector zip_in_cells(vector a, vector b, int half)
{
    flags indices;
    UNROLLED(i, 0, LANES)
        indices[i] = i % 2 * LANES + i / CELL * CELL + half * CELL / 2 + i % CELL / 2;
    return shuffle(a, b, indices);
}

/* The even or odd cells of a, and then of b. */
INLINE vector unzip_cells(vector a, vector b, int parity)
{
    flags indices;
    UNROLLED(i, 0, LANES)
        indices[i] = (i / CELL * 2 + parity) * CELL + i % CELL;
    return shuffle(a, b, indices);
}

/* Transposes each square of cells' size, and then the square of those squares. */
INLINE void transpose(vector block[LANES])
{
    UNROLLED(round, 0, __builtin_ctz(LANES)) {
        vector before[LANES];
        UNROLLED(i, 0, LANES)
            before[i] = block[i];
        UNROLLED(i, 0, LANES) {
            const int cell = i / CELL, place = i % CELL;
            const int zipped = cell * CELL + place / 2, unzipped = cell * 2 % CELLS * CELL + place;
            block[i] =
                round < __builtin_ctz(CELL)
                    ? zip_in_cells(before[zipped], before[zipped + CELL / 2], place % 2)
                    : unzip_cells(before[unzipped], before[unzipped + CELL], cell * 2 / CELLS);
        }
    }
}

INLINE REAL sum_of(vector terms)
{
    UNROLLED(round, 0, __builtin_ctz(LANES))
        terms = round < __builtin_ctz(CELL)
                    ? zip_in_cells(terms, terms, 0) + zip_in_cells(terms, terms, 1)
                    : unzip_cells(terms, terms, 0) + unzip_cells(terms, terms, 1);
    return terms[0];
}
