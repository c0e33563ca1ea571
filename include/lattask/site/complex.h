/* Complex numbers, and vectors of three colours. Every multiply-add is spelled out, so that all targets
 * round alike. Products have a form for each sign, since GCC gives a negated operand its own register. */
#ifndef LATTASK_SITE_COMPLEX_H
#define LATTASK_SITE_COMPLEX_H

#include <lattask/site/lanes.h>
#include <lattask/site/sizes.h>

enum { COLOURS = LT_COLOURS, SPINS = LT_SPINS, SPIN_COLOURS = SPINS * COLOURS };

typedef struct {
    real re, im;
} cplx;

SITE_FUNCTION cplx make_cplx(real re, real im)
{
    const cplx z = {re, im};
    return z;
}

SITE_FUNCTION cplx cplx_of(double value)
{
    return make_cplx(splat(value), splat(0));
}

SITE_FUNCTION cplx conjugate(cplx a)
{
    return make_cplx(a.re, -a.im);
}

SITE_FUNCTION cplx negative(cplx a)
{
    return make_cplx(-a.re, -a.im);
}

SITE_FUNCTION cplx plus(cplx a, cplx b)
{
    return make_cplx(a.re + b.re, a.im + b.im);
}

SITE_FUNCTION cplx minus(cplx a, cplx b)
{
    return make_cplx(a.re - b.re, a.im - b.im);
}

SITE_FUNCTION cplx scaled(real a, cplx b)
{
    return make_cplx(a * b.re, a * b.im);
}

SITE_FUNCTION cplx scaled_plus(real a, cplx b, cplx c)
{
    return make_cplx(multiply_add(a, b.re, c.re), multiply_add(a, b.im, c.im));
}

SITE_FUNCTION cplx times(cplx a, cplx b)
{
    return make_cplx(multiply_subtract(a.im, b.im, a.re * b.re), multiply_add(a.im, b.re, a.re * b.im));
}

SITE_FUNCTION cplx times_plus(cplx a, cplx b, cplx c)
{
    return make_cplx(multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, c.re)),
                     multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im)));
}

/* c - a b */
SITE_FUNCTION cplx times_minus(cplx a, cplx b, cplx c)
{
    return make_cplx(multiply_add(a.im, b.im, multiply_subtract(a.re, b.re, c.re)),
                     multiply_subtract(a.im, b.re, multiply_subtract(a.re, b.im, c.im)));
}

/* conj(a) b */
SITE_FUNCTION cplx conjugate_times(cplx a, cplx b)
{
    return make_cplx(multiply_add(a.im, b.im, a.re * b.re), multiply_subtract(a.im, b.re, a.re * b.im));
}

SITE_FUNCTION cplx conjugate_times_plus(cplx a, cplx b, cplx c)
{
    return make_cplx(multiply_add(a.im, b.im, multiply_add(a.re, b.re, c.re)),
                     multiply_subtract(a.im, b.re, multiply_add(a.re, b.im, c.im)));
}

SITE_FUNCTION cplx conjugate_times_minus(cplx a, cplx b, cplx c)
{
    return make_cplx(multiply_subtract(a.im, b.im, multiply_subtract(a.re, b.re, c.re)),
                     multiply_add(a.im, b.re, multiply_subtract(a.re, b.im, c.im)));
}

SITE_FUNCTION real modulus2(cplx a)
{
    return multiply_add(a.im, a.im, a.re * a.re);
}

SITE_FUNCTION cplx choose_cplx(mask m, cplx a, cplx b)
{
    return make_cplx(choose(m, a.re, b.re), choose(m, a.im, b.im));
}

/* The sum of conj(a) b over three colours. */
SITE_FUNCTION cplx dot(const cplx *a, const cplx *b)
{
    return conjugate_times_plus(a[2], b[2], conjugate_times_plus(a[1], b[1], conjugate_times(a[0], b[0])));
}

SITE_FUNCTION real real_dot(const cplx *a, const cplx *b)
{
    return dot(a, b).re;
}

SITE_FUNCTION real length2(const cplx *a)
{
    return real_dot(a, a);
}

#endif
