/* What a solve starts from, whatever the operator. */
#ifndef LT_OPERATORS_SOLVERS_PROBLEM_H
#define LT_OPERATORS_SOLVERS_PROBLEM_H

#include <lattask/solve.h>

struct lt_problem {
    lattask_field *b;
    bool use_guess;
    bool is_lenient; /* a member that is too small counts as zero, and one that is not finite gives NaN */
    double source2[LATTASK_MAX_BATCH]; /* |b|^2 */
};

/* For a solve to a tolerance, which has no `steps`. */
bool lt_check_solve_options(const lattask_solve_options *options);

/* For so many solutions with one source. */
bool lt_check_solve_fields(lattask_space space, int count, lattask_field *const *x, const lattask_field *b);

/* Sets `source2`. */
void lt_measure_source(struct lt_problem *problem);

/* Zeroes x or checks the guess, and clears the reports. */
void lt_start_solution(const struct lt_problem *problem, lattask_field *x, lattask_solve_report *reports);

#endif
