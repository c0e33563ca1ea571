#include "operators/solvers/solver.h"

#include "operators/algebra/derived.h"
#include "operators/eigen/pairs.h"
#include "operators/solvers/restarted.h"
#include "runtime/base/error.h"

/* A few steps are a polynomial in the operator that they were given. */
static lattask_operator *choose_system(lattask_operator *a, const lattask_operator *preconditioner, int steps)
{
    lattask_operator *reduced = steps == 0 ? a->even_odd.reduced : NULL;
    if (preconditioner == NULL)
        return reduced != NULL ? reduced : a;
    const lattask_space space = preconditioner->definition.space;
    if (reduced != NULL && lt_same_space(space, reduced->definition.space))
        return reduced;
    LT_REQUIRE(lt_same_space(space, a->definition.space),
               "the preconditioner and the operator differ in lattice, kind of field or parity");
    return a;
}

void lt_solver_begin(struct lt_solver *solver, lattask_operator *a, lattask_operator *preconditioner,
                     const lattask_solve_options *options)
{
    *solver = (struct lt_solver){lt_operator_keep(a), lt_operator_keep(preconditioner), .options = *options};
    if (!lt_ok())
        return;
    solver->system = choose_system(a, preconditioner, options->steps);
    if (options->deflation != NULL &&
        LT_REQUIRE(options->steps == 0, "a solver with `steps` cannot deflate") &&
        LT_REQUIRE(lt_is(solver->system, LATTASK_POSITIVE), "deflation needs a positive system"))
        solver->shift = lt_shift_from_pairs(options->deflation, solver->system);
    if (lt_is(solver->system, LATTASK_POSITIVE))
        return;
    if (options->solver == LATTASK_CG) {
        LT_REQUIRE(preconditioner == NULL, "CG takes a preconditioner only for a positive operator");
        LT_REQUIRE(lt_is(solver->system, LATTASK_HAS_DAGGER),
                   "CG needs an operator that is positive or has a dagger");
    }
    /* Of the two normal equations, A A^dagger z = b with y = A^dagger z has the residual of A y = b. */
    if (lt_is(solver->system, LATTASK_HAS_DAGGER)) {
        lattask_operator *adjoint = lt_adjoint_of(solver->system);
        solver->normal = lt_normal_of(adjoint);
        lattask_operator_free(adjoint);
    }
}

void lt_solver_end(struct lt_solver *solver)
{
    lt_workspace_free(&solver->workspace);
    lattask_operator_free(solver->normal);
    lattask_operator_free(solver->preconditioner);
    lattask_operator_free(solver->a);
}

lattask_precision lt_solver_precision(const struct lt_solver *solver)
{
    const lattask_precision own = solver->a->definition.precision;
    const lattask_operator *other = solver->preconditioner;
    return other != NULL && other->definition.precision < own ? other->definition.precision : own;
}

double lt_least_value(const struct lt_solver *solver, bool deflated)
{
    const lattask_eigenpairs *pairs = solver->options.deflation;
    const double own = solver->system->least;
    return deflated ? fmax(own, pairs->values[pairs->info.count - 1] + solver->shift) : own;
}

/* In 16 bits CG needs ever more iterations as the condition number grows. Not far beyond this one, they cost
 * more than those in single precision. */
static bool is_too_hard_for_half(const struct lt_solver *solver, struct lt_method method)
{
    const double hardest = 2.5e5;
    return method.solver == LATTASK_CG && method.preconditioner == NULL && solver->options.steps == 0 &&
           solver->system->largest > hardest * lt_least_value(solver, method.deflated);
}

struct lt_method lt_first_method(const struct lt_solver *solver)
{
    const lattask_precision asked = solver->options.precision, lowest = lt_solver_precision(solver);
    const lattask_eigenpairs *pairs = solver->options.deflation;
    struct lt_method method = {solver->options.solver, asked < lowest ? asked : lowest,
                               solver->preconditioner,
                               pairs != NULL && lt_deflation_pays(pairs, solver->shift)};
    if (method.precision == LATTASK_HALF && is_too_hard_for_half(solver, method))
        method.precision = LATTASK_SINGLE;
    return method;
}

