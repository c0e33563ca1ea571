#include "operators/dirac/wilson/hop.h"

#include "codelets/wilson/hop.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

#include <math.h>
#include <string.h>

static const struct lt_halving projections[2] = {{&lt_project_spins_codelet, false},
                                                 {&lt_project_spins_codelet, true}};

/* In half precision a projected spinor would have to be rounded again, or be no smaller. */
void lt_wilson_hop(lattask_wilson *wilson, lattask_product product, double scale, lattask_field *x,
                   enum lt_clover_use use)
{
    if (!lt_ok())
        return;
    const lattask_field_info shape = product.out->shape;
    const struct lt_wilson_fields *fields = lt_wilson_in(wilson, shape.precision);
    lattask_field *const clovers[] = {[LT_TERM_ON_X] = fields->term, [LT_INVERSE_ON_ALL] = fields->inverse};
    const bool hops = product.in != NULL;
    struct lt_wilson_hop op = {
        .out = lattask_write(product.out),
        .links = lattask_read(hops ? fields->links : NULL),
        .third_rows = lattask_read(hops ? fields->third_rows : NULL),
        .in = lattask_read_axes(product.in, 1),
        .x = lattask_read(x),
        .clover = lattask_read(clovers[use]),
        .with = lattask_read(product.with),
        .scale = scale,
        .dagger = product.dagger,
        .antiperiodic = wilson->options.time_boundary == LATTASK_ANTIPERIODIC,
        .clover_on_x = use == LT_TERM_ON_X,
    };
    memcpy(op.twist, wilson->twist_phases, sizeof op.twist);
    lt_submit(
        (struct lt_call){hops && lt_is_twisted(wilson->options.twist) ? &lt_twisted_hop_codelet
                                                                      : &lt_wilson_hop_codelet,
                         .parts = shape.batch,
                         .halving = shape.precision != LATTASK_HALF ? &projections[product.dagger] : NULL,
                         .sums = product.overlap},
        &op);
}

static bool check_fields(const lattask_wilson *wilson, const lattask_field *out, const lattask_field *in,
                         bool hops)
{
    return LT_REQUIRE(wilson != NULL, "the operator is NULL") &&
           lt_require_kind(out, "out", LATTASK_SPINOR) && lt_require_kind(in, "in", LATTASK_SPINOR) &&
           lt_require_alike(out, "out", in, "in") &&
           LT_REQUIRE(in != out || !hops, "in and out are the same field") &&
           LT_REQUIRE(out->lattice == wilson->lattice, "out and the operator are on different lattices");
}

static bool require_parities(const lattask_field *in, unsigned needed)
{
    return LT_REQUIRE((in->shape.parity & needed) == needed, "in lacks a parity that out needs");
}

lattask_status lattask_wilson_hop(lattask_wilson *wilson, lattask_field *out, double scale, lattask_field *in,
                                  bool dagger)
{
    if (check_fields(wilson, out, in, true) &&
        LT_REQUIRE(isfinite(scale), "scale is %g, but must be finite", scale) &&
        require_parities(in, lt_other_parity(out->shape.parity)))
        lt_wilson_hop(wilson, (lattask_product){.out = out, .in = in, .dagger = dagger}, scale, NULL,
                      LT_NO_CLOVER);
    return lt_finish();
}

lattask_status lattask_wilson_clover(lattask_wilson *wilson, lattask_field *out, lattask_field *in,
                                     bool inverse)
{
    if (check_fields(wilson, out, in, false) && require_parities(in, out->shape.parity))
        lt_wilson_hop(wilson, (lattask_product){.out = out}, 0, in,
                      inverse ? LT_INVERSE_ON_ALL : LT_TERM_ON_X);
    return lt_finish();
}
