/* Solves M x = b, with M = 2m + D, for one mass and to the true residual. */
#ifndef LT_OPERATORS_STAGGERED_ROUNDS_H
#define LT_OPERATORS_STAGGERED_ROUNDS_H

#include <lattask/staggered.h>

struct lt_staggered_system {
    lattask_links *links;
    const lattask_solve_options *options;
    lattask_field *b;
    double source2[LATTASK_MAX_BATCH]; /* |b|^2 */
};

/* Waits while it improves x. The reports count on from the iterations that they hold. */
void lt_solve_in_rounds(const struct lt_staggered_system *system, double mass, lattask_field *x,
                        bool x_is_zero, lattask_solve_report *reports);

#endif
