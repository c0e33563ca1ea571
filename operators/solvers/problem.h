/* What a solve starts from, whatever the action. */
#ifndef LT_OPERATORS_SOLVERS_PROBLEM_H
#define LT_OPERATORS_SOLVERS_PROBLEM_H

#include <lattask/solve.h>

struct lt_problem {
    const lattask_solve_options *options;
    lattask_field *b;
    double source2[LATTASK_MAX_BATCH]; /* |b|^2 */
};

bool lt_check_solve_options(const lattask_solve_options *options);

/* For fields of the right kind. */
bool lt_check_solve_fields(const lattask_lattice *lattice, const lattask_field *x, const lattask_field *b);

/* Sets `source2`. */
void lt_measure_source(struct lt_problem *problem);

/* Zeroes x or checks the guess, and clears the reports. */
void lt_start_solution(const struct lt_problem *problem, lattask_field *x, lattask_solve_report *reports);

#endif
