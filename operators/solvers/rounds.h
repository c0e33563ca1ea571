/* Solves M x = b to the true residual, for any action whose odd sites can be eliminated. */
#ifndef LT_OPERATORS_SOLVERS_ROUNDS_H
#define LT_OPERATORS_SOLVERS_ROUNDS_H

#include "operators/solvers/attempt.h"
#include "operators/solvers/problem.h"

struct lt_method {
    lattask_solver solver;
    lattask_precision precision;
};

/* M d = r as a system on the even sites. All fields are in double precision. */
struct lt_even_odd {
    const void *context;
    lattask_solver solver;  /* to try first */
    double residual_factor; /* by which that system's residual is larger than M's */
    void (*apply)(const void *context, lattask_field *out, lattask_field *in); /* M itself */
    void (*reduce)(const void *context, lattask_field *source, lattask_field *r);
    /* Waits, and uses the source up. */
    void (*solve)(const void *context, struct lt_method method, lattask_field *even, lattask_field *source,
                  struct lt_goal *goals);
    void (*complete)(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r);
};

/* Waits while it improves x. The reports count on from the iterations that they hold. */
void lt_solve_in_rounds(const struct lt_even_odd *system, const struct lt_problem *problem, lattask_field *x,
                        bool x_is_zero, lattask_solve_report *reports);

#endif
