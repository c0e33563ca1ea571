/* Colour vectors and spinors as values. */
#ifndef LATTASK_SITE_FERMION_H
#define LATTASK_SITE_FERMION_H

#include <lattask/site/gamma.h>
#include <lattask/site/matrix.h>

typedef struct {
    cplx c[COLOURS];
} colour_vector;

/* Component 3 spin + colour. */
typedef struct {
    cplx c[SPIN_COLOURS];
} spinor;

SITE_FUNCTION colour_vector zero_vector(void)
{
    const colour_vector zero = {{cplx_of(0)}};
    return zero;
}

SITE_FUNCTION spinor zero_spinor(void)
{
    const spinor zero = {{cplx_of(0)}};
    return zero;
}

SITE_FUNCTION colour_vector vector_multiple_plus(real factor, colour_vector a, colour_vector b)
{
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        a.c[k] = scaled_plus(factor, a.c[k], b.c[k]);
    return a;
}

SITE_FUNCTION spinor spinor_multiple_plus(real factor, spinor a, spinor b)
{
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k++)
        a.c[k] = scaled_plus(factor, a.c[k], b.c[k]);
    return a;
}

/* a^dagger b */
SITE_FUNCTION cplx vector_dot(colour_vector a, colour_vector b)
{
    return dot(a.c, b.c);
}

SITE_FUNCTION cplx spinor_dot(spinor a, spinor b)
{
    cplx total = dot(a.c, b.c);
    UNROLL
    for (int k = COLOURS; k < SPIN_COLOURS; k += COLOURS)
        total = plus(total, dot(&a.c[k], &b.c[k]));
    return total;
}

SITE_FUNCTION void multiply_colours(cplx *out, matrix u, const cplx *in)
{
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        out[i] = times_plus(ROW(u, i)[2], in[2], times_plus(ROW(u, i)[1], in[1], times(ROW(u, i)[0], in[0])));
}

SITE_FUNCTION colour_vector matrix_times_vector(matrix u, colour_vector in)
{
    colour_vector out;
    multiply_colours(out.c, u, in.c);
    return out;
}

SITE_FUNCTION spinor matrix_times_spinor(matrix u, spinor in)
{
    spinor out;
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k += COLOURS)
        multiply_colours(&out.c[k], u, &in.c[k]);
    return out;
}

SITE_FUNCTION spinor gamma_times_spinor(struct gamma g, spinor in)
{
    spinor out;
    UNROLL
    for (int k = 0; k < SPIN_COLOURS; k++) {
        const int spin = k / COLOURS;
        out.c[k] = turned_plus(splat(1), power_in(g, spin), in.c[COLOURS * (spin ^ g.flip) + k % COLOURS],
                               cplx_of(0));
    }
    return out;
}

#endif
