/* A solver: an operator, a preconditioner, options and a workspace; and one attempt with them.
 *
 * A solve goes from inverse.c, which is its public face, to rounds.c, which corrects x from the true residual
 * until that is small, to an attempt, which is here, to the method's own file. */
#ifndef LT_OPERATORS_SOLVERS_SOLVER_H
#define LT_OPERATORS_SOLVERS_SOLVER_H

#include "operators/solvers/shifts.h"

#include <math.h>

struct lt_solver {
    lattask_operator *a, *preconditioner;
    lattask_operator *system; /* which the methods see: `a`, or what is left of it on the even sites */
    lattask_operator *normal; /* system system^dagger, where CG needs that and can have it */
    lattask_solve_options options;
    double shift; /* of the system from the operator whose modes it deflates */
    struct lt_workspace workspace;
};

/* The options are checked already. The solver keeps the operators, and must be ended after an error too. */
void lt_solver_begin(struct lt_solver *solver, lattask_operator *a, lattask_operator *preconditioner,
                     const lattask_solve_options *options);
void lt_solver_end(struct lt_solver *solver);

/* The lowest that its operators take. */
lattask_precision lt_solver_precision(const struct lt_solver *solver);

struct lt_method {
    lattask_solver solver;
    lattask_precision precision;
    lattask_operator *preconditioner; /* NULL, the solver's, or a stronger one */
    bool deflated;
};

/* What the system's eigenvalues, or those that deflation leaves, are known to be above; 0 if nothing is. */
double lt_least_value(const struct lt_solver *solver, bool deflated);

struct lt_method lt_first_method(const struct lt_solver *solver);

/* The most by which a reduction of the residual shows in its norm. */
#define LT_VISIBLE_REDUCTION 1e-15

static inline double lt_useful_reduction(double wanted)
{
    return fmin(0.25, fmax(wanted, LT_VISIBLE_REDUCTION));
}

/* What one member is to reach in an attempt. */
struct lt_goal {
    double reduction;      /* of its residual; 1 leaves it out, with a solution of zero */
    double length;         /* of its source */
    double as_reported;    /* its first residual, in the terms of the caller's progress reports */
    int iterations;        /* so far, and counted on */
    int most_iterations;   /* in this attempt; 0 is all that the options allow */
    bool is_for_far_sites; /* whose residual lies below the rounding errors of others */
    bool is_void;          /* set where the solution is worse than none */
    bool got_nowhere;      /* set where the method is not worth another attempt */
};

/* The fields are in the system's space and in double precision. Shifts need plain CG on a positive system. */
struct lt_attempt {
    struct lt_method method;
    lattask_field *y, *source;
    struct lt_goal *goals;
    struct lt_shift *shifts; /* by rising sigma */
    int shift_count;
};

/* Waits while it solves for y, and uses the source up. */
void lt_attempt(struct lt_solver *solver, struct lt_attempt attempt);

/* Submits the options' steps towards y, on fields of any precision that the solver takes. */
void lt_submit_steps(struct lt_solver *solver, lattask_field *y, lattask_field *source);

#endif
