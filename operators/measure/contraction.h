/* What the hadrons of all actions share, beside lattask/contraction.h. */
#ifndef LT_OPERATORS_MEASURE_CONTRACTION_H
#define LT_OPERATORS_MEASURE_CONTRACTION_H

#include <lattask/contraction.h>

/* So many complex numbers at all sites, with no content yet, on the lattice and in the precision of `model`.
 */
lattask_field *lt_densities_new(const lattask_field *model, int count);

/* lattask_meson_densities() for the first `count` members, with no check of the fields. */
void lt_submit_mesons(lattask_field *densities, int count, lattask_field *first, lattask_field *second,
                      const lattask_gamma_pair *gammas);

bool lt_check_slice_options(const lattask_lattice *lattice, const lattask_slice_options *projection);

/* Three quarks that have crossed the time boundary have its sign. The correlator is [t][real, imaginary],
 * with t counted from the source's `time`. */
void lt_sign_baryon(double *correlator, int extent, int time, lattask_boundary time_boundary);

#endif
