/* Each round takes the true residual r = b - M x, in double precision, and adds to x the solution of M d = r.
 * A member whose round does not halve its residual, or gets stuck, goes on by the next method: with a
 * stronger preconditioner, in a higher precision, and in the end by CG.
 *
 * A heavy quark's far sites lie below the rounding error of the near ones, which the norm of r cannot see.
 * A solver's recursion stays accurate site by site, though, long after that norm has stopped falling. So the
 * relative tolerance is met by rounds in double precision that iterate ever further past it. */
#include "operators/solvers/rounds.h"

#include "codelets/algebra/relative_residual.h"
#include "operators/solvers/deflation.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>

/* The most by which a round can reduce the residual while its square stays clear of underflow. */
static const double deepest_reduction = 1e-121;

struct member {
    double depth; /* the reduction for its next round, once only the relative tolerance is unmet */
    bool stalled; /* by the current method */
};

struct solve {
    struct lt_solver *solver;
    const struct lt_even_odd *even_odd; /* NULL where the methods see M itself */
    const lattask_solve_options *options;
    const double *source2;
    int batch;
    lattask_field *x, *b, *r;
    lattask_result *norms, *ratios, *running;
    struct member members[LATTASK_MAX_BATCH];
    lattask_solve_report *reports;
};

static bool meets_norm(const struct solve *solve, int k)
{
    return solve->reports[k].true_residual <= solve->options->tolerance;
}

static void find_residual(struct solve *solve, bool x_is_zero)
{
    lattask_field *r = solve->r, *x = solve->x;
    if (!x_is_zero)
        lt_apply(solve->solver->a, (lattask_product){.out = r, .in = x});
    lt_combine((struct lt_pass){
        .out = r, .terms = {lt_just(solve->b), lt_times(-1, x_is_zero ? NULL : r)}, .sums = solve->norms});
    lt_submit((struct lt_call){&lt_relative_residual_codelet, .parts = solve->batch, .sums = solve->ratios},
              &(struct lt_relative_residual){lattask_read(r), lattask_read(x), x->shape.member_reals});

    const double *norms = lt_result_wait(solve->norms), *ratios = lt_result_wait(solve->ratios);
    const double sites = (double)lattask_lattice_volume(x->lattice) * lt_parity_count(x->shape.parity) / 2,
                 relative = solve->options->relative_tolerance;
    for (int k = 0; k < solve->batch && norms != NULL && ratios != NULL; k++) {
        struct member *member = &solve->members[k];
        lattask_solve_report *report = &solve->reports[k];
        const double residual = solve->source2[k] > 0 ? sqrt(norms[k] / solve->source2[k]) : 0;
        member->stalled = member->stalled || !(residual < report->true_residual / 2);
        report->true_residual = residual;
        report->relative_residual = solve->source2[k] > 0 ? sqrt(ratios[k] / sites) : 0;
        report->converged = meets_norm(solve, k) && (relative == 0 || report->relative_residual <= relative);
    }
}

/* The factor by which the member's next round is to reduce its residual; 1 where it takes no part. The aim is
 * a little below the tolerance, so that rounding seldom forces another round. */
static double next_reduction(const struct solve *solve, int k, lattask_precision precision)
{
    const struct member *member = &solve->members[k];
    const lattask_solve_report *report = &solve->reports[k];
    if (report->converged || report->iterations >= solve->options->max_iterations ||
        !isfinite(report->true_residual))
        return 1;
    if (meets_norm(solve, k))
        return precision == LATTASK_DOUBLE && member->depth > deepest_reduction ? member->depth : 1;
    return member->stalled ? 1 : fmin(0.25, 0.9 * solve->options->tolerance / report->true_residual);
}

static bool any_needs_round(const struct solve *solve, lattask_precision precision)
{
    for (int k = 0; k < solve->batch; k++)
        if (next_reduction(solve, k, precision) < 1)
            return lt_ok();
    return false;
}

/* What the solver is to do for a member whose source in its system has this length. */
static struct lt_goal plan(struct solve *solve, int k, lattask_precision precision, double length)
{
    const lattask_solve_report *report = &solve->reports[k];
    struct lt_goal goal = {.reduction = 1,
                           .length = length,
                           .iterations = report->iterations,
                           .is_for_far_sites = meets_norm(solve, k)};
    const double reduction = next_reduction(solve, k, precision);
    if (reduction < 1 && meets_norm(solve, k))
        solve->members[k].depth *= solve->members[k].depth;
    if (reduction < 1 && length > 0 && isfinite(length)) {
        const double factor = solve->even_odd != NULL ? solve->even_odd->residual_factor : 1;
        goal.as_reported = length / (factor * sqrt(solve->source2[k]));
        goal.reduction = meets_norm(solve, k)
                             ? reduction
                             : lt_useful_reduction(reduction * report->true_residual / goal.as_reported);
    }
    return goal;
}

