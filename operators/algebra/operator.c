#include "operators/algebra/operator.h"

#include "runtime/base/error.h"

#include <stdlib.h>

static unsigned with_implied(unsigned flags)
{
    if (flags & LATTASK_POSITIVE)
        flags |= LATTASK_HERMITIAN;
    return flags & LATTASK_HERMITIAN ? flags | LATTASK_HAS_DAGGER : flags;
}

lattask_operator *lt_operator_new(lattask_operator_definition definition)
{
    lattask_operator *a = lt_allocate(1, sizeof *a, "an operator");
    definition.flags = with_implied(definition.flags);
    if (a != NULL)
        *a = (lattask_operator){.definition = definition, .references = 1};
    else if (definition.release != NULL && definition.context != NULL)
        definition.release(definition.context);
    return a;
}

lattask_operator *lt_operator_keep(lattask_operator *a)
{
    if (a != NULL)
        a->references++;
    return a;
}

void lattask_operator_free(lattask_operator *a)
{
    while (a != NULL && --a->references == 0) {
        lattask_operator *kept =
            a->advice.stronger != NULL ? a->advice.stronger : a->even_odd.reduced; /* never both */
        if (a->definition.release != NULL)
            a->definition.release(a->definition.context);
        free(a);
        a = kept;
    }
}

lattask_status lt_hand_over(lattask_operator *made, lattask_operator **place)
{
    if (LT_REQUIRE(place != NULL, "the place for the new operator is NULL"))
        *place = lt_ok() ? made : NULL;
    if (!lt_ok())
        lattask_operator_free(made);
    return lt_finish();
}

/* A call that fails leaves the context to its caller. */
lattask_status lattask_operator_create(const lattask_operator_definition *definition, lattask_operator **made)
{
    lattask_operator_definition taken = LATTASK_OPERATOR_DEFINITION;
    if (LT_GIVEN(definition) && LT_GIVEN(made) && lt_take_options(&taken, definition) &&
        lt_check_space(taken.space, taken.precision)) {
        LT_REQUIRE(taken.space.kind != LATTASK_LINKS, "an operator cannot act on links: take site matrices");
        LT_REQUIRE(taken.flags < 2 * LATTASK_GIVES_OVERLAP, "unknown flags %#x of an operator", taken.flags);
        LT_REQUIRE(taken.apply != NULL, "the operator's apply function is NULL");
    }
    void (*const release)(void *) = taken.release;
    taken.release = NULL;
    lattask_operator *a = lt_operator_new(taken);
    if (a != NULL) {
        a->definition.release = release;
        for (int precision = 0; precision < LT_PRECISIONS; precision++)
            a->heeds_gate[precision] = true;
    }
    return lt_hand_over(a, made);
}

lattask_space lattask_operator_space(const lattask_operator *a)
{
    return a->definition.space;
}

unsigned lattask_operator_flags(const lattask_operator *a)
{
    return a->definition.flags;
}

bool lt_operator_enter(lattask_operator *a)
{
    if (!lt_ok() || !LT_REQUIRE(!a->is_busy, "an operator is used within its own product, or by two threads"))
        return false;
    a->is_busy = true;
    return true;
}

void lt_operator_leave(lattask_operator *a)
{
    a->is_busy = false;
}

struct lt_pass lt_with_sums(lattask_product product, struct lt_pass pass)
{
    const bool is_dot = product.dot != NULL;
    pass.dot_with = is_dot ? product.in : product.with;
    pass.kind = product.overlap != NULL ? LT_DOT_AND_NORM : LT_REAL_DOT;
    pass.sums = is_dot ? product.dot : product.overlap;
    return pass;
}

static void check_sums(const lattask_result *sums, int count, const char *name)
{
    LT_REQUIRE(sums == NULL || (sums->data.written && sums->count == count),
               "an operator's flags offer its %s, but it has not given the %d sums of that", name, count);
}

static void call(lattask_operator *a, const lattask_product *product)
{
    if (!lt_operator_enter(a))
        return;
    lattask_lattice *lattice = a->definition.space.lattice;
    const uint64_t waits = lt_wait_count(lattice);
    lt_forget_message();
    const lattask_status status = a->definition.apply(a->definition.context, product);
    a->heeds_gate[product->in->shape.precision] = lt_wait_count(lattice) != waits;
    lt_operator_leave(a);
    if (status != LATTASK_OK && *lattask_error_message() == '\0')
        lt_fail(status, "an operator's apply function has failed");
    if (lt_try(status)) {
        check_sums(product->dot, product->in->shape.batch, "dot product");
        check_sums(product->overlap, 3 * product->in->shape.batch, "overlap");
    }
}

void lt_apply(lattask_operator *a, lattask_product product)
{
    if (!lt_ok())
        return;
    product.dagger = product.dagger && !lt_is(a, LATTASK_HERMITIAN);
    const bool is_needless =
        a->heeds_gate[product.in->shape.precision] && lt_gate_is_closed(product.in->lattice);
    if (!is_needless && lt_is(a, product.dot != NULL ? LATTASK_GIVES_DOT : LATTASK_GIVES_OVERLAP)) {
        call(a, &product);
        return;
    }
    if (!is_needless)
        call(a, &(lattask_product){.out = product.out, .in = product.in, .dagger = product.dagger});
    if (product.dot != NULL || product.overlap != NULL)
        lt_combine(lt_with_sums(product, (struct lt_pass){.terms = {lt_just(product.out)}}));
}

lattask_status lattask_operator_apply(lattask_operator *a, lattask_field *out, lattask_field *in, bool dagger)
{
    if (LT_GIVEN(a) && lt_require_in_space(out, "out", a->definition.space) &&
        lt_require_in_space(in, "in", a->definition.space) && lt_require_alike(out, "out", in, "in") &&
        LT_REQUIRE(in != out, "in and out are the same field") &&
        LT_REQUIRE(in->shape.precision <= a->definition.precision,
                   "the fields have a lower precision than the operator takes") &&
        LT_REQUIRE(!dagger || lt_is(a, LATTASK_HAS_DAGGER), "the operator has no dagger"))
        lt_apply(a, (lattask_product){.out = out, .in = in, .dagger = dagger});
    return lt_finish();
}

lattask_field *lt_scratch_for(struct lt_scratch *scratch, const lattask_field *model, lattask_parity parity)
{
    return lt_field_renew(&scratch->fields[model->shape.precision], model, model->shape.precision, parity);
}

void lt_scratch_free(struct lt_scratch *scratch)
{
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        lattask_field_free(scratch->fields[precision]);
}
