/* What lanes_simd.h needs of AVX2 or AVX-512. */
#ifndef LATTASK_SITE_LANES_X86_H
#define LATTASK_SITE_LANES_X86_H

#include <immintrin.h>

#define VECTOR_REGISTER "v"

#if LT_SIMD_BYTES == 64
#define INTRINSIC(name) BY_PRECISION(_mm512_##name##_pd, _mm512_##name##_ps)
#else
#define INTRINSIC(name) BY_PRECISION(_mm256_##name##_pd, _mm256_##name##_ps)
#endif

SITE_FUNCTION real splat_number(number value)
{
    return INTRINSIC(set1)(value);
}

SITE_FUNCTION real multiply_add(real a, real b, real c)
{
    return INTRINSIC(fmadd)(a, b, c);
}

SITE_FUNCTION real multiply_subtract(real a, real b, real c)
{
    return INTRINSIC(fnmadd)(a, b, c);
}

SITE_FUNCTION real root(real a)
{
    return INTRINSIC(sqrt)(a);
}

SITE_FUNCTION real load_real(const number *from)
{
    return INTRINSIC(loadu)(from);
}

SITE_FUNCTION void store_real(number *to, real value)
{
    INTRINSIC(storeu)(to, value);
}

#if LT_SIMD_BYTES == 64

SITE_FUNCTION BY_PRECISION(__mmask8, __mmask16) lane_bits(mask m)
{
    return BY_PRECISION(_mm512_movepi64_mask, _mm512_movepi32_mask)((__m512i)m);
}

SITE_FUNCTION real choose(mask m, real a, real b)
{
    return INTRINSIC(mask_blend)(lane_bits(m), b, a);
}

SITE_FUNCTION real permute(real a, integer order)
{
    return INTRINSIC(permutexvar)((__m512i)order, a);
}

#else

SITE_FUNCTION unsigned lane_bits(mask m)
{
    return (unsigned)INTRINSIC(movemask)((real)m);
}

SITE_FUNCTION real choose(mask m, real a, real b)
{
    return INTRINSIC(blendv)(b, a, (real)m);
}

/* AVX2 permutes only 32-bit words, so a double moves as two. */
SITE_FUNCTION real permute(real a, integer order)
{
    const integer words = BY_PRECISION(order << 1 | (order << 1 | 1) << 32, order);
    return (real)_mm256_permutevar8x32_ps((__m256)a, (__m256i)words);
}

#endif

#endif
