#include "codelets/algebra/calculate.h"

#include <lattask/site/define.h>

struct value {
    double re, im;
};

SITE_FUNCTION struct value value_of(const struct lattask_scalars *scalars, int each, int member)
{
    const double *own = scalars_of(scalars) + (ptrdiff_t)member * each;
    const struct value value = {own[0], each > 1 ? own[1] : 0};
    return value;
}

SITE_FUNCTION struct value product(struct value a, struct value b)
{
    const struct value value = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return value;
}

/* Scaling keeps the square of a tiny divisor from underflowing, and makes a real one exactly 1 or -1. */
SITE_FUNCTION struct value quotient(struct value a, struct value b)
{
    const double size = fabs(b.re) + fabs(b.im);
    const struct value conjugate = {b.re / size, -b.im / size}, top = product(a, conjugate);
    const double bottom = product(b, conjugate).re;
    const struct value value = {top.re / bottom, top.im / bottom};
    return value;
}

SITE_FUNCTION void calculate(const struct lt_calculate *op)
{
    const struct value one = {1, 0};
    for (int k = 0; k < op->members; k++) {
        struct value value = value_of(&op->a, op->a_each, k);
        if (op->operation == LATTASK_PRODUCT)
            value = product(value, value_of(&op->b, op->b_each, k));
        else if (op->operation == LATTASK_QUOTIENT)
            value = quotient(value, value_of(&op->b, op->b_each, k));
        else if (op->operation == LATTASK_RECIPROCAL)
            value = quotient(one, value);
        double *out = scalars_of(&op->out) + (ptrdiff_t)k * op->out_each;
        out[0] = value.re;
        if (op->out_each > 1)
            out[1] = value.im;
    }
}

SCALAR_CODELET(calculate, lt_calculate, OPERANDS(out, a, b))
