#include "codelets/algebra/assign.h"

#define WITH_HALF_PRECISION
#include "codelets/algebra/reals.h"
#include <lattask/site/define.h>
#include <lattask/site/matrix.h>

/* Packing a number again could round it anew. */
SITE_FUNCTION void copy_rows(const struct lt_assign *op, const struct site *site, struct span span,
                             struct span source)
{
    const number *from = own_numbers(source, site, &op->in);
    number *to = own_numbers(span, site, &op->out);
    real rows[MAX_ROWS];
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        rows[k] = load_real(from + k * LT_BLOCK);
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        store_real(to + k * LT_BLOCK, rows[k]);
}

SITE_FUNCTION void assign(const struct lt_assign *op, const struct site *site, int components)
{
    const struct span span = one_member(components, op->first_out + site->part),
                      source = one_member(components, op->first_in + site->part);
    if (op->in.view.bits == LT_BITS) {
        copy_rows(op, site, span, source);
        return;
    }
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    if (is_present(&op->in))
        load_converted(value, source, site, &op->in);
    store(value, span, site, &op->out);
}

COST_FUNCTION assign_cost(const struct lt_assign *op, int components)
{
    return cost(0, member_bytes(&op->out, components) + member_bytes(&op->in, components));
}

CODELET_VARIANT(assign_vector, assign, OPERANDS(out, in), SUMS(0), COLOURS)
CODELET_VARIANT(assign_matrix, assign, OPERANDS(out, in), SUMS(0), ELEMENTS)
CODELET_VARIANT(assign_spinor, assign, OPERANDS(out, in), SUMS(0), SPIN_COLOURS)

SITE_FUNCTION void assign_reals_site(const struct lt_assign *op, const struct site *site)
{
    const int to = (op->first_out + site->part) * op->reals, from = (op->first_in + site->part) * op->reals;
    for (int k = 0; k < op->reals; k++)
        store_real(own_row(site, &op->out, to + k),
                   is_present(&op->in) ? converted_row(site, &op->in, from + k) : splat(0));
}

COST_FUNCTION assign_reals_cost(const struct lt_assign *op)
{
    return cost(0, op->reals * (member_bytes(&op->out, 1) + member_bytes(&op->in, 1)) / 2);
}

SITE_CODELET(assign_reals, lt_assign, OPERANDS(out, in), SUMS(0), MAXIMA(0))
