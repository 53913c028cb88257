/* The instructions that CUDA C has no names for. */
#pragma once

typedef long int64_t;
constexpr unsigned WARP = ~0U;

#define INLINE __device__ __forceinline__
#define UNROLLED_BY(i, first, end, step) \
    _Pragma("unroll") for (int i = (first); i < (end); i += (step))
#define UNROLLED(i, first, end) UNROLLED_BY(i, first, end, 1)
#define LANE (int)(threadIdx.x % 32)

extern __shared__ __align__(16) REAL team_memory[];

/* A value that all lanes have. The compiler then knows that branches on it never diverge. */
INLINE int uniform(int value)
{
    return __reduce_min_sync(WARP, value);
}

/* These two hide how an address came about, or the compiler would work it out at each use. */
INLINE REAL *kept(REAL *address)
{
    asm("" : "+l"(address));
    return address;
}

INLINE void *kept_shared(void *address)
{
    return __cvta_shared_to_generic(uniform(__cvta_generic_to_shared(address)) & ~15U);
}

/* Starts to copy an element into shared memory, or a zero if it is not `wanted`. */
INLINE void copy_async(REAL *to, const REAL *from, bool wanted)
{
    asm volatile(
        "{ .reg .pred p; setp.eq.s32 p, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, p; }" ::
            "r"((unsigned)__cvta_generic_to_shared(to)),
        "l"(from), "n"(sizeof(REAL)), "r"((int)wanted)
        : "memory");
}

INLINE void end_copy_group()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int LEFT> INLINE void await_copy_groups()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory");
}

template <bool IN_TEAM> INLINE int load_acquiring(const int *flag)
{
    int value;
    if (IN_TEAM)
        asm volatile("ld.acquire.cta.s32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
    else
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
    return value;
}

template <bool IN_TEAM> INLINE void store_releasing(int *flag, int value)
{
    if (IN_TEAM)
        asm volatile("st.release.cta.s32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
    else
        asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}

/* Adds 1 to a counter and returns its former value, or 0 if not `wanted`. A branch would have the
 * compiler guard each later shuffle. */
INLINE int count_if(bool wanted, int *counter)
{
    int before = 0;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p atom.global.inc.u32 %0, [%1], -1; }"
                 : "+r"(before)
                 : "l"(counter), "r"((int)wanted)
                 : "memory");
    return before;
}

/* Their doubles outrun plain floats, which wait for shared memory. */
#if __CUDA_ARCH__ == 900
constexpr bool HAS_TENSOR_CORES = true;
typedef double Sum;
#else
constexpr bool HAS_TENSOR_CORES = false;
typedef REAL Sum;
#endif

/* Adds a 16x4 by 4x8 product. Lane 4g + t holds a's rows g and g + 8 at column t, b's column g at
 * row t, and those rows of the sum at columns 2t and 2t + 1. */
INLINE void add_tensor_product(double (&top)[2], double (&bottom)[2], double a_top, double a_bottom,
                               double b)
{
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(top[0]), "+d"(top[1]), "+d"(bottom[0]), "+d"(bottom[1])
        : "d"(a_top), "d"(a_bottom), "d"(b));
}

/* About 20 bits of 1/√x, with no branch. */
INLINE float guess_inverse_root(float x)
{
    return rsqrtf(x);
}

INLINE double guess_inverse_root(double x)
{
    const bool is_subnormal = (unsigned)__double2hiint(x) < 1 << 20;
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(is_subnormal ? x * 0x1p108 : x));
    return __hiloint2double(__double2hiint(guess) + (is_subnormal ? 54 << 20 : 0), 0);
}

INLINE void release_successor()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

INLINE void await_predecessor()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
