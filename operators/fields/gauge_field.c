#include "operators/fields/gauge_field.h"

#include "codelets/gauge/project.h"
#include "codelets/gauge/traits.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"
#include "runtime/operations/submit.h"
#include <lattask/site/sizes.h>

lattask_field *lt_gauge_new(lattask_lattice *lattice, lattask_precision precision)
{
    return lt_field_of((lattask_space){lattice, LATTASK_LINKS, LATTASK_BOTH}, precision, LT_DIRECTIONS);
}

lattask_field *lt_matrices_new(const lattask_field *gauge, lattask_parity parity, int count)
{
    if (!lt_ok())
        return NULL;
    return lt_field_of((lattask_space){gauge->lattice, LATTASK_MATRIX, parity}, gauge->shape.precision,
                       count);
}

void lt_note_rebuilt_rows(lattask_field *gauge)
{
    if (lt_ok() && lt_gate(gauge->lattice) == NULL)
        gauge->traits |= LT_THIRD_ROWS_FOLLOW;
}

bool lt_require_gauge(const lattask_field *field, const char *name)
{
    return lt_require_kind(field, name, LATTASK_LINKS);
}

lattask_status lattask_gauge_create(lattask_lattice *lattice, lattask_precision precision,
                                    lattask_field **gauge)
{
    if (!LT_GIVEN(gauge))
        return lt_finish();
    lattask_field *made = lt_gauge_new(lattice, precision);
    lt_submit((struct lt_call){&lt_reunitarize_codelet, .parts = LT_DIRECTIONS},
              &(struct lt_project){.out = lattask_write(made)});
    *gauge = lt_field_if_ok(made);
    return lt_finish();
}
