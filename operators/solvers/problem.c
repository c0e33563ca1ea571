#include "operators/solvers/problem.h"

#include "operators/algebra/combine.h"
#include "operators/solvers/workspace.h"
#include "runtime/base/error.h"

#include <math.h>

bool lt_check_solve_options(const lattask_solve_options *options)
{
    return LT_REQUIRE(options->solver <= LATTASK_MULTIGRID, "unknown solver %u", options->solver) &&
           LT_REQUIRE(options->tolerance > 0 && options->tolerance < 1,
                      "the tolerance is %g, but must lie between 0 and 1", options->tolerance) &&
           LT_REQUIRE(options->relative_tolerance >= 0 && options->relative_tolerance < 1,
                      "the relative tolerance is %g, but must be from 0 to below 1",
                      options->relative_tolerance) &&
           LT_REQUIRE(options->max_iterations > 0, "max_iterations is %d, but must be positive",
                      options->max_iterations) &&
           LT_REQUIRE(options->precision <= LATTASK_HALF, "unknown precision %u", options->precision) &&
           lt_require_range("the number of directions", options->directions, 0, LT_MOST_DIRECTIONS) &&
           LT_REQUIRE(options->steps == 0, "steps is %d, but must be 0 for a solve to a tolerance",
                      options->steps);
}

bool lt_check_solve_fields(lattask_space space, int count, lattask_field *const *x, const lattask_field *b)
{
    for (int i = 0; i < count; i++) {
        if (!lt_require_in_space(x[i], "x", space) || !lt_require_in_space(b, "b", space) ||
            !lt_require_alike(x[i], "x", b, "b") || !LT_REQUIRE(x[i] != b, "x and b are the same field"))
            return false;
        for (int earlier = 0; earlier < i; earlier++)
            LT_REQUIRE(x[earlier] != x[i], "x[%d] and x[%d] are the same field", earlier, i);
    }
    return lt_ok() &&
           LT_REQUIRE(b->shape.precision == LATTASK_DOUBLE, "a solve needs its vectors in double precision");
}

/* A source so small that its residual's square would underflow cannot be told from zero by its norm, so it
 * is measured magnified too. */
void lt_measure_source(struct lt_problem *problem)
{
    const double least_norm2 = 1e-240, magnification = 1e200;
    const int batch = problem->b->shape.batch;
    lt_wait_for_norms(1, problem->b, problem->source2);
    bool any_small = false;
    for (int k = 0; k < batch; k++) {
        const bool is_finite = isfinite(problem->source2[k]), is_small = problem->source2[k] < least_norm2;
        if (problem->is_lenient && (!is_finite || is_small))
            problem->source2[k] = is_finite ? 0 : (double)NAN;
        else if (!is_finite)
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source is not finite", k);
        else
            any_small = any_small || is_small;
    }
    double magnified[LATTASK_MAX_BATCH] = {0};
    if (any_small)
        lt_wait_for_norms(magnification, problem->b, magnified);
    for (int k = 0; k < batch; k++)
        if (problem->source2[k] < least_norm2 && magnified[k] > 0)
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source has a norm below 1e-120: scale it up", k);
}

/* A zero source has the solution zero, whatever the guess. */
static void take_guess(const struct lt_problem *problem, lattask_field *x)
{
    double norms[LATTASK_MAX_BATCH], is_zero[LATTASK_MAX_BATCH];
    lt_wait_for_norms(1, x, norms);
    for (int k = 0; k < x->shape.batch; k++) {
        is_zero[k] = problem->source2[k] == 0;
        if (problem->source2[k] > 0 && !isfinite(norms[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the guess is not finite", k);
    }
    lattask_result *mask = lt_result_new(x->lattice, x->shape.batch);
    lt_result_set(mask, is_zero);
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(problem->b)}, .running = mask});
    lattask_result_free(mask);
}

void lt_start_solution(const struct lt_problem *problem, lattask_field *x, lattask_solve_report *reports)
{
    for (int k = 0; k < x->shape.batch; k++)
        reports[k] = (lattask_solve_report){.true_residual = INFINITY};
    if (problem->use_guess)
        take_guess(problem, x);
    else
        lt_zero(x);
}

void lattask_solve_report_merge(lattask_solve_report *worst, const lattask_solve_report *report)
{
    worst->converged = worst->converged && report->converged;
    worst->fell_back = worst->fell_back || report->fell_back;
    if (report->iterations > worst->iterations)
        worst->iterations = report->iterations;
    if (isnan(report->true_residual) || report->true_residual > worst->true_residual)
        worst->true_residual = report->true_residual;
    if (isnan(report->relative_residual) || report->relative_residual > worst->relative_residual)
        worst->relative_residual = report->relative_residual;
}
