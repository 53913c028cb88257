/* The kernel language on CUDA. NVRTC compiles it as C++, with every function on the device. */

#include "language/simt_prelude.h"

#define YOKE_GLOBAL
#define YOKE_SHARED
#define YOKE_LOCAL_STORAGE __shared__
#define YOKE_CONSTANT static __device__ const
#define YOKE_INLINE static __device__ __forceinline__
/* Only the entry points that may use the read-only cache say `restrict`: see entry.h. */
#define YOKE_RESTRICT
#define restrict
#define _Static_assert static_assert
#define _Alignof alignof
#define _Alignas alignas

template <typename T> struct yoke_referent {
    typedef T type;
};
template <typename T> struct yoke_referent<T &> : yoke_referent<T> {
};
#define __typeof__(x) yoke_referent<decltype(x)>::type
#define typeof __typeof__

#define YOKE_COMPONENT(vector, axis) \
    ((axis) == 0 ? (vector).x : (axis) == 1 ? (vector).y : (vector).z)
#define yoke_local_id(axis) YOKE_COMPONENT(threadIdx, axis)
#define yoke_local_size(axis) YOKE_COMPONENT(blockDim, axis)
#define yoke_group_id(axis) YOKE_COMPONENT(blockIdx, axis)
#define yoke_group_count(axis) YOKE_COMPONENT(gridDim, axis)
#define yoke_barrier __syncthreads
#define yoke_leading_zeros __clz

YOKE_INLINE void yoke_release_successor(bool now)
{
#if __CUDA_ARCH__ >= 900
    if (now)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}

YOKE_INLINE void yoke_await(bool overlaps)
{
#if __CUDA_ARCH__ >= 900
    if (overlaps)
        asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* No index is INT_MIN, but the compiler must work these out to see that, and so does it before the
 * wait, when there is time to spare. */
template <typename Point> YOKE_INLINE void yoke_await_at(bool overlaps, bool is_inside, Point point)
{
    int least = min(point.index[0], point.index[1]);
    if (YOKE_USES_NEIGHBORS)
        least = min(min(point.previous[0], point.previous[1]), min(point.next[0], point.next[1]));
    yoke_await(overlaps & (!is_inside | (least != INT32_MIN)));
}

/* The arrivals add up to 2^31, so the last flips the top bit and leaves the rest as they began. */
#define yoke_meet yoke_meet
YOKE_INLINE void yoke_meet(unsigned *counter)
{
    __syncthreads();
    if (!(threadIdx.x | threadIdx.y)) {
        const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
        const unsigned share = blockIdx.x | blockIdx.y | blockIdx.z ? 1 : (1U << 31) - others;
        unsigned before, now;
        asm volatile("atom.add.release.gpu.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(counter), "r"(share)
                     : "memory");
        do
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(counter) : "memory");
        while ((int)(before ^ now) >= 0);
    }
    __syncthreads();
}

#define yoke_atomic_add_int(target, value) atomicAdd(target, (int)(value))
#define yoke_atomic_min_int(target, value) atomicMin(target, (int)(value))
#define yoke_atomic_max_int(target, value) atomicMax(target, (int)(value))
#define yoke_atomic_cas_int(target, expected, desired) \
    atomicCAS(target, (int)(expected), (int)(desired))
#define yoke_atomic_add_float(target, value) atomicAdd(target, (float)(value))
#define yoke_atomic_add_double(target, value) atomicAdd(target, (double)(value))

float yoke_real(float);
template <typename T> double yoke_real(T);
#define YOKE_OVERLOADED YOKE_INLINE
#define YOKE_REAL_TYPE(x) decltype(yoke_real(x))
#include "language/mixed_math.h"

/* CUDA's own min() and max() refuse some mixed types. */
template <typename A, typename B> YOKE_INLINE auto yoke_min(A a, B b) -> decltype(a + b)
{
    return a < b ? a : b;
}
template <typename A, typename B> YOKE_INLINE auto yoke_max(A a, B b) -> decltype(a + b)
{
    return a > b ? a : b;
}
#define min yoke_min
#define max yoke_max

#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VAL ((double)INFINITY)
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define LONG_MAX INT64_MAX
#define LONG_MIN INT64_MIN
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define M_E 2.71828182845904523536
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

/* Names that C leaves free. */
#define catch yoke_own_catch
#define class yoke_own_class
#define delete yoke_own_delete
#define friend yoke_own_friend
#define namespace yoke_own_namespace
#define new yoke_own_new
#define operator yoke_own_operator
#define private yoke_own_private
#define public yoke_own_public
#define this yoke_own_this
#define throw yoke_own_throw
#define try yoke_own_try
#define using yoke_own_using
#define virtual yoke_own_virtual
