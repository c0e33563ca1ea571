/* Gaussian smearing of quark fields. */
#ifndef LT_OPERATORS_MEASURE_WILSON_GAUSSIAN_H
#define LT_OPERATORS_MEASURE_WILSON_GAUSSIAN_H

#include <lattask/field.h>

/* Fails unless lattask_gaussian_smear() takes these. */
bool lt_check_gaussian(const lattask_lattice *lattice, const lattask_field *gauge, double width, int steps);

#endif
