/* Solves (A + sigma) x = b for several shifts. */
#ifndef LT_OPERATORS_SOLVERS_MULTI_SHIFT_H
#define LT_OPERATORS_SOLVERS_MULTI_SHIFT_H

#include "operators/solvers/rounds.h"

/* One of the systems, on its way to its true residual. */
struct lt_solution {
    double parameter; /* a shift, or a mass */
    lattask_field *x;
    lattask_solve_report *reports;
    bool x_is_zero;
    double tolerance;
    double aim; /* for the shared CG, as a residual; 0 leaves that to it */
};

void lt_sort_solutions(struct lt_solution *solutions, int count);

/* Waits for one multi-shift CG on a positive `a`, and refines nothing. The shifts rise from 0, each gets its
 * x and its iterations, and the source is used up. Members with `norms` of zero are left out, and those whose
 * CG fails get zeros. The first shift's aim, unless 0, is the share of the options' tolerance that is CG's.
 */
void lt_multi_shift_cg(lattask_operator *a, const lattask_solve_options *options, struct lt_shift *shifts,
                       int count, lattask_field *source, const double *norms);

/* lattask_solve_shifts_to() without its checks, or lattask_solve_shifts() if `tolerances` is NULL. */
void lt_solve_shifts(struct lt_solver *solver, int count, const double *shifts, const double *tolerances,
                     lattask_field *const *x, lattask_field *b, lattask_solve_report *reports);

#endif
