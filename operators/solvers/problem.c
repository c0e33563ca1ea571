#include "operators/solvers/problem.h"

#include "operators/algebra/combine.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <math.h>

bool lt_check_solve_options(const lattask_solve_options *options)
{
    return LT_REQUIRE(options->solver <= LATTASK_CG, "unknown solver %u", options->solver) &&
           LT_REQUIRE(options->tolerance > 0 && options->tolerance < 1,
                      "the tolerance is %g, but must lie between 0 and 1", options->tolerance) &&
           LT_REQUIRE(options->relative_tolerance >= 0 && options->relative_tolerance < 1,
                      "the relative tolerance is %g, but must be from 0 to below 1",
                      options->relative_tolerance) &&
           LT_REQUIRE(options->max_iterations > 0, "max_iterations is %d, but must be positive",
                      options->max_iterations) &&
           LT_REQUIRE(options->precision <= LATTASK_HALF, "unknown precision %u", options->precision);
}

bool lt_check_solve_fields(const lattask_lattice *lattice, const lattask_field *x, const lattask_field *b)
{
    return lt_require_alike(x, "x", b, "b") && LT_REQUIRE(x != b, "x and b are the same field") &&
           LT_REQUIRE(x->lattice == lattice, "x and the links are on different lattices") &&
           LT_REQUIRE(x->shape.parity == LATTASK_BOTH && b->shape.parity == LATTASK_BOTH,
                      "x or b lacks a parity; a solve needs both") &&
           LT_REQUIRE(x->shape.precision == LATTASK_DOUBLE, "a solve needs its vectors in double precision");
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
        if (!isfinite(problem->source2[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source is not finite", k);
        any_small = any_small || problem->source2[k] < least_norm2;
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
    if (problem->options->use_guess)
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
