/* Solves M x = b to the true residual. */
#ifndef LT_OPERATORS_SOLVERS_ROUNDS_H
#define LT_OPERATORS_SOLVERS_ROUNDS_H

#include "operators/solvers/problem.h"
#include "operators/solvers/solver.h"

/* Waits while it improves x. The reports count on from the iterations that they hold. */
void lt_solve_in_rounds(struct lt_solver *solver, const struct lt_problem *problem, lattask_field *x,
                        bool x_is_zero, lattask_solve_report *reports);

/* All of a solve, from checked fields. */
void lt_solve(struct lt_solver *solver, struct lt_problem problem, lattask_field *x,
              lattask_solve_report *reports);

#endif
