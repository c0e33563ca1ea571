#include "codelets/algebra/combine.h"

#define WITH_HALF_PRECISION
#include "codelets/algebra/reals.h"
#include <lattask/site/define.h>
#include <lattask/site/generator.h>

/* SIMD registers hold just one spin of a member. A GPU takes all at once, to have their loads in flight, and
 * so does half precision, to find their scale. */
enum { LARGEST_PIECE = LANES > 1 && !PACKED ? COLOURS : SPIN_COLOURS };

typedef struct {
    cplx c[LARGEST_PIECE];
} piece;

SITE_FUNCTION struct span unpacked(struct span span)
{
    span.packed = false;
    return span;
}

SITE_FUNCTION bool is_one_real(const struct lattask_local *field, struct span span, const struct site *site)
{
    return span.components == 1 && reals_each(site, field) == 1;
}

SITE_FUNCTION piece read_piece(const struct lattask_local *field, struct span span, const struct site *site)
{
    piece x = {{cplx_of(0)}};
    if (is_one_real(field, span, site)) {
        x.c[0].re = load_real(own_real(site, field, 0));
    } else if (PACKED && field->view.bits != 16) {
        read_ahead(unpacked(span), site, field);
        load(x.c, unpacked(span), site, field);
    } else {
        read_ahead(span, site, field);
        load(x.c, span, site, field);
    }
    return x;
}

SITE_FUNCTION void write_piece(const piece *x, const struct lattask_local *field, struct span span,
                               const struct site *site)
{
    if (is_one_real(field, span, site))
        store_real(own_real(site, field, 0), x->c[0].re);
    else if (PACKED && field->view.bits == 32)
        store(x->c, unpacked(span), site, field);
    else if (is_present(field))
        store(x->c, span, site, field);
}

SITE_FUNCTION cplx coefficient(const struct lt_combine *op, int term, int part)
{
    const struct lt_coefficient *a = &op->coefficients[term];
    if (scalars_of(&op->each[term]) == NULL)
        return make_cplx(splat(a->re), splat(a->im));
    const double *each = scalars_of(&op->each[term]) + (ptrdiff_t)part * a->stride;
    const double re = each[0], im = a->is_complex ? each[1] : 0;
    return make_cplx(splat(a->re * re - a->im * im), splat(a->re * im + a->im * re));
}

SITE_FUNCTION piece sum_of_terms(const struct lt_combine *op, const struct site *site, struct span span,
                                 int begin, int end, const piece *first_sum)
{
    piece sum = {{cplx_of(0)}};
    UNROLL
    for (int term = begin; term < end; term++) {
        if (!is_present(&op->fields[term]))
            break;
        const piece x = first_sum != NULL && op->coefficients[term].of_first_sum
                            ? *first_sum
                            : read_piece(&op->fields[term], span, site);
        const cplx a = coefficient(op, term, site->part);
        UNROLL
        for (int k = 0; k < span.components; k++)
            sum.c[k] = times_plus(a, x.c[k], sum.c[k]);
    }
    return sum;
}

/* Component k's share of (a, b), for the kinds that go a component at a time. A generator's elements above
 * the diagonal stand for those below too, and its third diagonal element follows from the others. */
SITE_FUNCTION cplx component_product(lattask_kind kind, int k, cplx a, cplx b)
{
    const cplx product = conjugate_times(a, b);
    if (kind != LATTASK_ALGEBRA)
        return product;
    return make_cplx(k == DIAGONAL ? multiply_add(a.re + a.im, b.re + b.im, product.re) : 2 * product.re,
                     splat(0));
}

/* sum + (a, b), for piece number `index` of a member. */
SITE_FUNCTION cplx add_inner_product(cplx sum, const piece *a, const piece *b, int components,
                                     lattask_kind kind, int index)
{
    if (components == 1)
        return plus(sum, component_product(kind, index, a->c[0], b->c[0]));
    UNROLL
    for (int k = 0; k < components; k += COLOURS)
        sum = plus(sum, dot(&a->c[k], &b->c[k]));
    return sum;
}

