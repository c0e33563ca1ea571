#include "tests/kernels/site/samples.h"

#include <lattask/site/define.h>
#include <lattask/site/fields.h>

#define SHIFT_AND_COPY(name)                                                                                 \
    store_##name(name##_at(site, &op->far, site->part, by), site, &op->shifted, site->part);                 \
    store_##name(own_##name(site, &op->near, site->part), site, &op->copied, site->part)

SITE_FUNCTION void shift_kind_site(const struct shift_kind *op, const struct site *site)
{
    const struct shift by = {op->by[LT_X], op->by[LT_Y], op->by[LT_Z], op->by[LT_T]};
    switch (op->kind) {
    case LATTASK_SCALAR:
        SHIFT_AND_COPY(scalar);
        break;
    case LATTASK_COMPLEX:
        SHIFT_AND_COPY(complex);
        break;
    case LATTASK_VECTOR:
        SHIFT_AND_COPY(vector);
        break;
    case LATTASK_SPINOR:
        SHIFT_AND_COPY(spinor);
        break;
    case LATTASK_ALGEBRA:
        SHIFT_AND_COPY(generator);
        break;
    default:
        SHIFT_AND_COPY(matrix);
    }
}

FIXED_COST(shift_kind, 0, 24)
SITE_CODELET(shift_kind, shift_kind, OPERANDS(shifted, copied, near, far), SUMS(0), MAXIMA(0))

SITE_FUNCTION void slice_sum_site(const struct slice_sum *op, const struct site *site)
{
    const real value = own_scalar(site, &op->in, site->part);
    if (global_t(site) == op->t)
        contribute(site, 0, splat(scalars_of(&op->factor)[site->part]) * value);
    contribute(site, 1, value * value);
}

FIXED_COST(slice_sum, 2, 1)
SITE_CODELET(slice_sum, slice_sum, OPERANDS(SCALAR(in), RESULT(factor)), SUMS(1), MAXIMA(1))

SITE_FUNCTION void line_trace_site(const struct line_trace *op, const struct site *site)
{
    const cplx value = trace(wilson_line(site, &op->gauge, here(), op->mu, op->steps));
    contribute(site, 0, value.re);
    contribute(site, 1, value.im);
}

FIXED_COST(line_trace, PRODUCT_FLOPS, MATRIX_REALS)
SITE_CODELET(line_trace, line_trace, OPERANDS(LINKS(gauge)), SUMS(2), MAXIMA(0))

SITE_FUNCTION void many_boxes_site(const struct many_boxes *op, const struct site *site)
{
    real total = splat(0);
    for (int k = 0; k < 7; k++)
        if (is_present(&op->in[k].local))
            total += scalar_at(site, &op->in[k], site->part, moved(moved(here(), LT_Z, 1), LT_T, 1));
    contribute(site, 0, total);
}

FIXED_COST(many_boxes, 7, 7)
SITE_CODELET(many_boxes, many_boxes, OPERANDS(in), SUMS(1), MAXIMA(0))

SITE_FUNCTION void reciprocal(const struct reciprocal *op)
{
    for (int k = 0; k < op->count; k++)
        scalars_of(&op->values)[k] = 1 / scalars_of(&op->values)[k];
}

SCALAR_CODELET(reciprocal, reciprocal, OPERANDS(RESULT(values)))
