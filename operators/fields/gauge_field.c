#include "operators/fields/gauge_field.h"

#include "codelets/gauge/project.h"
#include "codelets/gauge/traits.h"
#include "runtime/base/error.h"
#include "runtime/lattice/submit.h"
#include <lattask/site/sizes.h>

lattask_field *lt_gauge_new(lattask_lattice *lattice, lattask_precision precision)
{
    return lt_field_new(lattice,
                        (lattask_field_info){precision, LATTASK_BOTH, LT_DIRECTIONS, LT_MATRIX_REALS});
}

lattask_field *lt_matrices_new(const lattask_field *gauge, lattask_parity parity, int count)
{
    if (!lt_ok())
        return NULL;
    return lt_field_new(gauge->lattice,
                        (lattask_field_info){gauge->shape.precision, parity, count, LT_MATRIX_REALS});
}

void lt_note_rebuilt_rows(lattask_field *gauge)
{
    if (lt_ok())
        gauge->traits |= LT_THIRD_ROWS_FOLLOW;
}

bool lt_require_gauge(const lattask_field *field, const char *name)
{
    return LT_REQUIRE(field != NULL, "%s is NULL", name) &&
           LT_REQUIRE(field->shape.member_reals == LT_MATRIX_REALS, "%s is not a gauge field", name);
}

lattask_status lattask_gauge_create(lattask_lattice *lattice, lattask_precision precision,
                                    lattask_field **gauge)
{
    if (!LT_GIVEN(gauge))
        return lt_finish();
    LT_REQUIRE(precision != LATTASK_HALF, "a gauge field is in double or single precision");
    lattask_field *made = lt_gauge_new(lattice, precision);
    lt_submit((struct lt_call){&lt_reunitarize_codelet, .parts = LT_DIRECTIONS},
              &(struct lt_project){.out = lattask_write(made)});
    *gauge = lt_field_if_ok(made);
    return lt_finish();
}
