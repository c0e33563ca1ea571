/* The public solver: the operator A^-1. */
#ifndef LT_OPERATORS_SOLVERS_INVERSE_H
#define LT_OPERATORS_SOLVERS_INVERSE_H

#include <lattask/solve.h>

/* lattask_solver_create(), for options that are checked already. */
lattask_operator *lt_inverse_of(lattask_operator *a, lattask_operator *preconditioner,
                                const lattask_solve_options *options);

#endif
