#include "operators/algebra/combine.h"

#include "operators/fields/space.h"
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"

#include <lattask/algebra.h>

#include <math.h>

static const struct lattask_codelet *codelet_for(const lattask_field *field, enum lt_pass_sums kind)
{
    static const struct lattask_codelet *const vector[] = {&lt_vector_norm_codelet, &lt_vector_dot_codelet,
                                                           &lt_vector_dot_norm_codelet},
                                               *const spinor[] = {&lt_spinor_norm_codelet,
                                                                  &lt_spinor_dot_codelet,
                                                                  &lt_spinor_dot_norm_codelet},
                                               *const any[] = {&lt_any_norm_codelet, &lt_any_dot_codelet,
                                                               &lt_any_dot_norm_codelet};
    const int sums = kind < LT_DOT_AND_NORM ? (int)kind : LT_DOT_AND_NORM;
    if (!lt_is_fermion(field->shape.kind))
        return any[sums];
    return field->shape.kind == LATTASK_SPINOR ? spinor[sums] : vector[sums];
}

static bool is_packed(const lattask_field *field)
{
    return field != NULL && field->shape.precision == LATTASK_HALF;
}

void lt_combine(struct lt_pass pass)
{
    if (!lt_ok())
        return;
    const lattask_field *first = pass.terms[0].x;
    struct lt_call call = {codelet_for(first, pass.kind), .parts = first->shape.batch, .sums = pass.sums,
                           .packed =
                               is_packed(pass.out) || is_packed(pass.then_out) || is_packed(pass.dot_with)};
    struct lt_combine op = {
        .out = {lattask_write(pass.out), lattask_write(pass.then_out)},
        .dot_with = lattask_read(pass.dot_with),
        .running = lattask_scalars(pass.running, LATTASK_READ),
        .kind = first->shape.kind,
        .reals = first->shape.member_reals,
        .norm_of_dot_with = pass.kind == LT_DOT_AND_OTHER_NORM,
    };
    if (pass.running != NULL)
        op.out[0].access = op.out[1].access = LATTASK_UPDATE;
    for (int k = 0; k < LT_TERMS; k++) {
        const struct lt_term term = k < LT_FIRST_TERMS ? pass.terms[k] : pass.then_terms[k - LT_FIRST_TERMS];
        op.fields[k] = lattask_read(term.x);
        op.each[k] = lattask_scalars(term.each, LATTASK_READ);
        const int stride = term.each != NULL ? term.each->count / call.parts : 0;
        op.coefficients[k] =
            (struct lt_coefficient){term.re, term.im, stride, stride > 1 && !lt_is_real(first->shape.kind),
                                    k >= LT_FIRST_TERMS && term.x == pass.out};
        call.packed = call.packed || is_packed(term.x);
    }
    lt_submit(call, &op);
}

void lt_scale_each(const double *factors, lattask_field *x, lattask_result *norms)
{
    lattask_result *each = lt_ok() ? lt_result_new(x->lattice, x->shape.batch) : NULL;
    lt_result_set(each, factors);
    lt_combine((struct lt_pass){.out = x, .terms = {lt_plus(each, x)}, .sums = norms});
    lattask_result_free(each);
}

void lt_zero_members(const double *chosen, lattask_field *x)
{
    lattask_result *mask = lt_ok() ? lt_result_new(x->lattice, x->shape.batch) : NULL;
    lattask_field *zero = lt_field_like(x);
    lt_result_set(mask, chosen);
    lt_zero(zero);
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(zero)}, .running = mask});
    lattask_field_free(zero);
    lattask_result_free(mask);
}

void lt_wait_for_norms(double factor, lattask_field *x, double norms[LATTASK_MAX_BATCH])
{
    lattask_result *sums = lt_ok() ? lt_result_new(x->lattice, x->shape.batch) : NULL;
    lt_combine((struct lt_pass){.terms = {lt_times(factor, x)}, .sums = sums});
    const double *totals = lt_ok() && !lt_gate_is_closed(x->lattice) ? lt_result_wait(sums) : NULL;
    for (int k = 0; k < LATTASK_MAX_BATCH; k++)
        norms[k] = totals != NULL && k < x->shape.batch ? totals[k] : 0;
    lattask_result_free(sums);
}

/* The first field that a pass names is the one that the others must agree with. */
struct agreement {
    const lattask_field *model;
    const char *name;
};

static void agree(struct agreement *agreement, const lattask_field *field, const char *name)
{
    if (field == NULL || !lt_require_linear(field, name))
        return;
    if (agreement->model == NULL)
        *agreement = (struct agreement){field, name};
    else if (lt_require_alike(agreement->model, agreement->name, field, name))
        LT_REQUIRE(agreement->model->shape.parity == field->shape.parity, "%s and %s differ in parity",
                   agreement->name, name);
}

