#include "operators/measure/solutions.h"

#include "operators/fields/assign.h"
#include "runtime/base/error.h"

bool lt_check_solutions(const lattask_propagator *propagator)
{
    if (!LT_GIVEN(propagator) || !lt_require_fermion(propagator->solution, "the solution"))
        return false;
    const lattask_field_info shape = propagator->solution->shape;
    return LT_REQUIRE(shape.precision == LATTASK_DOUBLE && shape.parity == LATTASK_BOTH,
                      "a propagator is in double precision, and on both parities") &&
           lt_require_range("the propagator's first member", propagator->first, 0, shape.batch - 1) &&
           lt_require_range("the propagator's count", propagator->count, 1, shape.batch - propagator->first);
}

bool lt_check_recalled(const lattask_field *solutions, const lattask_field *b)
{
    const lattask_field_info shape = solutions->shape;
    return LT_REQUIRE(solutions->lattice == b->lattice && shape.kind == b->shape.kind &&
                          shape.batch == b->shape.batch && shape.precision == LATTASK_DOUBLE &&
                          shape.parity == LATTASK_BOTH,
                      "the solutions that are recalled are not fields like their source");
}

lattask_solve_report lt_worst_of(const lattask_solve_report *reports, int first, int count)
{
    lattask_solve_report worst = {.converged = true};
    for (int k = first; reports != NULL && k < first + count; k++)
        lattask_solve_report_merge(&worst, &reports[k]);
    return worst;
}

lattask_status lattask_propagator_copy(const lattask_propagator *propagator, lattask_field **solutions)
{
    if (!LT_GIVEN(solutions))
        return lt_finish();
    *solutions = NULL;
    if (!lt_check_solutions(propagator))
        return lt_finish();
    lattask_field *copy =
        lt_field_of(lattask_field_space(propagator->solution), LATTASK_DOUBLE, propagator->count);
    lt_copy_members((struct lt_members){copy, 0},
                    (struct lt_members){propagator->solution, propagator->first}, propagator->count);
    *solutions = lt_field_if_ok(copy);
    return lt_finish();
}
