#include "operators/solvers/inverse.h"

#include "operators/solvers/multi_shift.h"
#include "runtime/base/error.h"

#include <stdlib.h>

/* An outer solver goes on applying it to members that have stopped, whatever has become of those. */
static void solve_nested(struct lt_solver *solver, lattask_field *out, lattask_field *in)
{
    const bool widens = in->shape.precision != LATTASK_DOUBLE;
    lattask_field *x = widens ? lt_field_in(in, LATTASK_DOUBLE) : out, *b = widens ? lt_field_like(x) : in;
    lattask_solve_report reports[LATTASK_MAX_BATCH];
    if (widens)
        lt_copy(b, in);
    lt_solve(solver, (struct lt_problem){.b = b, .is_lenient = true}, x, reports);
    if (widens) {
        lt_copy(out, x);
        lattask_field_free(x);
        lattask_field_free(b);
    }
}

static lattask_status apply(void *context, const lattask_product *product)
{
    struct lt_solver *solver = context;
    (solver->options.steps > 0 ? lt_submit_steps : solve_nested)(solver, product->out, product->in);
    return lt_finish();
}

static void release(void *context)
{
    lt_solver_end(context);
    free(context);
}

lattask_operator *lt_inverse_of(lattask_operator *a, lattask_operator *preconditioner,
                                const lattask_solve_options *options)
{
    struct lt_solver *solver = lt_allocate(1, sizeof *solver, "a solver");
    if (solver == NULL)
        return NULL;
    lt_solver_begin(solver, a, preconditioner, options);
    const bool waits = options->steps == 0;
    return lt_operator_new((lattask_operator_definition){
        .space = a->definition.space,
        .flags = waits ? a->definition.flags & (LATTASK_HERMITIAN | LATTASK_POSITIVE) : 0,
        .precision = waits ? lt_lowest_precision(a->definition.space.kind) : lt_solver_precision(solver),
        .apply = apply,
        .release = release,
        .context = solver,
    });
}

lattask_status lattask_solver_create(lattask_operator *a, lattask_operator *preconditioner,
                                     const lattask_solve_options *options, lattask_operator **solver)
{
    const int most_steps = 1000000;
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(a) || !lt_take_options(&chosen, options))
        return lt_hand_over(NULL, solver);
    lattask_solve_options others = chosen;
    others.steps = 0;
    lt_check_solve_options(&others);
    LT_REQUIRE(
        chosen.solver != LATTASK_MULTIGRID,
        "this call takes multigrid as LATTASK_GCR with a preconditioner from lattask_multigrid_operator()");
    lt_require_range("the number of steps", chosen.steps, 0, most_steps);
    return lt_hand_over(lt_inverse_of(a, preconditioner, &chosen), solver);
}

/* NULL on an error; otherwise the operator is entered. */
static struct lt_solver *enter_solver(lattask_operator *inverse, int count, lattask_field *const *x,
                                      const lattask_field *b)
{
    if (!LT_REQUIRE(inverse->definition.apply == apply, "the operator is no solver: make one from it"))
        return NULL;
    struct lt_solver *solver = inverse->definition.context;
    return lt_check_solve_options(&solver->options) &&
                   lt_check_solve_fields(inverse->definition.space, count, x, b) && lt_operator_enter(inverse)
               ? solver
               : NULL;
}

lattask_status lattask_solve(lattask_operator *solver, lattask_field *x, lattask_field *b,
                             lattask_solve_report *reports)
{
    struct lt_solver *own = LT_GIVEN(solver) && LT_GIVEN(reports) ? enter_solver(solver, 1, &x, b) : NULL;
    if (own != NULL) {
        lt_solve(own, (struct lt_problem){.b = b, .use_guess = own->options.use_guess}, x, reports);
        lt_operator_leave(solver);
    }
    return lt_finish();
}

static lattask_status solve_shifts(lattask_operator *solver, int count, const double *shifts,
                                   const double *tolerances, lattask_field *const *x, lattask_field *b,
                                   lattask_solve_report *reports)
{
    if (!LT_GIVEN(solver) || !LT_GIVEN(shifts) || !LT_GIVEN(x) || !LT_GIVEN(reports) ||
        !lt_require_range("the number of shifts", count, 1, LATTASK_MAX_SHIFTS))
        return lt_finish();
    for (int i = 0; i < count; i++) {
        LT_REQUIRE(isfinite(shifts[i]), "shift %d is %g, but must be finite", i, shifts[i]);
        if (tolerances != NULL)
            LT_REQUIRE(tolerances[i] >= 0 && tolerances[i] < 1,
                       "tolerance %d is %g, but must be from 0 to below 1", i, tolerances[i]);
    }
    struct lt_solver *own = enter_solver(solver, count, x, b);
    if (own != NULL) {
        lt_solve_shifts(own, count, shifts, tolerances, x, b, reports);
        lt_operator_leave(solver);
    }
    return lt_finish();
}

lattask_status lattask_solve_shifts(lattask_operator *solver, int count, const double *shifts,
                                    lattask_field *const *x, lattask_field *b, lattask_solve_report *reports)
{
    return solve_shifts(solver, count, shifts, NULL, x, b, reports);
}

lattask_status lattask_solve_shifts_to(lattask_operator *solver, int count, const double *shifts,
                                       const double *tolerances, lattask_field *const *x, lattask_field *b,
                                       lattask_solve_report *reports)
{
    return LT_GIVEN(tolerances) ? solve_shifts(solver, count, shifts, tolerances, x, b, reports)
                                : lt_finish();
}
