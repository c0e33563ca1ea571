/* The arguments of lattask_staggered_hadrons(), which low-mode averaging and the estimates take too. */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_ARGUMENTS_H
#define LT_OPERATORS_MEASURE_STAGGERED_ARGUMENTS_H

#include "operators/measure/staggered_contractions.h"

/* Of all but the gauge field. */
bool lt_check_staggered_hadrons(const lattask_lattice *lattice,
                                const lattask_staggered_hadron_options *options);

/* Gives a run that has its quarks and its spectrum the rest, and checks it all. */
bool lt_complete_spectrum_run(struct lt_spectrum_run *m, const lattask_staggered_hadron_options *options,
                              const lattask_solve_options *solver);

/* Those of so many that have these links. */
lattask_mass_group lt_quarks_on(const lattask_staggered *links, int count,
                                const lattask_staggered_quark *quarks);

#endif
