/* What lanes_simd.h needs of AArch64's NEON, which rounds as IEEE 754 says and keeps subnormal numbers. */
#ifndef LATTASK_SITE_LANES_NEON_H
#define LATTASK_SITE_LANES_NEON_H

#include <arm_neon.h>

#define VECTOR_REGISTER "w"

#define INTRINSIC(name) BY_PRECISION(name##_f64, name##_f32)

SITE_FUNCTION real splat_number(number value)
{
    return INTRINSIC(vdupq_n)(value);
}

SITE_FUNCTION real multiply_add(real a, real b, real c)
{
    return INTRINSIC(vfmaq)(c, a, b);
}

SITE_FUNCTION real multiply_subtract(real a, real b, real c)
{
    return INTRINSIC(vfmsq)(c, a, b);
}

SITE_FUNCTION real root(real a)
{
    return INTRINSIC(vsqrtq)(a);
}

SITE_FUNCTION real load_real(const number *from)
{
    return INTRINSIC(vld1q)(from);
}

SITE_FUNCTION void store_real(number *to, real value)
{
    INTRINSIC(vst1q)(to, value);
}

SITE_FUNCTION unsigned lane_bits(mask m)
{
    return vaddvq_u32((uint32x4_t)(m & BY_PRECISION(((mask){1, 2}), ((mask){1, 2, 4, 8}))));
}

SITE_FUNCTION real choose(mask m, real a, real b)
{
    return INTRINSIC(vbslq)((BY_PRECISION(uint64x2_t, uint32x4_t))m, a, b);
}

/* NEON permutes bytes, so each byte gets its lane's number, times a number's size, plus its place in that. */
SITE_FUNCTION real permute(real a, integer order)
{
    const uint8x16_t bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const uint8x16_t place = bytes % sizeof(number);
    const uint8x16_t lane = vqtbl1q_u8((uint8x16_t)(order & (LANES - 1)), bytes - place);
    return (real)vqtbl1q_u8((uint8x16_t)a, lane * sizeof(number) + place);
}

#endif
