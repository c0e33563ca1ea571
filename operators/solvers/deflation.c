/* The guess V (Lambda + shift)^-1 V^dagger b leaves a residual without the low modes, so the method sees only
 * the rest of the spectrum. The vectors' errors and rounding leave a trace of them, on which it would stall
 * in the end. So an attempt stops after the iterations for about a fall of 1e5, and the next projects
 * anew. */
#include "operators/solvers/deflation.h"

#include "operators/eigen/pairs.h"
#include "operators/subspaces/products.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <stdlib.h>

/* The guess for the members that are chosen, and zero for the others. A mode that is zero within rounding is
 * left to the method. */
static void guess_from_modes(const struct lt_solver *solver, lattask_field *guess, lattask_field *source,
                             const bool *chosen)
{
    const lattask_eigenpairs *pairs = solver->options.deflation;
    const struct lt_matrix c = lt_matrix_new(pairs->info.count, source->shape.batch);
    lattask_field *narrow = lt_field_in(source, pairs->info.precision);
    const double least = 1e-14 * fabs(pairs->info.largest);
    lt_copy(narrow, source);
    lt_shared_dots(pairs->vectors, narrow, c);
    for (int i = 0; i < c.rows && lt_ok(); i++) {
        const double value = pairs->values[i] + solver->shift;
        for (int k = 0; k < c.columns; k++) {
            lt_complex *element = lt_element(c, i, k);
            *element /= value;
            if (!chosen[k] || value <= least)
                *element = (lt_complex){0};
        }
    }
    lt_shared_expand(pairs->vectors, c, narrow);
    lt_copy(guess, narrow);
    lattask_field_free(narrow);
    free(c.first);
}

/* CG's error falls by e in half the root of the condition number. */
static int trusted_iterations(const struct lt_solver *solver)
{
    const lattask_eigenpairs *pairs = solver->options.deflation;
    const double condition = (pairs->info.largest + solver->shift) / lt_least_value(solver, true),
                 folds = 5.5;
    return (int)fmin(folds * sqrt(fmax(condition, 1)), solver->options.max_iterations);
}

void lt_deflated_attempt(struct lt_solver *solver, struct lt_attempt attempt)
{
    if (!lt_ok())
        return;
    lattask_field *y = attempt.y, *source = attempt.source, *guess = lt_field_like(y);
    const int batch = y->shape.batch;
    double lengths[LATTASK_MAX_BATCH], factors[LATTASK_MAX_BATCH], left2[LATTASK_MAX_BATCH];
    bool chosen[LATTASK_MAX_BATCH] = {0};
    for (int k = 0; k < batch; k++) {
        const struct lt_goal *goal = &attempt.goals[k];
        lengths[k] = goal->reduction < 1 ? goal->length : 0;
        factors[k] = goal->reduction < 1 ? 1 / goal->length : 0;
        chosen[k] = goal->reduction < 1 && !goal->is_for_far_sites;
    }
    lt_scale_each(factors, source, NULL);
    guess_from_modes(solver, guess, source, chosen);
    lt_apply(solver->system, (lattask_product){.out = y, .in = guess});
    lt_combine((struct lt_pass){.out = source, .terms = {lt_just(source), lt_times(-1, y)}});
    lt_wait_for_norms(1, source, left2);

    for (int k = 0; k < batch; k++) {
        struct lt_goal *goal = &attempt.goals[k];
        goal->length = sqrt(left2[k]);
        goal->as_reported *= goal->length;
        if (chosen[k]) {
            const double reduction = goal->reduction / goal->length;
            goal->reduction = reduction < 1 && reduction > 0 ? lt_useful_reduction(reduction) : 1;
            goal->most_iterations = trusted_iterations(solver);
        }
    }
    lt_attempt(solver, attempt);
    if (lt_is_dry(y->lattice)) /* which has no second attempt, to project beside the method's workspace */
        guess_from_modes(solver, guess, source, chosen);
    lt_combine((struct lt_pass){.out = y, .terms = {lt_just(y), lt_just(guess)}});
    lt_scale_each(lengths, y, NULL);
    lattask_field_free(guess);
}
