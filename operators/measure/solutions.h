/* Solutions that a caller keeps from one measurement, and lends to another. */
#ifndef LT_OPERATORS_MEASURE_SOLUTIONS_H
#define LT_OPERATORS_MEASURE_SOLUTIONS_H

#include <lattask/pion.h>

/* Of all but its source, which may be NULL. */
bool lt_check_solutions(const lattask_propagator *propagator);

/* Whether they can be the solutions for `b`. */
bool lt_check_recalled(const lattask_field *solutions, const lattask_field *b);

/* Of so many reports from `first` on. Without any, as for NULL, it has converged. */
lattask_solve_report lt_worst_of(const lattask_solve_report *reports, int first, int count);

#endif
