#include "operators/dirac/staggered/normal.h"

#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/solve.h"
#include "operators/fields/assign.h"
#include "operators/solvers/cg.h"
#include "runtime/base/error.h"

#include <math.h>

struct normal {
    lattask_staggered *links;
    double mass;
    lattask_field *other_parity[LT_PRECISIONS];
};

static void apply(const void *context, lattask_field *out, lattask_field *in, lattask_result *dot)
{
    const struct normal *normal = context;
    lattask_field *between = normal->other_parity[in->shape.precision];
    const double mass = normal->mass;
    lt_staggered_hop(normal->links, (struct lt_hopping){.out = between, .scale = 1, .in = in});
    lt_staggered_hop(normal->links,
                     (struct lt_hopping){
                         .out = out, .scale = -1, .in = between, .a = 4 * mass * mass, .x = in, .dot = dot});
}

void lt_solve_normal(struct lt_normal_system system, lattask_field *y, lattask_field *source,
                     struct lt_goal *goals)
{
    if (!lt_ok())
        return;
    struct normal normal = {.links = system.links, .mass = system.mass};
    const lattask_parity other = LATTASK_BOTH - y->shape.parity;
    normal.other_parity[LATTASK_DOUBLE] = lt_field_on(y, LATTASK_DOUBLE, other);
    if (system.precision != LATTASK_DOUBLE)
        normal.other_parity[system.precision] = lt_field_on(y, system.precision, other);
    lt_links_in(system.links, system.precision);

    struct lt_attempt attempt;
    lt_attempt_begin(&attempt, system.options, goals, source);
    lt_cg((struct lt_cg_system){.a = {apply, &normal},
                                .x = y,
                                .b = source,
                                .precision = system.precision,
                                .shifts = system.shifts,
                                .shift_count = system.shift_count},
          &attempt);
    lt_attempt_end(&attempt, y);
    for (int i = 0; i < system.shift_count; i++)
        lt_scale_each(attempt.lengths, system.shifts[i].x);
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        lattask_field_free(normal.other_parity[precision]);
}

lattask_status lattask_staggered_iterate(lattask_staggered *links, double mass, lattask_field *y,
                                         lattask_field *b, int iterations)
{
    if (!LT_GIVEN(links) || !lt_require_kind(y, "y", LATTASK_VECTOR) ||
        !lt_require_kind(b, "b", LATTASK_VECTOR) || !lt_require_alike(y, "y", b, "b") ||
        !LT_REQUIRE(y->shape.parity == b->shape.parity && y->shape.parity != LATTASK_BOTH,
                    "y and b need one and the same parity") ||
        !LT_REQUIRE(y->lattice == links->lattice, "y and the links are on different lattices") ||
        !LT_REQUIRE(y->shape.precision == LATTASK_DOUBLE && links->precision == LATTASK_DOUBLE,
                    "CG needs its links and vectors in double precision") ||
        !lt_check_masses(1, &mass) || !lt_require_range("iterations", iterations, 0, INFINITY))
        return lt_finish();
    struct normal normal = {.links = links, .mass = mass};
    lattask_field *source = lt_field_like(b);
    normal.other_parity[LATTASK_DOUBLE] = lt_field_on(y, LATTASK_DOUBLE, LATTASK_BOTH - y->shape.parity);
    lt_copy(source, b);
    lt_cg_iterate((struct lt_hermitian_operator){apply, &normal}, y, source, iterations);
    lattask_field_free(normal.other_parity[LATTASK_DOUBLE]);
    lattask_field_free(source);
    return lt_finish();
}
