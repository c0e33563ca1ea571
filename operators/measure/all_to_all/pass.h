/* One pass over the modes. */
#ifndef LT_OPERATORS_MEASURE_ALL_TO_ALL_PASS_H
#define LT_OPERATORS_MEASURE_ALL_TO_ALL_PASS_H

#include "operators/measure/all_to_all/plan.h"

/* Waits for the correlators at each frequency, and adds them to `spectra`, which is [channel][first
 * mass][second mass][frequency][real, imaginary]. A hermitian pass has only the blocks above the diagonal,
 * and half of those on it. */
void lt_run_pass(const struct lt_all_to_all *all, const struct lt_pass_plan *plan, double *spectra);

#endif
