/* What an estimate needs to know of lattask_low_mode_average(). */
#ifndef LT_OPERATORS_MEASURE_LOW_MODES_AVERAGE_H
#define LT_OPERATORS_MEASURE_LOW_MODES_AVERAGE_H

#include "operators/measure/staggered/contractions.h"

/* Of what it asks beyond lattask_staggered_hadrons(), but for the modes. */
bool lt_check_averaging(const lattask_staggered_hadron_options *options);

/* Waits for the modes of the first quark that has any, and fails without them. */
struct lt_low_propagator lt_low_propagator_of(int count, const lattask_staggered_quark *quarks);

/* Both wait for C_low: of each of the run's sources, and its mean over all. The caller frees the correlators.
 */
double *lt_low_part_by_source(struct lt_spectrum_run m, const struct lt_low_propagator *low);
double *lt_low_part_of_all(const struct lt_spectrum_run *m, const struct lt_low_propagator *low);

#endif
