/* Vector algebra: linear combinations and their sums, each one pass over memory.
 *
 * The fields of a pass are of any kind but links, and agree in space, precision and batch size. Sums are
 * accumulated in double precision, and (x, y) conjugates x; for matrices and the Lie algebra it is
 * Tr x^dagger y. Scalars and the Lie algebra take real coefficients alone. docs/api.md has many examples. */
#ifndef LATTASK_ALGEBRA_H
#define LATTASK_ALGEBRA_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* (re + i im) x. Where `each` is a norm or a dot product, on a batch of the same size, each member is also
 * multiplied by its own value; no one has to wait for that. A result with both gives its dot product. */
typedef struct lattask_term {
    lattask_field *x;
    double re, im;
    lattask_result *each;
} lattask_term;

/* In this order, leaving out what is NULL:
 *
 *     out = the sum of `terms`
 *     then_out = the sum of `then_terms`, in which `out` has its new value
 *     result = for each member: the real and imaginary part of (dot[0], dot[1]), and then |norm2|^2
 *
 * An output may be any input. After an assignment, dot[1] is the last output. Beside a dot product, `norm2`
 * is one of its two fields, and otherwise the last output. The later steps take a half-precision output
 * before it is rounded to 16 bits, except as dot[0]. */
typedef struct lattask_pass {
    lattask_field *out;
    lattask_term terms[4];
    lattask_field *then_out;
    lattask_term then_terms[2];
    lattask_field *dot[2];
    lattask_field *norm2;
    lattask_result *result;
} lattask_pass;

lattask_status lattask_combine(const lattask_pass *pass);

/* The commonest passes: x = 0; x = a x; y += a x; |x|^2; and (x, y). */
lattask_status lattask_zero(lattask_field *x);
lattask_status lattask_scale(double a, lattask_field *x);
lattask_status lattask_axpy(double a, lattask_field *x, lattask_field *y);
lattask_status lattask_norm2(lattask_field *x, lattask_result *result);
lattask_status lattask_dot(lattask_field *x, lattask_field *y, lattask_result *result);

typedef enum lattask_calculation {
    LATTASK_PRODUCT,
    LATTASK_QUOTIENT,
    LATTASK_RECIPROCAL,
    LATTASK_REAL_PART
} lattask_calculation;

/* For each member, out = a b, a / b, 1 / a or Re a; the last two ignore `b`. The operands are what a term
 * takes as `each`, and so is `out`: like a norm if it is real, and otherwise like a dot product. No one has
 * to wait for it. A quotient by zero is a NaN. */
lattask_status lattask_calculate(lattask_result *out, lattask_calculation operation, lattask_result *a,
                                 lattask_result *b);

/* Waits for the result's readers, and makes it like a dot product with these real and imaginary parts. */
lattask_status lattask_coefficients(lattask_result *result, int members, const double *values);

LATTASK_END_DECLARATIONS

#endif