static struct lt_krylov krylov_for(struct lt_solver *solver, struct lt_method method, lattask_field *y,
                                   lattask_field *source)
{
    lt_workspace_reuse(&solver->workspace, source);
    return (struct lt_krylov){
        .a = solver->system,
        .preconditioner = method.preconditioner,
        .options = &solver->options,
        .precision = method.precision,
        .solution = y,
        .b = source,
        .workspace = &solver->workspace,
        .batch = source->shape.batch,
    };
}

static void run_method(const struct lt_solver *solver, lattask_solver method, struct lt_krylov *krylov)
{
    if (method != LATTASK_CG) {
        (method == LATTASK_GCR ? lt_gcr : lt_bicgstab)(krylov);
    } else if (solver->normal == NULL) {
        (krylov->preconditioner != NULL ? lt_flexible_cg : lt_cg)(krylov);
    } else {
        lattask_field *y = krylov->solution;
        krylov->a = solver->normal;
        krylov->solution = lt_take_vector(krylov->workspace, y->shape.precision);
        lt_cg(krylov);
        lt_apply(solver->system, (lattask_product){.out = y, .in = krylov->solution, .dagger = true});
    }
}

void lt_submit_steps(struct lt_solver *solver, lattask_field *y, lattask_field *source)
{
    if (!lt_ok())
        return;
    struct lt_method method = lt_first_method(solver);
    if (source->shape.precision != LATTASK_SINGLE || method.precision != LATTASK_HALF)
        method.precision = source->shape.precision;
    struct lt_krylov krylov = krylov_for(solver, method, y, source);
    run_method(solver, method.solver, &krylov);
}

/* A source of unit length keeps the lower precisions clear of underflow. */
void lt_attempt(struct lt_solver *solver, struct lt_attempt attempt)
{
    if (!lt_ok())
        return;
    struct lt_krylov krylov = krylov_for(solver, attempt.method, attempt.y, attempt.source);
    struct lt_member_state members[LATTASK_MAX_BATCH];
    double lengths[LATTASK_MAX_BATCH], inverse_lengths[LATTASK_MAX_BATCH], as_reported[LATTASK_MAX_BATCH];
    const int batch = krylov.batch;
    int limits[LATTASK_MAX_BATCH];
    for (int k = 0; k < batch; k++) {
        const struct lt_goal *goal = &attempt.goals[k];
        const int left = solver->options.max_iterations - goal->iterations,
                  max_iterations = limits[k] =
                      goal->iterations + (goal->most_iterations > 0 && goal->most_iterations < left
                                              ? goal->most_iterations
                                              : left);
        const bool running = goal->reduction < 1 && goal->iterations < max_iterations;
        members[k] = (struct lt_member_state){.rr = 1,
                                              .first_rr = 1,
                                              .best_rr = 1,
                                              .target = goal->reduction * goal->reduction,
                                              .iterations = goal->iterations,
                                              .max_iterations = max_iterations,
                                              .running = running};
        lengths[k] = running ? goal->length : 0;
        inverse_lengths[k] = running ? 1 / goal->length : 0;
        as_reported[k] = goal->as_reported;
    }
    krylov.members = members;
    krylov.as_reported = as_reported;
    krylov.shifts = attempt.shifts;
    krylov.shift_count = attempt.shift_count;

    lt_scale_each(inverse_lengths, attempt.source, NULL);
    run_method(solver, attempt.method.solver, &krylov);
    lattask_result *norms = lt_result_new(attempt.y->lattice, batch);
    lt_scale_each(lengths, attempt.y, norms);
    for (int i = 0; i < attempt.shift_count; i++)
        lt_scale_each(lengths, attempt.shifts[i].x, NULL);

    /* On a positive system each step of plain CG lessens the error, whatever the residual does, so a solution
     * that is merely cut short is kept. But any may have overflowed its precision while the residual fell. */
    const bool is_plain_cg = attempt.method.solver == LATTASK_CG && attempt.method.preconditioner == NULL,
               lessens_error = is_plain_cg && solver->normal == NULL;
    const double *y2 = lt_result_wait(norms);
    for (int k = 0; k < batch; k++) {
        struct lt_goal *goal = &attempt.goals[k];
        goal->iterations = (int)members[k].iterations;
        const bool has_gained =
            members[k].rr <= 1 || (lessens_error && goal->iterations == limits[k] && isfinite(members[k].rr));
        goal->is_void = !has_gained || y2 == NULL || isnan(y2[k]);
        goal->got_nowhere = !is_plain_cg && members[k].since_best >= lt_patience(&krylov);
    }
    lattask_result_free(norms);
}
