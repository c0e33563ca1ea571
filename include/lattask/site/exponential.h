/* From the Lie algebra of SU(3) to the group. */
#ifndef LATTASK_SITE_EXPONENTIAL_H
#define LATTASK_SITE_EXPONENTIAL_H

#include <lattask/site/generator.h>

enum { EXPONENTIAL_FLOPS = 400 };

/* i a z + c */
SITE_FUNCTION cplx imaginary_times_plus(real a, cplx z, cplx c)
{
    return make_cplx(multiply_subtract(a, z.im, c.re), multiply_add(a, z.re, c.im));
}

/* X^2, which is hermitian, and what the Cayley-Hamilton theorem needs: X^3 = i d - t X. */
struct powers {
    cplx above[COLOURS];
    real diagonal[COLOURS];
    real t, d;
};

SITE_FUNCTION struct powers powers_of(generator x)
{
    const cplx through[COLOURS] = {negative(conjugate_times(x.e[2], x.e[1])), times(x.e[2], x.e[0]),
                                   negative(conjugate_times(x.e[0], x.e[1]))};
    struct powers p;
    p.t = p.d = splat(0);
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        const real a = diagonal_of(x, k);
        p.above[k] = imaginary_times_plus(-a, x.e[k], through[k]);
        p.diagonal[k] = -multiply_add(a, a, modulus2(x.e[row_without(k)]) + modulus2(x.e[column_without(k)]));
        p.t = multiply_add(splat(-0.5), p.diagonal[k], p.t);
        p.d += multiply_add(a, p.diagonal[k], 2 * conjugate_times(p.above[k], x.e[k]).im);
    }
    p.d *= splat(1.0 / 3);
    return p;
}

/* c[0] + c[1] X + c[2] X^2, which any polynomial in X comes down to. */
typedef struct {
    cplx c[3];
} quadratic;

SITE_FUNCTION quadratic times_x_plus(quadratic q, struct powers p, cplx constant)
{
    const quadratic next = {
        {imaginary_times_plus(p.d, q.c[2], constant), scaled_plus(-p.t, q.c[2], q.c[0]), q.c[1]}};
    return next;
}

SITE_FUNCTION quadratic squared(quadratic q, struct powers p)
{
    quadratic square = {{cplx_of(0), cplx_of(0), cplx_of(0)}};
    UNROLL
    for (int power = 2; power >= 0; power--) {
        square = times_x_plus(square, p, cplx_of(0));
        UNROLL
        for (int k = 0; k < 3; k++)
            square.c[k] = times_plus(q.c[power], q.c[k], square.c[k]);
    }
    return square;
}

SITE_FUNCTION matrix evaluated(quadratic q, generator x, struct powers p)
{
    matrix m;
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        const int i = row_without(k), j = column_without(k);
        ROW(m, k)
        [k] = imaginary_times_plus(diagonal_of(x, k), q.c[1], scaled_plus(p.diagonal[k], q.c[2], q.c[0]));
        ROW(m, i)[j] = times_plus(q.c[1], x.e[k], times(q.c[2], p.above[k]));
        ROW(m, j)[i] = conjugate_times_minus(x.e[k], q.c[1], conjugate_times(p.above[k], q.c[2]));
    }
    return m;
}

/* Taylor's series needs no eigenvalues, so zero and equal ones are no special cases. X is halved until t <=
 * 1, where its eigenvalues are below 1.16, and the series is then squared as often. */
SITE_FUNCTION matrix exponential(generator x)
{
    enum { LAST = BY_PRECISION(19, 11), MOST_HALVINGS = 60 };
    struct powers p = powers_of(x);
    real halvings = splat(0);
    int most = 0;
    for (; most < MOST_HALVINGS && any_lane(p.t > 1); most++) {
        halvings = choose(p.t > 1, halvings + 1, halvings);
        x = generator_multiple(choose(p.t > 1, splat(0.5), splat(1)), x);
        p = powers_of(x);
    }

    double factorial = BY_PRECISION(121645100408832000.0, 39916800.0); /* of LAST */
    quadratic q = {{cplx_of(1 / factorial), cplx_of(0), cplx_of(0)}};
    UNROLL
    for (int n = LAST - 1; n >= 0; n--) {
        factorial /= n + 1;
        q = times_x_plus(q, p, cplx_of(1 / factorial));
    }

    for (int done = 0; done < most; done++) {
        const quadratic square = squared(q, p);
        UNROLL
        for (int k = 0; k < 3; k++)
            q.c[k] = choose_cplx(halvings > splat(done), square.c[k], q.c[k]);
    }
    return evaluated(q, x, p);
}

#endif
