/* Gauge observables for code that wants the number at once. All of these wait. */
#ifndef LT_OPERATORS_GAUGE_OBSERVABLES_H
#define LT_OPERATORS_GAUGE_OBSERVABLES_H

#include <lattask/gauge.h>

/* Such as lattask_plaquette(). */
typedef lattask_status lt_gauge_measurement(lattask_field *gauge, lattask_result *result);

/* Returns lt_ok(). */
bool lt_measure_gauge(lattask_field *gauge, lt_gauge_measurement *submit, double *values, size_t count);

/* The plaquette is over all six planes. */
double lt_mean_plaquette(lattask_field *gauge);
double lt_mean_link_trace(lattask_field *gauge);

#endif
