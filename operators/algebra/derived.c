#include "operators/algebra/derived.h"

#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>

enum { GIVES_SUMS = LATTASK_GIVES_DOT | LATTASK_GIVES_OVERLAP };

struct derived {
    lattask_operator *base;
    double scale, shift;
    lattask_result *factors; /* of the shift, for each member; or NULL */
    int degree;              /* of a polynomial */
    struct lt_scratch between, other;
};

static lattask_status apply_adjoint(void *context, const lattask_product *product)
{
    lattask_product reversed = *product;
    reversed.dagger = !product->dagger;
    lt_apply(((struct derived *)context)->base, reversed);
    return lt_finish();
}

/* (in, A^dagger A in) is |A in|^2, which rounding cannot make negative. */
static lattask_status apply_normal(void *context, const lattask_product *product)
{
    struct derived *normal = context;
    lattask_field *between = lt_scratch_for(&normal->between, product->in, product->in->shape.parity);
    lt_apply(normal->base, (lattask_product){.out = between, .in = product->in});
    if (product->dot != NULL)
        lt_combine((struct lt_pass){.terms = {lt_just(between)}, .sums = product->dot});
    lt_apply(normal->base, (lattask_product){product->out, between, .dagger = true, .with = product->with,
                                             .overlap = product->overlap});
    return lt_finish();
}

static lattask_status apply_shifted(void *context, const lattask_product *product)
{
    const struct derived *shifted = context;
    lattask_field *out = product->out, *in = product->in;
    lt_apply(shifted->base, (lattask_product){.out = out, .in = in, .dagger = product->dagger});
    const struct lt_term shift = {in, shifted->shift, .each = shifted->factors};
    lt_combine(lt_with_sums(*product,
                            (struct lt_pass){.out = out, .terms = {lt_times(shifted->scale, out), shift}}));
    return lt_finish();
}

/* T_degree(y) for y = scale A + shift, by T_{k+1} = 2 y T_k - T_{k-1}. */
static lattask_status apply_chebyshev(void *context, const lattask_product *product)
{
    struct derived *t = context;
    lattask_field *in = product->in, *image = lt_scratch_for(&t->between, in, in->shape.parity);
    lattask_field *const by_turns[2] = {
        product->out, t->degree > 1 ? lt_scratch_for(&t->other, in, in->shape.parity) : NULL};
    lattask_field *before = NULL, *now = in;
    for (int left = t->degree - 1; left >= 0 && lt_ok(); left--) {
        const double twice = before != NULL ? 2 : 1;
        lattask_field *next = by_turns[left % 2];
        lt_apply(t->base, (lattask_product){.out = image, .in = now});
        lt_combine((struct lt_pass){.out = next,
                                    .terms = {lt_times(twice * t->scale, image),
                                              lt_times(twice * t->shift, now), lt_times(-1, before)}});
        before = now;
        now = next;
    }
    return lt_finish();
}

static void release(void *context)
{
    struct derived *derived = context;
    lt_scratch_free(&derived->between);
    lt_scratch_free(&derived->other);
    lattask_result_free(derived->factors);
    lattask_operator_free(derived->base);
    free(derived);
}

static lattask_operator *derive(struct derived from, unsigned flags,
                                lattask_status (*apply)(void *, const lattask_product *))
{
    struct derived *derived = lt_allocate(1, sizeof *derived, "an operator");
    if (derived == NULL)
        return NULL;
    *derived = from;
    const lattask_operator_definition *base = &lt_operator_keep(from.base)->definition;
    return lt_operator_new((lattask_operator_definition){
        .space = base->space,
        .flags = flags,
        .precision = base->precision,
        .apply = apply,
        .release = release,
        .context = derived,
    });
}

static bool has_dagger(const lattask_operator *a)
{
    return lt_ok() && LT_REQUIRE(lt_is(a, LATTASK_HAS_DAGGER), "the operator has no dagger");
}

lattask_operator *lt_adjoint_of(lattask_operator *a)
{
    return has_dagger(a)
               ? derive((struct derived){.base = a}, a->definition.flags | GIVES_SUMS, apply_adjoint)
               : NULL;
}

lattask_operator *lt_normal_of(lattask_operator *a)
{
    return has_dagger(a) ? derive((struct derived){.base = a}, LATTASK_POSITIVE | GIVES_SUMS, apply_normal)
                         : NULL;
}

lattask_operator *lt_shifted(lattask_operator *a, double scale, double shift)
{
    if (!lt_ok() || !LT_REQUIRE(isfinite(scale) && isfinite(shift),
                                "the scale is %g and the shift %g, but both must be finite", scale, shift))
        return NULL;
    if (scale == 1 && shift == 0)
        return lt_operator_keep(a);
    const unsigned lost = scale < 0 || shift < 0 ? LATTASK_POSITIVE : 0;
    lattask_operator *shifted = derive((struct derived){a, .scale = scale, .shift = shift},
                                       (a->definition.flags & ~lost) | GIVES_SUMS, apply_shifted);
    if (shifted != NULL && a->largest > 0 && lost == 0) {
        shifted->least = scale * a->least + shift;
        shifted->largest = scale * a->largest + shift;
    }
    return shifted;
}

lattask_operator *lt_shifted_each(lattask_operator *a, int batch, const double *shifts)
{
    lattask_operator *shifted = lt_ok() ? derive((struct derived){a, .scale = 1, .shift = 1},
                                                 a->definition.flags | GIVES_SUMS, apply_shifted)
                                        : NULL;
    if (shifted == NULL)
        return NULL;
    ((struct derived *)shifted->definition.context)->factors =
        lt_result_holding(a->definition.space.lattice, shifts, (size_t)batch * sizeof *shifts);
    shifted->least = a->least + shifts[0];
    shifted->largest = a->largest > 0 ? a->largest + shifts[batch - 1] : 0;
    return shifted;
}

lattask_operator *lt_chebyshev(lattask_operator *a, double low, double high, int degree)
{
    return derive((struct derived){a, -2 / (high - low), (high + low) / (high - low), .degree = degree},
                  LATTASK_HERMITIAN, apply_chebyshev);
}

lattask_status lattask_adjoint_operator(lattask_operator *a, lattask_operator **adjoint)
{
    return lt_hand_over(LT_GIVEN(a) ? lt_adjoint_of(a) : NULL, adjoint);
}

lattask_status lattask_normal_operator(lattask_operator *a, lattask_operator **normal)
{
    return lt_hand_over(LT_GIVEN(a) ? lt_normal_of(a) : NULL, normal);
}

lattask_status lattask_shifted_operator(lattask_operator *a, double scale, double shift,
                                        lattask_operator **shifted)
{
    return lt_hand_over(LT_GIVEN(a) ? lt_shifted(a, scale, shift) : NULL, shifted);
}

lattask_status lattask_chebyshev_operator(lattask_operator *a, double low, double high, int degree,
                                          lattask_operator **filter)
{
    const int highest_degree = 1000000;
    const bool fine =
        LT_GIVEN(a) && LT_REQUIRE(lt_is(a, LATTASK_HERMITIAN), "the operator is not hermitian") &&
        LT_REQUIRE(low < high && isfinite(high - low),
                   "the interval is from %g to %g, but must be finite and not empty", low, high) &&
        lt_require_range("the degree", degree, 1, highest_degree);
    return lt_hand_over(fine ? lt_chebyshev(a, low, high, degree) : NULL, filter);
}
