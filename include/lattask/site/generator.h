/* The Lie algebra of SU(3). */
#ifndef LATTASK_SITE_GENERATOR_H
#define LATTASK_SITE_GENERATOR_H

#include <lattask/site/matrix.h>

/* A traceless antihermitian matrix: its elements 12, 02 and 01, then the imaginary parts of 00 and 11. */
enum { DIAGONAL = COLOURS, GENERATOR_COMPONENTS, CARRY_FLOPS = 290 };

typedef struct {
    cplx e[GENERATOR_COMPONENTS];
} generator;

/* Element k above the diagonal is in the row and the column that are not k. */
SITE_FUNCTION int row_without(int k)
{
    return k == 0 ? 1 : 0;
}

SITE_FUNCTION int column_without(int k)
{
    return k == 2 ? 1 : 2;
}

/* Of a matrix that is traceless and antihermitian already. */
SITE_FUNCTION generator as_generator(matrix m)
{
    const generator x = {
        {ROW(m, 1)[2], ROW(m, 0)[2], ROW(m, 0)[1], make_cplx(ROW(m, 0)[0].im, ROW(m, 1)[1].im)}};
    return x;
}

SITE_FUNCTION generator generator_of(matrix a)
{
    return as_generator(traceless_antihermitian(a));
}

SITE_FUNCTION generator generator_sum(generator x, generator y)
{
    UNROLL
    for (int k = 0; k < GENERATOR_COMPONENTS; k++)
        x.e[k] = plus(x.e[k], y.e[k]);
    return x;
}

SITE_FUNCTION generator generator_difference(generator x, generator y)
{
    UNROLL
    for (int k = 0; k < GENERATOR_COMPONENTS; k++)
        x.e[k] = minus(x.e[k], y.e[k]);
    return x;
}

SITE_FUNCTION generator generator_multiple(real factor, generator x)
{
    UNROLL
    for (int k = 0; k < GENERATOR_COMPONENTS; k++)
        x.e[k] = scaled(factor, x.e[k]);
    return x;
}

SITE_FUNCTION generator generator_multiple_plus(real factor, generator x, generator y)
{
    UNROLL
    for (int k = 0; k < GENERATOR_COMPONENTS; k++)
        x.e[k] = scaled_plus(factor, x.e[k], y.e[k]);
    return x;
}

SITE_FUNCTION real diagonal_of(generator x, int k)
{
    const cplx two = x.e[DIAGONAL];
    if (k == 2)
        return -(two.re + two.im);
    return k == 0 ? two.re : two.im;
}

/* U^dagger X U: X carried along the link U. */
SITE_FUNCTION generator carried(generator x, matrix u)
{
    matrix m;
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        ROW(m, k)[k] = make_cplx(splat(0), diagonal_of(x, k));
        ROW(m, row_without(k))[column_without(k)] = x.e[k];
        ROW(m, column_without(k))[row_without(k)] = negative(conjugate(x.e[k]));
    }
    return as_generator(adjoint_product(u, product(m, u)));
}

#endif
