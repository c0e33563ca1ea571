/* Wilson quarks and their hadrons with dense spin matrices, straight from docs/conventions.md.
 *
 * A batch of spinors is a field with four members for each. */
#ifndef LATTASK_TESTS_REFERENCE_WILSON_H
#define LATTASK_TESTS_REFERENCE_WILSON_H

#include "tests/reference/field.h"

#include <lattask/hadrons.h>

typedef struct ref_spin {
    double complex at[4][4];
} ref_spin;

/* The product of gamma_x, _y, _z and _t for the bits that the number has. */
ref_spin ref_gamma(int number);
ref_field ref_spin_times(ref_spin g, ref_field in);

/* D in, A in, and M in. */
ref_field ref_hop(ref_field gauge, lattask_boundary time_boundary, ref_field in);
ref_field ref_clover(ref_field gauge, double kappa_csw, ref_field in);
ref_field ref_wilson(ref_field gauge, lattask_wilson_options options, ref_field in);

ref_field ref_gaussian(ref_field gauge, double width, int steps, ref_field in);

/* One channel at one site, from a batch of 12. */
double complex ref_hadron(ref_field propagator, size_t site, int channel);

#endif
