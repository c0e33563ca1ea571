/* 3x3 complex matrices, by rows. */
#ifndef LATTASK_SITE_MATRIX_H
#define LATTASK_SITE_MATRIX_H

#include <lattask/site/complex.h>

enum { ELEMENTS = COLOURS * COLOURS, MATRIX_REALS = LT_MATRIX_REALS, PRODUCT_FLOPS = 198 };

typedef struct {
    cplx e[ELEMENTS];
} matrix;

#define ROW(m, i) (&(m).e[(ptrdiff_t)COLOURS * (i)])

SITE_FUNCTION matrix diagonal(double value)
{
    matrix m;
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        m.e[k] = cplx_of(k % (COLOURS + 1) == 0 ? value : 0);
    return m;
}

SITE_FUNCTION matrix adjoint(matrix a)
{
    matrix m;
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        m.e[k] = conjugate(ROW(a, k % COLOURS)[k / COLOURS]);
    return m;
}

SITE_FUNCTION matrix product(matrix a, matrix b)
{
    matrix m;
    UNROLL
    for (int k = 0; k < ELEMENTS; k++) {
        const cplx *row = ROW(a, k / COLOURS);
        const int j = k % COLOURS;
        m.e[k] = times_plus(row[2], ROW(b, 2)[j], times_plus(row[1], ROW(b, 1)[j], times(row[0], b.e[j])));
    }
    return m;
}

/* a^dagger b */
SITE_FUNCTION matrix adjoint_product(matrix a, matrix b)
{
    matrix m;
    UNROLL
    for (int k = 0; k < ELEMENTS; k++) {
        const int i = k / COLOURS, j = k % COLOURS;
        m.e[k] = conjugate_times(a.e[i], b.e[j]);
        UNROLL
        for (int row = 1; row < COLOURS; row++)
            m.e[k] = conjugate_times_plus(ROW(a, row)[i], ROW(b, row)[j], m.e[k]);
    }
    return m;
}

/* a b^dagger */
SITE_FUNCTION matrix product_with_adjoint(matrix a, matrix b)
{
    matrix m;
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        m.e[k] = conjugate(dot(ROW(a, k / COLOURS), ROW(b, k % COLOURS)));
    return m;
}

/* a b + c */
SITE_FUNCTION matrix product_plus(matrix a, matrix b, matrix c)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++) {
        UNROLL
        for (int j = 0; j < COLOURS; j++)
            c.e[k] = times_plus(ROW(a, k / COLOURS)[j], ROW(b, j)[k % COLOURS], c.e[k]);
    }
    return c;
}

SITE_FUNCTION matrix sum(matrix a, matrix b)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = plus(a.e[k], b.e[k]);
    return a;
}

SITE_FUNCTION matrix difference(matrix a, matrix b)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = minus(a.e[k], b.e[k]);
    return a;
}

SITE_FUNCTION matrix multiple(real factor, matrix a)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = scaled(factor, a.e[k]);
    return a;
}

SITE_FUNCTION matrix complex_multiple(cplx factor, matrix a)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = times(factor, a.e[k]);
    return a;
}

SITE_FUNCTION matrix multiple_plus(real factor, matrix a, matrix b)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = scaled_plus(factor, a.e[k], b.e[k]);
    return a;
}

SITE_FUNCTION matrix choose_matrix(mask m, matrix a, matrix b)
{
    UNROLL
    for (int k = 0; k < ELEMENTS; k++)
        a.e[k] = choose_cplx(m, a.e[k], b.e[k]);
    return a;
}

SITE_FUNCTION cplx trace(matrix a)
{
    return plus(plus(ROW(a, 0)[0], ROW(a, 1)[1]), ROW(a, 2)[2]);
}

/* Re Tr(a^dagger b) */
SITE_FUNCTION real overlap(matrix a, matrix b)
{
    return real_dot(ROW(a, 0), ROW(b, 0)) + real_dot(ROW(a, 1), ROW(b, 1)) + real_dot(ROW(a, 2), ROW(b, 2));
}

SITE_FUNCTION real frobenius2(matrix a)
{
    return overlap(a, a);
}

/* (a - a^dagger) / 2, less its trace. */
SITE_FUNCTION matrix traceless_antihermitian(matrix a)
{
    matrix m = multiple(splat(0.5), difference(a, adjoint(a)));
    const real mean = trace(m).im * splat(1.0 / COLOURS);
    UNROLL
    for (int i = 0; i < COLOURS; i++) {
        ROW(m, i)[i] = make_cplx(splat(0), ROW(m, i)[i].im - mean);
        UNROLL
        for (int j = 0; j < i; j++) /* the same numbers, but the compiler now keeps only half */
            ROW(m, i)[j] = negative(conjugate(ROW(m, j)[i]));
    }
    return m;
}

/* out = conj(a x b), the row that completes two orthonormal ones to SU(3). */
SITE_FUNCTION void conjugate_cross(cplx *out, const cplx *a, const cplx *b)
{
    UNROLL
    for (int i = 0; i < COLOURS; i++) {
        const int j = (i + 1) % COLOURS, k = (i + 2) % COLOURS;
        out[i] = conjugate(times_minus(a[k], b[j], times(a[j], b[k])));
    }
}

SITE_FUNCTION matrix with_third_row(matrix a)
{
    conjugate_cross(ROW(a, 2), ROW(a, 0), ROW(a, 1));
    return a;
}

/* A chain of these carries two rows alone, since the compiler drops each third row that is not used. */
SITE_FUNCTION matrix su3_product(matrix a, matrix b)
{
    return with_third_row(product(a, b));
}

SITE_FUNCTION matrix su3_product_with_adjoint(matrix a, matrix b)
{
    return with_third_row(product_with_adjoint(a, b));
}

SITE_FUNCTION cplx determinant(matrix a)
{
    cplx cofactors[COLOURS];
    conjugate_cross(cofactors, ROW(a, 1), ROW(a, 2));
    return dot(cofactors, ROW(a, 0));
}

/* Next to a length of 1, one step of Newton's iteration does for the root and the division. */
SITE_FUNCTION void normalize(cplx *row, bool is_close)
{
    const real factor =
        is_close ? multiply_subtract(splat(0.5), length2(row), splat(1.5)) : 1 / root(length2(row));
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        row[i] = scaled(factor, row[i]);
}

/* Gram-Schmidt on the first two rows; the third follows from them. */
SITE_FUNCTION matrix orthonormalized(matrix a, bool is_close)
{
    normalize(ROW(a, 0), is_close);
    const cplx along = dot(ROW(a, 0), ROW(a, 1));
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        ROW(a, 1)[i] = times_minus(along, ROW(a, 0)[i], ROW(a, 1)[i]);
    normalize(ROW(a, 1), is_close);
    return with_third_row(a);
}

SITE_FUNCTION matrix reunitarized(matrix a)
{
    return orthonormalized(a, false);
}

/* For a matrix next to SU(3), whose distance from there it squares. */
SITE_FUNCTION matrix polished(matrix a)
{
    return orthonormalized(a, true);
}

#endif
