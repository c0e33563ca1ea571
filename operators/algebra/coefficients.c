/* Results that hold a coefficient for each member of a batch. */
#include "codelets/algebra/calculate.h"
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"
#include "runtime/operations/submit.h"

#include <math.h>

/* The numbers that a member has, or 0 on an error. */
static int numbers_each(const lattask_result *operand, const lattask_result *out)
{
    return LT_REQUIRE(operand != NULL && operand->members > 0, "an operand holds no norm or dot product") &&
                   LT_REQUIRE(operand != out, "a calculation cannot write a result that it reads") &&
                   LT_REQUIRE(operand->lattice == out->lattice, "the results are on different lattices")
               ? operand->count / operand->members
               : 0;
}

lattask_status lattask_calculate(lattask_result *out, lattask_calculation operation, lattask_result *a,
                                 lattask_result *b)
{
    if (!LT_GIVEN(out) || !LT_REQUIRE(operation <= LATTASK_REAL_PART, "unknown operation %u", operation))
        return lt_finish();
    lattask_result *second = operation <= LATTASK_QUOTIENT ? b : a;
    const int a_each = numbers_each(a, out), b_each = numbers_each(second, out);
    if (a_each == 0 || b_each == 0 ||
        !LT_REQUIRE(a->members == second->members, "the results differ in batch size: %d and %d", a->members,
                    second->members))
        return lt_finish();
    const int out_each = operation != LATTASK_REAL_PART && (a_each > 1 || b_each > 1) ? 2 : 1;
    const struct lt_calculate op = {
        .out = lattask_scalars(lt_result_expect_members(out, a->members, out_each), LATTASK_WRITE),
        .a = lattask_scalars(a, LATTASK_READ),
        .b = lattask_scalars(second, LATTASK_READ),
        .out_each = out_each,
        .a_each = a_each,
        .b_each = b_each,
        .members = a->members,
        .operation = operation,
    };
    lt_submit((struct lt_call){.codelet = &lt_calculate_codelet}, &op);
    return lt_finish();
}

lattask_status lattask_coefficients(lattask_result *result, int members, const double *values)
{
    if (!LT_GIVEN(result) || !LT_GIVEN(values) ||
        !lt_require_range("the number of members", members, 1, LATTASK_MAX_BATCH))
        return lt_finish();
    for (int k = 0; k < 2 * members; k++)
        LT_REQUIRE(isfinite(values[k]), "a coefficient holds %g, not a finite number", values[k]);
    lt_result_set(lt_result_expect_members(result, members, 2), values);
    return lt_finish();
}
