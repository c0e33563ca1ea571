/* The work of lattask_staggered_hadrons(). */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_HADRONS_H
#define LT_OPERATORS_MEASURE_STAGGERED_HADRONS_H

#include "operators/measure/staggered/contractions.h"

/* Waits for the spectrum of a run that is complete. */
void lt_measure_spectrum(struct lt_spectrum_run *m);

#endif
