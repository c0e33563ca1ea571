/* CG on M^dagger M = 4m^2 - D^2, which keeps the parities apart. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_NORMAL_H
#define LT_OPERATORS_DIRAC_STAGGERED_NORMAL_H

#include "operators/solvers/attempt.h"
#include "operators/solvers/shifts.h"

struct lt_normal_system {
    lattask_staggered *links;
    double mass;
    const lattask_solve_options *options; /* for the limit on iterations and the progress reports */
    lattask_precision precision;
    struct lt_shift *shifts; /* heavier masses, if any */
    int shift_count;
};

/* Waits while it solves for y. That and the source, which is used up, have one and the same parity. */
void lt_solve_normal(struct lt_normal_system system, lattask_field *y, lattask_field *source,
                     struct lt_goal *goals);

#endif
