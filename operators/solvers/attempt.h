/* One call of an iterative solver. It gets sources of unit length, which keeps the lower precisions clear of
 * underflow. */
#ifndef LT_OPERATORS_SOLVERS_ATTEMPT_H
#define LT_OPERATORS_SOLVERS_ATTEMPT_H

#include "codelets/krylov/member_state.h"

#include <lattask/solve.h>

#include <math.h>

/* The most by which a reduction of the residual shows in its norm. */
#define LT_VISIBLE_REDUCTION 1e-15

static inline double lt_useful_reduction(double wanted)
{
    return fmin(0.25, fmax(wanted, LT_VISIBLE_REDUCTION));
}

/* What one member is to reach. */
struct lt_goal {
    double reduction;   /* of its residual; 1 leaves it out, with a solution of zero */
    double length;      /* of its source */
    double as_reported; /* its first residual, in the terms of the caller's progress reports */
    int iterations;     /* so far, and counted on */
    bool is_void;       /* set where the solution is worse than none */
    bool got_nowhere;   /* set where the method is not worth another attempt */
};

struct lt_attempt {
    const lattask_solve_options *options; /* for the limit on iterations and the progress reports */
    struct lt_goal *goals;
    int batch;
    struct lt_member_state members[LATTASK_MAX_BATCH];
    double lengths[LATTASK_MAX_BATCH]; /* by which the solutions are to be multiplied */
};

/* Scales the source. */
void lt_attempt_begin(struct lt_attempt *attempt, const lattask_solve_options *options, struct lt_goal *goals,
                      lattask_field *source);

/* Tells the caller's progress function. */
void lt_attempt_report(const struct lt_attempt *attempt);

/* Scales the solution, and counts the goals' iterations. */
void lt_attempt_end(const struct lt_attempt *attempt, lattask_field *solution);

#endif
