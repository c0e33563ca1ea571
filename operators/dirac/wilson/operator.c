/* The Wilson M = A - kappa D on both parities, and A - kappa^2 D A^-1 D on one. */
#include "operators/algebra/operator.h"
#include "operators/dirac/wilson/hop.h"
#include "runtime/base/error.h"

#include <stdlib.h>

struct wilson {
    lattask_wilson *fields;
    struct lt_scratch other_parity;
};

static lattask_status apply(void *context, const lattask_product *product)
{
    struct wilson *m = context;
    const double kappa = m->fields->options.kappa;
    lattask_product last = *product;
    lattask_field *in = product->in;
    if (in->shape.parity != LATTASK_BOTH) {
        last.in = lt_scratch_for(&m->other_parity, in, lt_other_parity(in->shape.parity));
        lt_wilson_hop(m->fields, (lattask_product){.out = last.in, .in = in, .dagger = last.dagger}, kappa,
                      NULL, LT_INVERSE_ON_ALL);
    }
    lt_wilson_hop(m->fields, last, -kappa, in, LT_TERM_ON_X);
    return lt_finish();
}

static void divide(const void *context, lattask_field *out, lattask_field *r)
{
    lt_wilson_hop(((const struct wilson *)context)->fields, (lattask_product){.out = out}, 0, r,
                  LT_INVERSE_ON_ALL);
}

static void jump(const void *context, lattask_field *out, double scale, lattask_field *in,
                 struct lt_dividend source)
{
    lattask_wilson *wilson = ((const struct wilson *)context)->fields;
    lt_wilson_hop(wilson, (lattask_product){.out = out, .in = in}, scale * wilson->options.kappa, source.r,
                  LT_INVERSE_ON_ALL);
}

/* The even sites' source is r_e + kappa D A^-1 r_o, and then d_o = A^-1 (r_o + kappa D d_e). */
static void reduce(const void *context, lattask_field *source, lattask_field *r)
{
    lattask_wilson *wilson = ((const struct wilson *)context)->fields;
    lattask_field *odd = lt_field_on(r, LATTASK_DOUBLE, LATTASK_ODD);
    divide(context, odd, r);
    lt_wilson_hop(wilson, (lattask_product){.out = source, .in = odd}, wilson->options.kappa, r,
                  LT_NO_CLOVER);
    lattask_field_free(odd);
}

static void complete(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r)
{
    jump(context, odd, 1, even, (struct lt_dividend){.r = r});
}

static void release(void *context)
{
    lt_scratch_free(&((struct wilson *)context)->other_parity);
    free(context);
}

static lattask_operator *on_sites(lattask_wilson *wilson, lattask_parity parity)
{
    struct wilson *m = lt_allocate(1, sizeof *m, "an operator");
    if (m == NULL)
        return NULL;
    m->fields = wilson;
    return lt_operator_new((lattask_operator_definition){
        .space = {wilson->lattice, LATTASK_SPINOR, parity},
        .flags = LATTASK_HAS_DAGGER | LATTASK_GIVES_OVERLAP,
        .precision = LATTASK_HALF,
        .apply = apply,
        .release = release,
        .context = m,
    });
}

lattask_status lattask_wilson_operator(lattask_wilson *wilson, lattask_parity parity, lattask_operator **m)
{
    const bool fine =
        LT_REQUIRE(wilson != NULL, "the operator is NULL") &&
        lt_check_space((lattask_space){wilson->lattice, LATTASK_SPINOR, parity}, LATTASK_DOUBLE);
    lattask_operator *made = fine ? on_sites(wilson, parity) : NULL;
    if (made != NULL && parity == LATTASK_BOTH)
        made->even_odd =
            (struct lt_even_odd){on_sites(wilson, LATTASK_EVEN), 1, reduce, complete, divide, jump};
    return lt_hand_over(made, m);
}

lattask_status lattask_wilson_apply(lattask_wilson *wilson, lattask_field *out, lattask_field *in,
                                    bool dagger)
{
    lattask_operator *m = NULL;
    if (lt_require_kind(out, "out", LATTASK_SPINOR) &&
        lt_try(lattask_wilson_operator(wilson, out->shape.parity, &m)))
        lt_try(lattask_operator_apply(m, out, in, dagger));
    lattask_operator_free(m);
    return lt_finish();
}
