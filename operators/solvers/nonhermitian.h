/* What BiCGStab and GCR have in common. Iterations are submitted ahead (runs.h). */
#ifndef LT_OPERATORS_SOLVERS_NONHERMITIAN_H
#define LT_OPERATORS_SOLVERS_NONHERMITIAN_H

#include "codelets/krylov/nonhermitian_scalars.h"
#include "operators/solvers/linear.h"
#include "operators/solvers/runs.h"

/* r is in the iteration's precision, and so is x, but that it stays single in half precision. */
struct lt_nonhermitian {
    struct lt_linear_operator a;
    lattask_field *solution, *x, *r;
    struct lt_runs runs;
};

/* x = 0, and r = b. */
void lt_nonhermitian_begin(struct lt_nonhermitian *solve, struct lt_linear_operator a,
                           struct lt_attempt *attempt, lattask_precision precision, lattask_field *solution,
                           lattask_field *b);
void lt_nonhermitian_end(struct lt_nonhermitian *solve);

/* Between those, either waits until every member has stopped. */
void lt_bicgstab(struct lt_nonhermitian *solve);
void lt_gcr(struct lt_nonhermitian *solve);

/* The rest is for those two. */
void lt_nonhermitian_iterate(struct lt_nonhermitian *solve, lt_iteration *submit, const void *solver);

/* With a dot product and a norm for each member. */
lattask_result *lt_dot_and_norm_new(const struct lt_nonhermitian *solve);

/* codelets/krylov/nonhermitian_scalars.h describes these. */
void lt_quotient(lattask_result *out, lattask_result *above, lattask_result *below,
                 enum lt_quotient_kind kind);
void lt_count_iteration(const struct lt_runs *runs, lattask_result *residual, lattask_result *coefficient);

#endif
