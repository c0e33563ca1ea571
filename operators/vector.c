#include "operators/vector.h"

#include "codelets/vector/algebra.h"
#include "runtime/error.h"
#include "runtime/result.h"

#include <math.h>

enum { VECTOR_REALS = 6 };

lattask_field *lt_vector_new(lattask_lattice *lattice, lattask_precision precision, lattask_parity parity,
                             int batch)
{
    return lt_field_new(lattice, (struct lt_shape){precision, parity, batch, VECTOR_REALS});
}

lattask_field *lt_field_like(const lattask_field *model)
{
    return lt_ok() ? lt_field_new(model->lattice, model->shape) : NULL;
}

bool lt_require_vector(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.member_reals == VECTOR_REALS, "%s is not a vector", name);
}

static bool require_same_sites(const lattask_field *a, const char *a_name, const lattask_field *b,
                               const char *b_name)
{
    return LT_REQUIRE(a->lattice == b->lattice, "%s and %s are on different lattices", a_name, b_name) &&
           LT_REQUIRE(a->shape.member_reals == b->shape.member_reals,
                      "%s and %s are different kinds of field", a_name, b_name) &&
           LT_REQUIRE(a->shape.batch == b->shape.batch, "%s and %s differ in batch size: %d and %d", a_name,
                      b_name, a->shape.batch, b->shape.batch);
}

bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name)
{
    return require_same_sites(a, a_name, b, b_name) &&
           LT_REQUIRE(a->shape.precision == b->shape.precision, "%s and %s differ in precision", a_name,
                      b_name);
}

/* A part is three colours of whatever the field holds. */
static struct lt_call call_on(const struct lt_codelet *codelet, const lattask_field *field,
                              struct lt_scalars *sums)
{
    return (struct lt_call){codelet, .parts = lt_ok() ? lt_site_reals(field) / VECTOR_REALS : 0,
                            .sums = sums};
}

void lt_zero(lattask_field *field)
{
    lt_copy(field, NULL);
}

void lt_copy(lattask_field *out, lattask_field *in)
{
    lt_submit(call_on(&lt_assign_codelet, out, NULL), &(struct lt_assign){lt_write(out), lt_read(in)});
}

void lt_axpy(lattask_field *out, double a, struct lt_scalars *a_each, lattask_field *x, lattask_field *y,
             struct lt_scalars *norm2)
{
    lt_submit(call_on(&lt_axpy_codelet, out, norm2),
              &(struct lt_axpy){lt_write(out), lt_read(x), lt_read(y), lt_scalars(a_each, LT_READ), a});
}

void lt_norm2(lattask_field *x, lattask_parity parity, struct lt_scalars *norm2)
{
    struct lt_call call = call_on(&lt_norm2_codelet, x, norm2);
    call.parity = parity;
    lt_submit(call, &(struct lt_norm2){lt_read(x)});
}

lattask_status lattask_vector_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **vector)
{
    if (!LT_GIVEN(vector))
        return lt_finish();
    lattask_field *made = lt_vector_new(lattice, precision, parity, batch);
    lt_zero(made);
    *vector = lt_field_if_ok(made);
    return lt_finish();
}

lattask_status lattask_field_copy(lattask_field *out, lattask_field *in)
{
    if (LT_GIVEN(out) && LT_GIVEN(in) && require_same_sites(out, "out", in, "in") &&
        LT_REQUIRE(out->shape.parity & in->shape.parity, "out and in have no parity in common"))
        lt_copy(out, in);
    return lt_finish();
}

lattask_status lattask_point_source(lattask_field *vector, const int site[4])
{
    if (!lt_require_vector(vector, "the source") || !LT_GIVEN(site))
        return lt_finish();
    struct lt_point point = {.out = lt_write(vector)};
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        const int extent = vector->lattice->dims[mu];
        LT_REQUIRE(site[mu] >= 0 && site[mu] < extent, "the source's site has %c = %d, outside 0 to %d",
                   "xyzt"[mu], site[mu], extent - 1);
        point.site[mu] = site[mu];
    }
    lt_submit(call_on(&lt_point_codelet, vector, NULL), &point);
    return lt_finish();
}

lattask_status lattask_axpy(double a, lattask_field *x, lattask_field *y)
{
    if (lt_require_vector(x, "x") && lt_require_vector(y, "y") && lt_require_alike(x, "x", y, "y") &&
        LT_REQUIRE(x->shape.parity == y->shape.parity, "x and y differ in parity") &&
        LT_REQUIRE(isfinite(a), "the coefficient a is %g, not a finite number", a))
        lt_axpy(y, a, NULL, x, y, NULL);
    return lt_finish();
}

lattask_status lattask_norm2(lattask_field *x, lattask_result *result)
{
    if (lt_require_vector(x, "x"))
        lt_norm2(x, LATTASK_BOTH, lt_result_expect(result, x, x->shape.batch, x->shape.batch, NULL));
    return lt_finish();
}
