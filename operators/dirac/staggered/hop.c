#include "operators/dirac/staggered/hop.h"

#include "codelets/staggered/stencil.h"
#include "operators/dirac/staggered/links.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

#include <math.h>

void lt_staggered_hop(lattask_staggered *links, struct lt_hopping hopping)
{
    if (!lt_ok())
        return;
    const lattask_field_info shape = hopping.out->shape;
    const bool in_threes = shape.batch % 3 == 0;
    lattask_field *const *fields = lt_links_in(links, shape.precision);
    lt_submit((struct lt_call){in_threes ? &lt_stencil_x3_codelet : &lt_stencil_x1_codelet,
                               .parts = in_threes ? shape.batch / 3 : shape.batch, .sums = hopping.dot},
              &(struct lt_stencil){
                  .out = lattask_write(hopping.out),
                  .links = {lattask_read(fields[LT_NEAR]), lattask_read(fields[LT_FAR])},
                  .forms = {links->forms[LT_NEAR], links->forms[LT_FAR]},
                  .in = lattask_read_axes(hopping.in, links->forms[links->ranges - 1].length),
                  .x = lattask_read(hopping.x),
                  .scale = hopping.scale,
                  .a = hopping.x != NULL ? hopping.a : 0,
              });
}

static bool check_operand(const lattask_field *field, const char *name, const lattask_field *out,
                          unsigned needed_parities)
{
    return lt_require_kind(field, name, LATTASK_VECTOR) && lt_require_alike(out, "out", field, name) &&
           LT_REQUIRE((field->shape.parity & needed_parities) == needed_parities,
                      "%s lacks a parity that out needs", name);
}

lattask_status lattask_staggered_apply(lattask_staggered *links, lattask_field *out, double scale,
                                       lattask_field *in, double a, lattask_field *x)
{
    if (!LT_GIVEN(links) || !lt_require_kind(out, "out", LATTASK_VECTOR))
        return lt_finish();
    const unsigned own = out->shape.parity, neighbours = lt_other_parity(out->shape.parity);
    if (check_operand(in, "in", out, neighbours) && (x == NULL || check_operand(x, "x", out, own)) &&
        LT_REQUIRE(in != out, "in and out are the same field") &&
        LT_REQUIRE(out->lattice == links->lattice, "out and the links are on different lattices") &&
        LT_REQUIRE(out->shape.precision >= links->precision, "out has a higher precision than the links") &&
        LT_REQUIRE(isfinite(scale) && isfinite(a), "scale is %g and a is %g, but both must be finite", scale,
                   a))
        lt_staggered_hop(links, (struct lt_hopping){.out = out, .in = in, .x = x, .scale = scale, .a = a});
    return lt_finish();
}
