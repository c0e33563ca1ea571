#include "operators/measure/wilson/gaussian.h"

#include "codelets/wilson/laplacian.h"
#include "operators/fields/gauge_field.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

#include <lattask/hadrons.h>

#include <math.h>

bool lt_check_gaussian(const lattask_lattice *lattice, const lattask_field *gauge, double width, int steps)
{
    return lt_require_range("the width", width, 0, 100) &&
           lt_require_range("steps", steps, 0, LATTASK_MAX_GAUSSIAN_STEPS) &&
           LT_REQUIRE(steps == 0 || steps >= 1.5 * width * width,
                      "a width of %g needs %.0f steps at least, or short waves grow", width,
                      ceil(1.5 * width * width)) &&
           (width == 0 || (lt_require_gauge(gauge, "gauge") &&
                           LT_REQUIRE(gauge->lattice == lattice, "the gauge field is on another lattice")));
}

lattask_status lattask_gaussian_smear(lattask_field *field, lattask_field *gauge, double width, int steps)
{
    if (!lt_require_fermion(field, "the field") || !lt_check_gaussian(field->lattice, gauge, width, steps) ||
        width == 0 ||
        !LT_REQUIRE(field->shape.parity == LATTASK_BOTH && field->shape.precision == gauge->shape.precision,
                    "the field needs both parities, and the gauge field's precision"))
        return lt_finish();
    steps = steps > 0 ? steps : (int)ceil(2 * width * width);
    lattask_field *spare = lt_field_like(field);
    for (int step = 0; step < steps && lt_ok(); step++) {
        lt_submit((struct lt_call){&lt_laplacian_codelet, .parts = lt_site_reals(field) / LT_VECTOR_REALS},
                  &(struct lt_laplacian){lattask_write(spare), lattask_read_axes(field, 1),
                                         lattask_read_axes(gauge, 1), width * width / (4 * steps)});
        lt_field_swap(field, spare);
    }
    lattask_field_free(spare);
    return lt_finish();
}