SITE_FUNCTION piece write_sums(const struct lt_combine *op, const struct site *site, struct span span)
{
    piece last = sum_of_terms(op, site, span, 0, LT_FIRST_TERMS, NULL);
    write_piece(&last, &op->out[0], span, site);
    if (is_present(&op->out[1])) {
        last = sum_of_terms(op, site, span, LT_FIRST_TERMS, LT_TERMS, &last);
        write_piece(&last, &op->out[1], span, site);
    }
    return last;
}

SITE_FUNCTION void combine(const struct lt_combine *op, const struct site *site, int components, int sums)
{
    const int width = components < LARGEST_PIECE ? components : LARGEST_PIECE;
    const int pieces = components == 1 ? (op->reals + 1) / 2 : components / width;
    cplx product = cplx_of(0), norm = product;
    if (scalars_of(&op->running) == NULL || scalars_of(&op->running)[site->part] != 0) {
        NO_UNROLL
        for (int k = 0; k < pieces; k++) {
            const struct span span = one_member(width, site->part * pieces + k);
            const piece last = write_sums(op, site, span), other = sums > 1 || is_present(&op->dot_with)
                                                                       ? read_piece(&op->dot_with, span, site)
                                                                       : last;
            product = add_inner_product(product, &other, &last, width, op->kind, k);
            if (sums == 3)
                norm = op->norm_of_dot_with ? add_inner_product(norm, &other, &other, width, op->kind, k)
                                            : add_inner_product(norm, &last, &last, width, op->kind, k);
        }
    }
    contribute(site, 0, product.re);
    if (sums > 1)
        contribute(site, 1, product.im);
    if (sums > 2)
        contribute(site, 2, norm.re);
}

COST_FUNCTION combine_cost(const struct lt_combine *op, int components, int sums)
{
    if (components == 1)
        components = (op->reals + 1) / 2;
    struct lt_cost total = cost(4 * components * sums, member_bytes(&op->out[0], components) +
                                                           member_bytes(&op->out[1], components) +
                                                           member_bytes(&op->dot_with, components));
    for (int term = 0; term < LT_TERMS; term++) {
        bool first_use = op->fields[term].field != op->dot_with.field;
        for (int earlier = 0; earlier < term; earlier++)
            first_use = first_use && op->fields[earlier].field != op->fields[term].field;
        total.flops += op->fields[term].field != NULL ? 8 * components : 0;
        total.bytes += first_use ? member_bytes(&op->fields[term], components) : 0;
    }
    return total;
}

#define COMBINE_OPERANDS OPERANDS(fields, out, dot_with, each, running)

CODELET_VARIANT(vector_norm, combine, COMBINE_OPERANDS, SUMS(1), COLOURS, 1)
CODELET_VARIANT(vector_dot, combine, COMBINE_OPERANDS, SUMS(2), COLOURS, 2)
CODELET_VARIANT(vector_dot_norm, combine, COMBINE_OPERANDS, SUMS(3), COLOURS, 3)
CODELET_VARIANT(spinor_norm, combine, COMBINE_OPERANDS, SUMS(1), SPIN_COLOURS, 1)
CODELET_VARIANT(spinor_dot, combine, COMBINE_OPERANDS, SUMS(2), SPIN_COLOURS, 2)
CODELET_VARIANT(spinor_dot_norm, combine, COMBINE_OPERANDS, SUMS(3), SPIN_COLOURS, 3)
CODELET_VARIANT(any_norm, combine, COMBINE_OPERANDS, SUMS(1), 1, 1)
CODELET_VARIANT(any_dot, combine, COMBINE_OPERANDS, SUMS(2), 1, 2)
CODELET_VARIANT(any_dot_norm, combine, COMBINE_OPERANDS, SUMS(3), 1, 3)
