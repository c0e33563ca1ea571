/* The types that site functions compute in.
 *
 * Each codelet's source is compiled once per target and precision. A `real` holds one `number` per lane, and
 * a lane is a site: one in a CUDA thread and in the portable build, a SIMD vector of them otherwise. The
 * operators + - * / work on reals, and comparisons give a `mask` for & | choose() and any_lane(). A constant
 * that is no small integer goes through splat(), which keeps it from widening the arithmetic. Half precision
 * is a way of storing: it computes in single precision. */
#ifndef LATTASK_SITE_LANES_H
#define LATTASK_SITE_LANES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if LT_BITS == 64
typedef double number;
#define EPSILON DBL_EPSILON
#define BY_PRECISION(in_double, in_single) in_double
#else
typedef float number;
#define EPSILON ((double)FLT_EPSILON)
#define BY_PRECISION(in_double, in_single) in_single
#endif

/* A LARGE_SITE_FUNCTION is one whose copies would overflow a CPU's instruction cache. */
#ifdef __CUDACC__
#define SITE_FUNCTION [[maybe_unused]] static __device__ __forceinline__
#define LARGE_SITE_FUNCTION SITE_FUNCTION
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define UNROLL_ON_GPU UNROLL
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* Checking every unrolled load takes minutes to compile. */
#define SITE_FUNCTION static __attribute__((unused))
#define LARGE_SITE_FUNCTION SITE_FUNCTION
#define UNROLL
#define NO_UNROLL
#define UNROLL_ON_GPU
#else
#define SITE_FUNCTION static inline __attribute__((always_inline, unused))
#define LARGE_SITE_FUNCTION static __attribute__((noinline, unused))
#define UNROLL _Pragma("GCC unroll 24")
#define NO_UNROLL _Pragma("GCC unroll 1")
#define UNROLL_ON_GPU NO_UNROLL
#endif

#ifdef LT_SIMD_BYTES
#include <lattask/site/lanes_simd.h>
#else
#include <lattask/site/lanes_scalar.h>
#endif

SITE_FUNCTION real splat(double value)
{
    return splat_number((number)value);
}

/* For the rare step with no vector form. LANE(v, lane) is an lvalue. */
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++) // NOLINT(bugprone-macro-parentheses)

SITE_FUNCTION integer lane_numbers(void)
{
    integer numbers = {0};
    EACH_LANE (lane)
        LANE(numbers, lane) = lane;
    return numbers;
}

SITE_FUNCTION mask opposite(mask m)
{
    return m == 0;
}

SITE_FUNCTION real larger(real a, real b)
{
    return choose(b > a, b, a);
}

/* A value that is NaN is passed over. */
SITE_FUNCTION real larger_magnitude(real largest, real value)
{
#ifdef __CUDA_ARCH__
    return fmax(largest, fabs(value));
#else
    return larger(largest, choose(value < 0, -value, value));
#endif
}

#endif
