/* What the suites of the solvers share. */
#ifndef LATTASK_TESTS_OPERATORS_PROBLEM_H
#define LATTASK_TESTS_OPERATORS_PROBLEM_H

#include "tests/support/fixtures.h"

static const double MASS = 0.2;

typedef struct problem {
    setting on;
    lattask_staggered *links;
    ref_links host_links;
} problem;

problem make_problem(const int dims[4], int z_tiles, int t_tiles, lattask_staggered_action action);
problem small_problem(void);
lattask_solve_options solve_options(lattask_precision precision, double tolerance);

lattask_solve_options method_options(lattask_solver solver, lattask_precision precision, int steps);

/* An application's operator, 2 MASS + D from public calls. Call number `failing_call` fails, without a
 * message. */
typedef struct own_operator {
    lattask_staggered *links;
    int calls, failing_call, releases;
    lattask_precision lowest_seen;
} own_operator;

lattask_operator_definition define_own(problem p, own_operator *own, unsigned flags);
lattask_operator *make_own(problem p, own_operator *own, unsigned flags, lattask_precision precision);

/* On the operator's sites, from an x full of noise. */
solution solve_by(problem p, lattask_operator *solver, ref_field b);

/* (4 mass^2 - D^2) in */
ref_field ref_normal(problem p, double mass, ref_field in);

/* Holds each report against the residual that the reference finds. */
void check_reports(problem p, double mass, ref_field b, lattask_solve_options options, solution found,
                   bool converges);

void check_zero_member(solution found, int member);

/* Noise, zero, noise on odd sites, a point, and M^3 noise, which is poor in the slow modes. */
ref_field unlike_sources(problem p);

#endif
