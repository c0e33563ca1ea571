/* Lanes in a SIMD register of LT_SIMD_BYTES. */
#ifndef LATTASK_SITE_LANES_SIMD_H
#define LATTASK_SITE_LANES_SIMD_H

enum { LANES = LT_SIMD_BYTES / sizeof(number) };
typedef number real __attribute__((vector_size(LT_SIMD_BYTES)));
typedef BY_PRECISION(int64_t, int32_t) integer __attribute__((vector_size(LT_SIMD_BYTES)));
typedef integer mask;
typedef uint32_t word __attribute__((vector_size(LANES * sizeof(uint32_t))));

#define LANE(value, lane) (value)[lane]

/* Each has the arithmetic of lanes_scalar.h, and besides:
 *
 *     lane_bits(m)         a bit for each lane of a mask, the first lowest
 *     permute(a, order)    lane i gets lane order[i] mod LANES
 *     VECTOR_REGISTER      the constraint for a `real` in an asm statement */
#ifdef __aarch64__
#include <lattask/site/lanes_neon.h>
#else
#include <lattask/site/lanes_x86.h>
#endif

SITE_FUNCTION integer choose_integer(mask m, integer a, integer b)
{
    return (m & a) | (~m & b);
}

SITE_FUNCTION bool any_lane(mask m)
{
    return lane_bits(m) != 0;
}

#endif
