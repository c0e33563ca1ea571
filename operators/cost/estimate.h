/* What whole operations take, counted in dry runs of the calls themselves. Only the solvers' numbers of
 * iterations are guessed. */
#ifndef LT_OPERATORS_COST_ESTIMATE_H
#define LT_OPERATORS_COST_ESTIMATE_H

#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <lattask/cost.h>

/* What a dry run has made. */
struct lt_dry {
    lattask_lattice *lattice;
    lattask_field *gauge;
    lattask_cost of_gauge;
    lattask_smoother *smoother;
    lattask_staggered *staggered;
    lattask_wilson *wilson;
    lattask_eigenpairs *pairs;
    lattask_multigrid *multigrid;
};

#define LT_DRY_CALL(call) (lt_ok() && lt_try(call))

/* With a gauge field, which is counted apart. The second makes links too. */
struct lt_dry lt_begin_estimate(const lattask_lattice *lattice, lattask_precision precision, double repeats,
                                const lattask_cost *cost);

struct lt_dry lt_begin_staggered_estimate(const lattask_lattice *lattice,
                                          const lattask_staggered_options *options, const lattask_cost *cost);

/* Frees all that, and gives `found` to the caller unless something has failed. */
lattask_status lt_end_estimate(struct lt_dry *dry, lattask_cost found, lattask_cost *cost);

/* Of the work since the last call, if that were done so many times over. */
lattask_cost lt_take_cost(const struct lt_dry *dry, double repeats);

/* For work whose solvers have submitted all their iterations, as those with a fixed number do. */
lattask_cost lt_as_submitted(struct lt_count count);

lattask_cost lt_in_turn(lattask_cost first, lattask_cost second);

/* With room for work that may replace it. */
lattask_cost lt_with_fallback(lattask_cost cost, struct lt_count fallback);

/* Half the size of D's eigenvalue above so many, on a field of a usual coupling. The condensate spaces the
 * lowest evenly, and the rest lie as those of free quarks do. */
double lt_guess_gap(const lattask_lattice *lattice, int modes);

/* Of CG. A multi-shift solve lasts as long as its lightest mass, and leaves about half of the others'
 * iterations. */
double lt_guess_staggered_iterations(const lattask_lattice *lattice, int count, const double *masses,
                                     const lattask_solve_options *solver);

/* Pairs with no content, which seem to pay for any mass. */
lattask_eigenpairs *lt_pretend_modes(lattask_lattice *twin, int modes, lattask_precision precision);

#endif
