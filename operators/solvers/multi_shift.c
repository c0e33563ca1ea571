#include "operators/solvers/multi_shift.h"

#include "operators/algebra/derived.h"
#include "operators/eigen/pairs.h"
#include "runtime/base/error.h"

#include <stdlib.h>

static int by_parameter(const void *left, const void *right)
{
    const struct lt_solution *a = left, *b = right;
    if (a->parameter != b->parameter)
        return a->parameter > b->parameter ? 1 : -1;
    return (a->reports > b->reports) - (a->reports < b->reports);
}

void lt_sort_solutions(struct lt_solution *solutions, int count)
{
    qsort(solutions, (size_t)count, sizeof *solutions, by_parameter);
}

void lt_multi_shift_cg(lattask_operator *a, const lattask_solve_options *options, struct lt_shift *shifts,
                       int count, lattask_field *source, const double *norms)
{
    if (!lt_ok())
        return;
    const int batch = source->shape.batch;
    const double aim = shifts->aim > 0 ? shifts->aim : 0.9;
    struct lt_goal goals[LATTASK_MAX_BATCH];
    for (int k = 0; k < batch; k++)
        goals[k] = (struct lt_goal){
            .reduction = norms[k] > 0 ? lt_useful_reduction(aim * options->tolerance) : 1,
            .length = sqrt(norms[k]),
            .as_reported = norms[k] > 0,
        };
    struct lt_solver solver;
    lattask_solve_options plain = *options;
    plain.solver = LATTASK_CG;
    plain.deflation = NULL;
    lt_solver_begin(&solver, a, NULL, &plain);
    lt_attempt(&solver, (struct lt_attempt){lt_first_method(&solver), shifts->x, source, goals, shifts + 1,
                                            count - 1});
    lt_solver_end(&solver);
    double is_void[LATTASK_MAX_BATCH];
    bool any_void = false;
    for (int k = 0; k < batch; k++) {
        shifts->iterations[k] = goals[k].iterations;
        is_void[k] = goals[k].is_void;
        any_void = any_void || goals[k].is_void;
    }
    for (int i = 0; any_void && i < count; i++)
        lt_zero_members(is_void, shifts[i].x);
}

static lattask_solve_options options_for(const struct lt_solver *solver, const struct lt_solution *solution)
{
    lattask_solve_options options = solver->options;
    options.tolerance = solution->tolerance;
    return options;
}

static void approximate_together(const struct lt_solver *solver, const struct lt_problem *problem,
                                 struct lt_solution *solutions, int count)
{
    const lattask_solve_options options = options_for(solver, solutions);
    struct lt_shift *shifts = lt_allocate((size_t)count, sizeof *shifts, "the shifts");
    if (shifts == NULL)
        return;
    for (int i = 0; i < count; i++)
        shifts[i] = (struct lt_shift){.sigma = solutions[i].parameter - solutions->parameter,
                                      .x = solutions[i].x,
                                      .aim = solutions[i].aim / options.tolerance};
    /* In double precision the lowest shift needs no margin, and stops where the textbook's CG does. */
    shifts->aim = solutions->aim > 0 && options.precision == LATTASK_DOUBLE ? 1 : 0;
    lattask_operator *least = lt_shifted(solver->a, 1, solutions->parameter);
    lattask_field *source = lt_field_like(problem->b);
    lt_copy(source, problem->b);
    lt_multi_shift_cg(least, &options, shifts, count, source, problem->source2);
    for (int i = 0; i < count; i++) {
        solutions[i].x_is_zero = false;
        for (int k = 0; k < problem->b->shape.batch; k++)
            solutions[i].reports[k].iterations = shifts[i].iterations[k];
    }
    lattask_field_free(source);
    lattask_operator_free(least);
    free(shifts);
}

/* Takes the shifted operator, whose solver borrows the workspace. */
static void refine(struct lt_solver *solver, lattask_operator *shifted, lattask_solve_options options,
                   const struct lt_problem *problem, const struct lt_solution *solution)
{
    struct lt_solver own;
    lt_solver_begin(&own, shifted, solver->preconditioner, &options);
    own.workspace = solver->workspace;
    lt_solve_in_rounds(&own, problem, solution->x, solution->x_is_zero, solution->reports);
    solver->workspace = own.workspace;
    own.workspace = (struct lt_workspace){0};
    lt_solver_end(&own);
    lattask_operator_free(shifted);
}

/* A shift costs an operator its even sites' system, and a negative one its positivity. */
static bool check_shifts(const struct lt_solver *solver, int count, const double *shifts)
{
    for (int i = 0; i < count && solver->options.deflation != NULL; i++)
        if (!LT_REQUIRE(shifts[i] >= 0 && solver->system == solver->a,
                        "deflation takes shifts only of a positive operator, and none that is negative"))
            return false;
    if (solver->preconditioner == NULL)
        return true;
    LT_REQUIRE(solver->system == solver->a,
               "with shifts, the preconditioner must act on all the operator's sites");
    for (int i = 0; i < count; i++)
        LT_REQUIRE(shifts[i] >= 0 || solver->options.solver != LATTASK_CG,
                   "shift %d is %g, but CG takes a preconditioner only where none is negative", i, shifts[i]);
    return lt_ok();
}