static void take_terms(struct lt_term *taken, const lattask_term *terms, int most, const lattask_field *out,
                       const lattask_result *result, struct agreement *agreement)
{
    int count = 0;
    for (const lattask_term *term = terms; term < terms + most; term++) {
        LT_REQUIRE(isfinite(term->re) && isfinite(term->im), "a coefficient is %g%+gi, not a finite number",
                   term->re, term->im);
        LT_REQUIRE(term->x != NULL || (term->re == 0 && term->im == 0), "a term's field is NULL");
        LT_REQUIRE(term->each == NULL || term->each != result, "a pass cannot write a result that it reads");
        agree(agreement, term->x, "a term");
        LT_REQUIRE(term->im == 0 || term->x == NULL || !lt_is_real(term->x->shape.kind),
                   "a coefficient is complex, but scalars and the Lie algebra take real ones");
        if (term->x != NULL && lt_ok())
            taken[count++] =
                (struct lt_term){term->x, term->re, term->im,
                                 term->each != NULL ? lt_result_of_each(term->each, term->x) : NULL};
    }
    LT_REQUIRE(count == 0 || out != NULL, "terms are given, but their output is NULL");
    LT_REQUIRE(count > 0 || out == NULL, "an output has no terms");
}

/* Where nothing is assigned, the field to be summed stands in for the last linear combination. */
static void take_sums(struct lt_pass *taken, const lattask_pass *pass)
{
    const bool dot = pass->dot[0] != NULL || pass->dot[1] != NULL, norm = pass->norm2 != NULL;
    lattask_field *subject = dot ? pass->dot[1] : pass->norm2;
    const lattask_field *last_output = pass->then_out != NULL ? pass->then_out : pass->out;
    if (!dot && !norm) {
        LT_REQUIRE(pass->result == NULL, "a result is given, but no sum to put in it");
        LT_REQUIRE(last_output != NULL, "the pass does nothing: its output and its sums are NULL");
        return;
    }
    if (!LT_REQUIRE(!dot || (pass->dot[0] != NULL && subject != NULL),
                    "one field of the dot product is NULL") ||
        !LT_REQUIRE(last_output == NULL || subject == last_output, "%s must be the last output",
                    dot ? "dot[1]" : "norm2") ||
        !LT_REQUIRE(!norm || pass->norm2 == subject || pass->norm2 == pass->dot[0],
                    "norm2 must be a field of the dot product"))
        return;
    if (last_output == NULL)
        taken->terms[0] = lt_just(subject);
    taken->dot_with = pass->dot[0];
    if (dot && norm)
        taken->kind = pass->norm2 == subject ? LT_DOT_AND_NORM : LT_DOT_AND_OTHER_NORM;
    else
        taken->kind = dot ? LT_DOT : LT_NORM;
    taken->sums = lt_result_expect_each(pass->result, subject, 2 * dot + norm);
}

lattask_status lattask_combine(const lattask_pass *pass)
{
    if (!LT_GIVEN(pass))
        return lt_finish();
    struct lt_pass taken = {.out = pass->out, .then_out = pass->then_out};
    struct agreement agreement = {0};
    agree(&agreement, pass->out, "the output");
    agree(&agreement, pass->then_out, "the second output");
    agree(&agreement, pass->dot[0], "the dot product's first field");
    agree(&agreement, pass->dot[1], "the dot product's second field");
    agree(&agreement, pass->norm2, "the norm's field");
    take_terms(taken.terms, pass->terms, LT_FIRST_TERMS, pass->out, pass->result, &agreement);
    take_terms(taken.then_terms, pass->then_terms, LT_SECOND_TERMS, pass->then_out, pass->result, &agreement);
    LT_REQUIRE(pass->out != NULL || pass->then_out == NULL, "then_out is given, but out is NULL");
    take_sums(&taken, pass);
    lt_combine(taken);
    return lt_finish();
}

lattask_status lattask_scale(double a, lattask_field *x)
{
    return lattask_combine(&(lattask_pass){.out = x, .terms = {{.x = x, .re = a}}});
}

lattask_status lattask_axpy(double a, lattask_field *x, lattask_field *y)
{
    if (!LT_GIVEN(x) || !LT_GIVEN(y))
        return lt_finish();
    return lattask_combine(&(lattask_pass){.out = y, .terms = {{.x = y, .re = 1}, {.x = x, .re = a}}});
}

lattask_status lattask_norm2(lattask_field *x, lattask_result *result)
{
    return LT_GIVEN(x) ? lattask_combine(&(lattask_pass){.norm2 = x, .result = result}) : lt_finish();
}

lattask_status lattask_dot(lattask_field *x, lattask_field *y, lattask_result *result)
{
    return LT_GIVEN(x) ? lattask_combine(&(lattask_pass){.dot = {x, y}, .result = result}) : lt_finish();
}