/* Solves for the correction d, and marks the members that are to get it. */
static void attempt(struct solve *solve, struct lt_method method, lattask_field *d, lattask_field *source)
{
    const struct lt_solver *solver = solve->solver;
    const struct lt_method first = lt_first_method(solver);
    const bool is_fallback = method.solver != first.solver ||
                             (method.preconditioner == NULL) != (first.preconditioner == NULL) ||
                             method.deflated != first.deflated;
    double running[LATTASK_MAX_BATCH], norms[LATTASK_MAX_BATCH];
    struct lt_goal goals[LATTASK_MAX_BATCH];
    lt_wait_for_norms(1, source, norms);
    for (int k = 0; k < solve->batch; k++) {
        running[k] = next_reduction(solve, k, method.precision) < 1;
        solve->reports[k].fell_back |= running[k] != 0 && is_fallback && !meets_norm(solve, k);
        goals[k] = plan(solve, k, method.precision, sqrt(norms[k]));
    }
    (method.deflated ? lt_deflated_attempt : lt_attempt)(
        solve->solver, (struct lt_attempt){method, .y = d, .source = source, .goals = goals});
    for (int k = 0; k < solve->batch; k++) {
        solve->reports[k].iterations = goals[k].iterations;
        solve->members[k].stalled |= goals[k].got_nowhere;
        running[k] = goals[k].is_void ? 0 : running[k];
    }
    lt_result_set(solve->running, running);
}

static void correct(const struct solve *solve, lattask_field *d)
{
    lt_combine((struct lt_pass){
        .out = solve->x, .terms = {lt_just(solve->x), lt_just(d)}, .running = solve->running});
    lattask_field_free(d);
}

static void run_round(struct solve *solve, struct lt_method method)
{
    lattask_field *r = solve->r;
    if (solve->even_odd == NULL) {
        lattask_field *d = lt_field_like(r);
        attempt(solve, method, d, r);
        correct(solve, d);
        return;
    }
    const void *context = solve->solver->a->definition.context;
    lattask_field *source = lt_field_on(r, LATTASK_DOUBLE, LATTASK_EVEN);
    solve->even_odd->reduce(context, source, r);
    lattask_field *even = lt_field_like(source);
    attempt(solve, method, even, source);
    lattask_field_free(source);
    lattask_field *odd = lt_field_on(r, LATTASK_DOUBLE, LATTASK_ODD);
    solve->even_odd->complete(context, odd, even, r);
    correct(solve, even);
    correct(solve, odd);
}

/* False after the last. Where a method has failed in single precision, double precision seldom helps it. */
static bool next_method(struct lt_method *method, const struct lt_solver *solver)
{
    const bool has_cg = solver->normal != NULL || lt_is(solver->system, LATTASK_POSITIVE);
    if (method->preconditioner != NULL && method->preconditioner->advice.stronger != NULL)
        method->preconditioner = method->preconditioner->advice.stronger;
    else if (method->precision != LATTASK_HALF && has_cg &&
             (method->solver != LATTASK_CG || method->preconditioner != NULL))
        *method = (struct lt_method){LATTASK_CG, method->precision, .deflated = method->deflated};
    else if (method->precision != LATTASK_HALF && method->deflated)
        method->deflated = false;
    else if (method->precision != LATTASK_DOUBLE)
        method->precision--;
    else
        return false;
    return true;
}

void lt_solve_in_rounds(struct lt_solver *solver, const struct lt_problem *problem, lattask_field *x,
                        bool x_is_zero, lattask_solve_report *reports)
{
    if (!lt_ok())
        return;
    const int batch = x->shape.batch;
    struct solve solve = {
        .solver = solver,
        .even_odd = solver->system != solver->a ? &solver->a->even_odd : NULL,
        .options = &solver->options,
        .source2 = problem->source2,
        .batch = batch,
        .x = x,
        .b = problem->b,
        .r = lt_field_like(x),
        .norms = lt_result_new(x->lattice, batch),
        .ratios = lt_result_new(x->lattice, batch),
        .running = lt_result_new(x->lattice, batch),
        .reports = reports,
    };
    for (int k = 0; k < batch; k++)
        solve.members[k].depth = LT_VISIBLE_REDUCTION;
    find_residual(&solve, x_is_zero);
    struct lt_method method = lt_first_method(solver);
    do {
        for (int k = 0; k < batch; k++)
            solve.members[k].stalled = false;
        while (any_needs_round(&solve, method.precision)) {
            run_round(&solve, method);
            find_residual(&solve, false);
        }
    } while (!lt_is_dry(x->lattice) && next_method(&method, solver));
    lattask_field_free(solve.r);
    lattask_result_free(solve.norms);
    lattask_result_free(solve.ratios);
    lattask_result_free(solve.running);
}

/* The rounds have left those members out. */
static void pass_on_nans(const struct lt_problem *problem, lattask_field *x)
{
    double factors[LATTASK_MAX_BATCH];
    bool any = false;
    for (int k = 0; k < x->shape.batch; k++) {
        factors[k] = isnan(problem->source2[k]) ? (double)NAN : 1;
        any = any || isnan(factors[k]);
    }
    if (any)
        lt_scale_each(factors, x, NULL);
}

void lt_solve(struct lt_solver *solver, struct lt_problem problem, lattask_field *x,
              lattask_solve_report *reports)
{
    if (!lt_ok())
        return;
    lt_measure_source(&problem);
    lt_start_solution(&problem, x, reports);
    lt_solve_in_rounds(solver, &problem, x, !problem.use_guess, reports);
    pass_on_nans(&problem, x);
}
