/* Elementary functions from exactly rounded operations, since libm's bits differ between machines. */
#ifndef LT_CODELETS_SITE_SERIES_H
#define LT_CODELETS_SITE_SERIES_H

#include "codelets/site/complex.h"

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
    const real angle = turns * splat(1.5707963267948966), square = angle * angle;
    real cosine = splat(1), sine = splat(1);
    UNROLL
    for (int k = BY_PRECISION(8, 4); k >= 1; k--) {
        cosine = multiply_add(square * splat(-1.0 / ((2 * k - 1) * 2 * k)), cosine, splat(1));
        sine = multiply_add(square * splat(-1.0 / ((2 * k + 1) * 2 * k)), sine, splat(1));
    }
    const cplx quarter = make_cplx(cosine, angle * sine), half = times(quarter, quarter);
    return times(half, half);
}

#endif
