#include "operators/fields/vector.h"

#include "codelets/algebra/assign.h"
#include "codelets/algebra/narrow.h"
#include "runtime/base/error.h"

enum lt_member_kind lt_member_kind(const lattask_field *field)
{
    if (field->shape.member_reals == LT_VECTOR_REALS)
        return LT_VECTOR;
    return field->shape.member_reals == LT_SPINOR_REALS ? LT_SPINOR : LT_MATRIX;
}

lattask_field *lt_vector_new(lattask_lattice *lattice, lattask_precision precision, lattask_parity parity,
                             int batch)
{
    return lt_field_new(lattice, (lattask_field_info){precision, parity, batch, LT_VECTOR_REALS});
}

lattask_field *lt_field_like(const lattask_field *model)
{
    return lt_ok() ? lt_field_new(model->lattice, model->shape) : NULL;
}

lattask_field *lt_field_in(const lattask_field *model, lattask_precision precision)
{
    return lt_ok() ? lt_field_on(model, precision, model->shape.parity) : NULL;
}

lattask_field *lt_field_on(const lattask_field *model, lattask_precision precision, lattask_parity parity)
{
    return lt_ok() ? lt_field_new(model->lattice, (lattask_field_info){precision, parity, model->shape.batch,
                                                                       model->shape.member_reals})
                   : NULL;
}

bool lt_require_spinor(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.member_reals == LT_SPINOR_REALS, "%s is not a spinor", name);
}

bool lt_require_fermion(const lattask_field *field, const char *name)
{
    return (field != NULL && field->shape.member_reals == LT_SPINOR_REALS) || lt_require_vector(field, name);
}

bool lt_require_vector(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.member_reals == LT_VECTOR_REALS, "%s is not a vector", name);
}

static bool require_same_sites(const lattask_field *a, const char *a_name, const lattask_field *b,
                               const char *b_name)
{
    return LT_REQUIRE(a->lattice == b->lattice, "%s and %s are on different lattices", a_name, b_name) &&
           LT_REQUIRE(a->shape.member_reals == b->shape.member_reals,
                      "%s and %s are different kinds of field: %d and %d reals per member", a_name, b_name,
                      a->shape.member_reals, b->shape.member_reals) &&
           LT_REQUIRE(a->shape.batch == b->shape.batch, "%s and %s differ in batch size: %d and %d", a_name,
                      b_name, a->shape.batch, b->shape.batch);
}

bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name)
{
    return require_same_sites(a, a_name, b, b_name) &&
           LT_REQUIRE(a->shape.precision == b->shape.precision, "%s and %s differ in precision", a_name,
                      b_name);
}

void lt_zero(lattask_field *field)
{
    lt_copy(field, NULL);
}

void lt_copy(lattask_field *out, lattask_field *in)
{
    static const struct lattask_codelet *const codelets[LT_MEMBER_KINDS] = {
        &lt_assign_vector_codelet, &lt_assign_matrix_codelet, &lt_assign_spinor_codelet};
    if (!lt_ok())
        return;
    const bool exact =
        in != NULL && in->shape.precision == out->shape.precision && in->shape.parity == out->shape.parity;
    const unsigned traits = exact ? in->traits : 0;
    lt_submit((struct lt_call){codelets[lt_member_kind(out)], .parts = out->shape.batch},
              &(struct lt_assign){lattask_write(out), lattask_read(in)});
    out->traits = lt_ok() ? traits : 0;
}

lattask_result *lt_scale_for(lattask_field *segments, lattask_precision precision)
{
    lattask_result *largest = precision == LATTASK_HALF ? lt_result_new(segments->lattice, 1) : NULL;
    if (largest != NULL)
        lt_submit((struct lt_call){&lt_largest_in_segments_codelet, .sums = largest},
                  &(struct lt_largest_in_segments){lattask_read(segments)});
    return largest;
}

static lattask_status create_zero(lattask_lattice *lattice, lattask_field_info shape, lattask_field **field)
{
    if (!LT_REQUIRE(field != NULL, "the place for the new field is NULL"))
        return lt_finish();
    lattask_field *made = lt_field_new(lattice, shape);
    lt_zero(made);
    *field = lt_field_if_ok(made);
    return lt_finish();
}

lattask_status lattask_vector_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **vector)
{
    return create_zero(lattice, (lattask_field_info){precision, parity, batch, LT_VECTOR_REALS}, vector);
}

lattask_status lattask_spinor_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **spinor)
{
    return create_zero(lattice, (lattask_field_info){precision, parity, batch, LT_SPINOR_REALS}, spinor);
}

lattask_status lattask_field_copy(lattask_field *out, lattask_field *in)
{
    if (LT_GIVEN(out) && LT_GIVEN(in) && require_same_sites(out, "out", in, "in") &&
        LT_REQUIRE(out->shape.parity & in->shape.parity, "out and in have no parity in common"))
        lt_copy(out, in);
    return lt_finish();
}
