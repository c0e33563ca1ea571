/* Elementary functions from exactly rounded operations, since libm's bits differ between machines. */
#ifndef LATTASK_SITE_SERIES_H
#define LATTASK_SITE_SERIES_H

#include <lattask/site/complex.h>

/* For 2^-63 <= x <= 1. */
SITE_FUNCTION real logarithm(real x)
{
    real doublings = splat(0);
    UNROLL
    for (int bits = 32; bits >= 1; bits /= 2) {
        const real raised = x * splat((double)((uint64_t)1 << bits));
        doublings = choose(raised < 1, doublings + splat(bits), doublings);
        x = choose(raised < 1, raised, x);
    }
    const mask low = x < splat(0.70710678118654752);
    doublings = choose(low, doublings + 1, doublings);
    x = choose(low, x + x, x);

    /* log x = 2 artanh s, and s^2 < 0.03 */
    const real s = (x - 1) / (x + 1);
    real series = splat(0);
    UNROLL
    for (int k = BY_PRECISION(10, 4); k >= 0; k--)
        series = multiply_add(series, s * s, splat(2.0 / (2 * k + 1)));
    return multiply_add(doublings, splat(-0.69314718055994531), s * series);
}

/* exp(2 pi i turns) for |turns| <= 1/2: Taylor's series at a quarter of the angle, squared twice. */
SITE_FUNCTION cplx unit_phase(real turns)
{
    enum { LAST = BY_PRECISION(8, 4) };
    const real angle = turns * splat(1.5707963267948966), minus_square = -angle * angle;
    double factorial = BY_PRECISION(20922789888000.0, 40320.0); /* of 2 LAST */
    real cosine = splat(1 / factorial), sine = splat(1 / (factorial * (2 * LAST + 1)));
    UNROLL
    for (int k = LAST - 1; k >= 0; k--) {
        factorial /= (2 * k + 2) * (2 * k + 1);
        cosine = multiply_add(cosine, minus_square, splat(1 / factorial));
        sine = multiply_add(sine, minus_square, splat(1 / (factorial * (2 * k + 1))));
    }
    const cplx quarter = make_cplx(cosine, angle * sine), half = times(quarter, quarter);
    return times(half, half);
}

/* The argument of z over 2 pi, from -1/2 to 1/2. A step takes an error d in the angle to d - sin d, and the
 * first is at most a right angle. */
SITE_FUNCTION real turns_of(cplx z)
{
    const cplx direction = scaled(splat(0.15915494309189535) / root(modulus2(z)), z);
    real turns = choose(z.re < 0, choose(z.im < 0, splat(-0.5), splat(0.5)), splat(0));
    NO_UNROLL
    for (int step = 0; step < BY_PRECISION(5, 4); step++)
        turns += times(conjugate(unit_phase(turns)), direction).im;
    return turns;
}

#endif
