/* The PCAC quark mass, as docs/conventions.md defines it. */
#ifndef LT_OPERATORS_MEASURE_WILSON_PCAC_H
#define LT_OPERATORS_MEASURE_WILSON_PCAC_H

#include <lattask/pion.h>

/* Waits. `time` is the source's. */
double lt_pcac_mass(const lattask_propagator *propagator, int time);

#endif
