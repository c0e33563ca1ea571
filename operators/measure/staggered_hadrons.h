/* What an estimate needs to know of lattask_staggered_hadrons(). */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_HADRONS_H
#define LT_OPERATORS_MEASURE_STAGGERED_HADRONS_H

#include <lattask/staggered_hadrons.h>

/* Of all but the gauge field. */
bool lt_check_staggered_hadrons(const lattask_lattice *lattice,
                                const lattask_staggered_hadron_options *options);

#endif