/* A solver has one tolerance, so a member that needs a finer one is measured against a shorter source. */
static void refine_as_batch(struct lt_solver *solver, const struct lt_problem *problem,
                            const struct lt_solution *solutions, int count)
{
    const int each = problem->b->shape.batch, batch = count * each;
    struct lt_problem all = {.b = lt_field_of(lattask_field_space(problem->b), LATTASK_DOUBLE, batch)};
    lattask_field *x = lt_field_like(all.b);
    lattask_solve_report reports[LATTASK_MAX_BATCH];
    double shifts[LATTASK_MAX_BATCH], shares[LATTASK_MAX_BATCH];
    for (int k = 0; k < batch; k++) {
        shifts[k] = solutions[k / each].parameter;
        shares[k] = solutions[k / each].tolerance / solver->options.tolerance;
        reports[k] = solutions[k / each].reports[k % each];
        all.source2[k] = shares[k] * shares[k] * problem->source2[k % each];
    }
    for (int i = 0; i < count; i++) {
        lt_copy_members((struct lt_members){all.b, i * each}, (struct lt_members){problem->b, 0}, each);
        lt_copy_members((struct lt_members){x, i * each}, (struct lt_members){solutions[i].x, 0}, each);
    }
    lattask_solve_options undeflated = solver->options;
    undeflated.deflation = NULL;
    refine(solver, lt_shifted_each(solver->a, batch, shifts), undeflated, &all,
           &(struct lt_solution){.x = x, reports});
    for (int k = 0; k < batch; k++) {
        reports[k].true_residual *= shares[k];
        solutions[k / each].reports[k % each] = reports[k];
    }
    for (int i = 0; i < count; i++)
        lt_copy_members((struct lt_members){solutions[i].x, 0}, (struct lt_members){x, i * each}, each);
    lattask_field_free(all.b);
    lattask_field_free(x);
}

/* Tolerances that suit their shifts leave little to refine, so batches save most waits and passes. */
static void refine_in_batches(struct lt_solver *solver, const struct lt_problem *problem,
                              const struct lt_solution *solutions, int count)
{
    const int best_batch = 12, each = problem->b->shape.batch,
              at_once = each < best_batch ? best_batch / each : 1;
    for (int i = 0; i < count && lt_ok(); i += at_once)
        refine_as_batch(solver, problem, solutions + i, count - i < at_once ? count - i : at_once);
}

static void set_tolerance(struct lt_solution *solution, double tolerance)
{
    const double margin = 0.3; /* for rounding errors; the higher shifts have iterations to spare */
    solution->tolerance = tolerance > 0 ? tolerance : solution->tolerance;
    solution->aim = tolerance > 0 ? margin * tolerance : LT_VISIBLE_REDUCTION;
}

void lt_solve_shifts(struct lt_solver *solver, int count, const double *shifts, const double *tolerances,
                     lattask_field *const *x, lattask_field *b, lattask_solve_report *reports)
{
    if (!check_shifts(solver, count, shifts))
        return;
    struct lt_problem problem = {.b = b, .use_guess = solver->options.use_guess};
    struct lt_solution solutions[LATTASK_MAX_SHIFTS];
    lt_measure_source(&problem);
    for (int i = 0; i < count; i++) {
        solutions[i] =
            (struct lt_solution){shifts[i], x[i], reports + (ptrdiff_t)i * b->shape.batch,
                                 .x_is_zero = !problem.use_guess, .tolerance = solver->options.tolerance};
        if (tolerances != NULL)
            set_tolerance(&solutions[i], tolerances[i]);
        lt_start_solution(&problem, x[i], solutions[i].reports);
    }
    lt_sort_solutions(solutions, count);
    const lattask_eigenpairs *pairs = solver->options.deflation;
    int first = 0; /* those before are deflated, which a shared CG cannot be */
    while (pairs != NULL && first < count &&
           lt_deflation_pays(pairs, solver->shift + solutions[first].parameter))
        first++;
    const bool shares = count - first > 1 && !problem.use_guess && lt_is(solver->a, LATTASK_POSITIVE) &&
                        solutions[first].parameter >= 0;
    if (shares)
        approximate_together(solver, &problem, solutions + first, count - first);
    const int alone = shares && tolerances != NULL && solver->preconditioner == NULL ? first : count;
    for (int i = 0; i < alone; i++)
        refine(solver, lt_shifted(solver->a, 1, solutions[i].parameter), options_for(solver, &solutions[i]),
               &problem, &solutions[i]);
    refine_in_batches(solver, &problem, solutions + alone, count - alone);
}
