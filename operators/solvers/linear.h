/* Solves A y = b for a batch, where A need not be hermitian. */
#ifndef LT_OPERATORS_SOLVERS_LINEAR_H
#define LT_OPERATORS_SOLVERS_LINEAR_H

#include "operators/solvers/rounds.h"
#include "runtime/lattice/submit.h"

/* out = A in, or A^dagger, in the fields' precision. Unless `with` is NULL, `sums` gets (with, out) and
 * |out|^2. */
struct lt_product {
    lattask_field *out, *in, *with;
    lattask_result *sums;
    bool dagger;
};

struct lt_linear_operator {
    void (*apply)(const void *context, struct lt_product product);
    const void *context;
};

/* Waits. y and b are in double precision, and b is used up. Below that precision BiCGStab and GCR stop where
 * rounding would hide further progress, and the caller starts them again from the true residual. */
void lt_solve_linear(struct lt_linear_operator a, struct lt_method method,
                     const lattask_solve_options *options, lattask_field *y, lattask_field *b,
                     struct lt_goal *goals);

#endif
