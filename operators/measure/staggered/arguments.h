/* The arguments of lattask_staggered_hadrons(), which low-mode averaging and the estimates take too. */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_ARGUMENTS_H
#define LT_OPERATORS_MEASURE_STAGGERED_ARGUMENTS_H

#include "operators/measure/staggered/contractions.h"

/* Of all but the gauge field. */
bool lt_check_staggered_hadrons(const lattask_lattice *lattice,
                                const lattask_staggered_hadron_options *options);

/* Gives a run that has its quarks and its spectrum the rest, and checks it all. */
bool lt_complete_spectrum_run(struct lt_spectrum_run *m, const lattask_staggered_hadron_options *options,
                              const lattask_solve_options *solver);

/* Quarks that share their links, and so their solves. */
struct lt_mass_group {
    int count;
    int places[LATTASK_MAX_MASSES]; /* among all the quarks */
    double masses[LATTASK_MAX_MASSES];
};

struct lt_mass_group lt_quarks_on(const lattask_staggered *links, int count,
                                  const lattask_staggered_quark *quarks);

#endif
