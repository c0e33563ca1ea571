/* T_n(y) for y = (high + low - 2 A) / (high - low), by T_{k+1} = 2 y T_k - T_{k-1}. */
#include "operators/algebra/derived.h"

#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>

struct chebyshev {
    lattask_operator *a;
    double scale, shift; /* y = scale A + shift */
    int degree;
    struct lt_scratch image, other;
};

static lattask_status apply(void *context, const lattask_product *product)
{
    struct chebyshev *t = context;
    lattask_field *in = product->in, *image = lt_scratch_for(&t->image, in, in->shape.parity);
    lattask_field *const by_turns[2] = {
        product->out, t->degree > 1 ? lt_scratch_for(&t->other, in, in->shape.parity) : NULL};
    lattask_field *before = NULL, *now = in;
    for (int left = t->degree - 1; left >= 0 && lt_ok(); left--) {
        const double twice = before != NULL ? 2 : 1;
        lattask_field *next = by_turns[left % 2];
        lt_apply(t->a, (lattask_product){.out = image, .in = now});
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
    struct chebyshev *t = context;
    lt_scratch_free(&t->image);
    lt_scratch_free(&t->other);
    lattask_operator_free(t->a);
    free(t);
}

lattask_operator *lt_chebyshev(lattask_operator *a, double low, double high, int degree)
{
    struct chebyshev *t = lt_allocate(1, sizeof *t, "an operator");
    if (t == NULL)
        return NULL;
    *t = (struct chebyshev){lt_operator_keep(a), -2 / (high - low), (high + low) / (high - low),
                            .degree = degree};
    return lt_operator_new((lattask_operator_definition){
        .space = a->definition.space,
        .flags = LATTASK_HERMITIAN,
        .precision = a->definition.precision,
        .apply = apply,
        .release = release,
        .context = t,
    });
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
