#include "operators/fields/assign.h"

#include "codelets/algebra/assign.h"
#include "codelets/algebra/narrow.h"
#include "runtime/base/error.h"

#include <lattask/algebra.h>

static const struct lattask_codelet *codelet_for(lattask_kind kind)
{
    switch (kind) {
    case LATTASK_VECTOR:
        return &lt_assign_vector_codelet;
    case LATTASK_SPINOR:
        return &lt_assign_spinor_codelet;
    case LATTASK_MATRIX:
    case LATTASK_LINKS:
        return &lt_assign_matrix_codelet;
    default:
        return &lt_assign_reals_codelet;
    }
}

void lt_copy_members(struct lt_members out, struct lt_members in, int count)
{
    if (!lt_ok())
        return;
    const lattask_field_info shape = out.field->shape;
    lt_submit((struct lt_call){codelet_for(shape.kind), .parts = count},
              &(struct lt_assign){count == shape.batch ? lattask_write(out.field) : lattask_update(out.field),
                                  lattask_read(in.field), shape.member_reals, out.first, in.first});
}

void lt_zero(lattask_field *field)
{
    lt_copy(field, NULL);
}

void lt_copy(lattask_field *out, lattask_field *in)
{
    if (!lt_ok())
        return;
    const bool exact =
        in != NULL && in->shape.precision == out->shape.precision && in->shape.parity == out->shape.parity;
    const unsigned traits = exact && lt_gate(out->lattice) == NULL ? in->traits : 0;
    lt_copy_members((struct lt_members){out, 0}, (struct lt_members){in, 0}, out->shape.batch);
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

lattask_status lattask_field_create(lattask_space space, lattask_precision precision, int batch,
                                    lattask_field **field)
{
    if (!LT_REQUIRE(field != NULL, "the place for the new field is NULL"))
        return lt_finish();
    LT_REQUIRE(space.kind != LATTASK_LINKS || (batch == LT_DIRECTIONS && space.parity == LATTASK_BOTH),
               "a gauge field has 4 members, its directions, and both parities");
    lattask_field *made = lt_field_of(space, precision, batch);
    if (made != NULL) {
        const struct lt_scope outer =
            lt_enter_scope(space.lattice, NULL); /* it may outlast a solver's iteration */
        lt_zero(made);
        lt_leave_scope(space.lattice, outer);
    }
    *field = lt_field_if_ok(made);
    return lt_finish();
}

lattask_status lattask_vector_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **vector)
{
    return lattask_field_create((lattask_space){lattice, LATTASK_VECTOR, parity}, precision, batch, vector);
}

lattask_status lattask_spinor_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **spinor)
{
    return lattask_field_create((lattask_space){lattice, LATTASK_SPINOR, parity}, precision, batch, spinor);
}

lattask_status lattask_field_copy(lattask_field *out, lattask_field *in)
{
    if (LT_GIVEN(out) && LT_GIVEN(in) && lt_require_same_members(out, "out", in, "in") &&
        LT_REQUIRE(out->shape.parity & in->shape.parity, "out and in have no parity in common"))
        lt_copy(out, in);
    return lt_finish();
}

lattask_status lattask_zero(lattask_field *x)
{
    if (lt_require_linear(x, "x"))
        lt_zero(x);
    return lt_finish();
}
