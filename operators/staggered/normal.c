#include "operators/staggered/normal.h"

#include "operators/algebra.h"
#include "operators/solvers/cg.h"
#include "operators/staggered/links.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>

struct context {
    struct lt_normal_system system;
    struct lt_attempt attempt;
    lattask_field *other_parity[LT_PRECISIONS];
};

static void apply(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot)
{
    const struct context *c = context;
    lattask_field *between = c->other_parity[in->shape.precision];
    const double mass = c->system.mass;
    lt_hop(c->system.links, (struct lt_hopping){.out = between, .scale = 1, .in = in});
    lt_hop(c->system.links,
           (struct lt_hopping){
               .out = out, .scale = -1, .in = between, .a = 4 * mass * mass, .x = in, .dot = dot});
}

static void observe(void *context, const struct lt_member_state *members)
{
    lt_attempt_observe(&((const struct context *)context)->attempt, members);
}

void lt_solve_normal(struct lt_normal_system system, lattask_field *y, lattask_field *source,
                     struct lt_goal *goals)
{
    if (!lt_ok())
        return;
    struct context context = {.system = system};
    const lattask_parity other = LATTASK_BOTH - y->shape.parity;
    context.other_parity[LATTASK_DOUBLE] = lt_field_on(y, LATTASK_DOUBLE, other);
    if (system.precision != LATTASK_DOUBLE)
        context.other_parity[system.precision] = lt_field_on(y, system.precision, other);
    lt_links_in(system.links, system.precision);

    lt_attempt_begin(&context.attempt, system.options, goals, source);
    lt_cg(&(struct lt_operator){apply, observe, &context}, y, source, system.precision,
          context.attempt.members, system.shifts, system.shift_count);
    lt_attempt_end(&context.attempt, y);
    for (int i = 0; i < system.shift_count; i++)
        lt_scale_each(context.attempt.lengths, system.shifts[i].x);
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        lattask_field_free(context.other_parity[precision]);
}

lattask_status lattask_staggered_iterate(lattask_staggered *links, double mass, lattask_field *y,
                                         lattask_field *b, int iterations)
{
    if (!LT_GIVEN(links) || !lt_require_vector(y, "y") || !lt_require_vector(b, "b") ||
        !lt_require_alike(y, "y", b, "b") ||
        !LT_REQUIRE(y->shape.parity == b->shape.parity && y->shape.parity != LATTASK_BOTH,
                    "y and b need one and the same parity") ||
        !LT_REQUIRE(y->lattice == links->lattice, "y and the links are on different lattices") ||
        !LT_REQUIRE(y->shape.precision == LATTASK_DOUBLE && links->precision == LATTASK_DOUBLE,
                    "CG needs its links and vectors in double precision") ||
        !lt_require_range("the mass", mass, 1e-12, 1e6) ||
        !lt_require_range("iterations", iterations, 0, INFINITY))
        return lt_finish();
    struct context context = {.system = {links, .mass = mass}};
    lattask_field *source = lt_field_like(b);
    context.other_parity[LATTASK_DOUBLE] = lt_field_on(y, LATTASK_DOUBLE, LATTASK_BOTH - y->shape.parity);
    lt_copy(source, b);
    lt_cg_blindly(&(struct lt_operator){apply, NULL, &context}, y, source, iterations);
    lattask_field_free(context.other_parity[LATTASK_DOUBLE]);
    lattask_field_free(source);
    return lt_finish();
}
