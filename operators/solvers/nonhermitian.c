#include "operators/solvers/nonhermitian.h"

#include "operators/fields/assign.h"
#include "runtime/base/error.h"

/* The fall of |r|^2 that the true residual keeps up with. */
static const double deepest_fall[LT_PRECISIONS] = {[LATTASK_SINGLE] = 4e-12, [LATTASK_HALF] = 4e-6};

void lt_nonhermitian_begin(struct lt_nonhermitian *solve, struct lt_linear_operator a,
                           struct lt_attempt *attempt, lattask_precision precision, lattask_field *solution,
                           lattask_field *b)
{
    const bool mixed = precision != LATTASK_DOUBLE;
    *solve = (struct lt_nonhermitian){
        .a = a,
        .solution = solution,
        .x = mixed ? lt_field_in(b, LATTASK_SINGLE) : solution,
        .r = mixed ? lt_field_in(b, precision) : b,
    };
    double running[LATTASK_MAX_BATCH];
    for (int k = 0; k < attempt->batch; k++) {
        struct lt_member_state *member = &attempt->members[k];
        member->target = fmax(member->target, deepest_fall[precision]);
        running[k] = member->running;
    }
    lt_runs_begin(&solve->runs, b->lattice, attempt);
    lt_result_set(solve->runs.running, running);
    lt_zero(solve->x);
    if (mixed)
        lt_copy(solve->r, b);
}

void lt_nonhermitian_end(struct lt_nonhermitian *solve)
{
    const struct lt_attempt *attempt = solve->runs.attempt;
    for (int k = 0; k < attempt->batch; k++)
        attempt->goals[k].got_nowhere = attempt->members[k].since_best >= LT_PATIENCE;
    if (solve->x != solve->solution) {
        lt_copy(solve->solution, solve->x);
        lattask_field_free(solve->x);
        lattask_field_free(solve->r);
    }
    lt_runs_end(&solve->runs);
}

void lt_nonhermitian_iterate(struct lt_nonhermitian *solve, lt_iteration *submit, const void *solver)
{
    while (lt_ok() && solve->runs.sight == LT_SOME_RUNNING) {
        lt_runs_open(&solve->runs, LT_SHORTEST_RUN, submit, solver);
        lt_runs_close(&solve->runs);
    }
}

lattask_result *lt_dot_and_norm_new(const struct lt_nonhermitian *solve)
{
    return lt_result_new(solve->runs.lattice, LT_DOT_AND_NORM_VALUES * solve->runs.attempt->batch);
}

void lt_quotient(lattask_result *out, lattask_result *above, lattask_result *below,
                 enum lt_quotient_kind kind)
{
    const struct lt_quotient op = {
        .out = lattask_scalars(out, LATTASK_WRITE),
        .above = lattask_scalars(above, LATTASK_READ),
        .below = lattask_scalars(below, LATTASK_READ),
        .kind = kind,
        .batch = out->count / LT_DOT_AND_NORM_VALUES,
    };
    lt_submit((struct lt_call){.codelet = &lt_quotient_codelet}, &op);
}

void lt_count_iteration(const struct lt_runs *runs, lattask_result *residual, lattask_result *coefficient)
{
    const struct lt_count_iteration op = {
        .state = lattask_scalars(runs->state, LATTASK_UPDATE),
        .residual = lattask_scalars(residual, LATTASK_READ),
        .coefficient = lattask_scalars(coefficient, LATTASK_READ),
        .running = lattask_scalars(runs->running, LATTASK_WRITE),
        .any_running = lattask_scalars(runs->any_running, LATTASK_WRITE),
        .batch = runs->attempt->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_count_iteration_codelet}, &op);
}
