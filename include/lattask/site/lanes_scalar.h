/* One lane: a CUDA thread, or any CPU. */
#ifndef LATTASK_SITE_LANES_SCALAR_H
#define LATTASK_SITE_LANES_SCALAR_H

enum { LANES = 1 };
typedef number real;
typedef int integer;
typedef int mask;
typedef uint32_t word;

#define LANE(value, lane) (value)

SITE_FUNCTION real splat_number(number value)
{
    return value;
}

SITE_FUNCTION real multiply_add(real a, real b, real c)
{
    return BY_PRECISION(fma, fmaf)(a, b, c);
}

/* c - a b */
SITE_FUNCTION real multiply_subtract(real a, real b, real c)
{
    return multiply_add(-a, b, c);
}

SITE_FUNCTION real root(real a)
{
    return BY_PRECISION(sqrt, sqrtf)(a);
}

SITE_FUNCTION real choose(mask m, real a, real b)
{
    return m ? a : b;
}

SITE_FUNCTION integer choose_integer(mask m, integer a, integer b)
{
    return m ? a : b;
}

SITE_FUNCTION bool any_lane(mask m)
{
    return m != 0;
}

SITE_FUNCTION real load_real(const number *from)
{
    return *from;
}

SITE_FUNCTION void store_real(number *to, real value)
{
    *to = value;
}

#endif
