/* Smearing and gradient flow, path by path as docs/conventions.md defines them. */
#ifndef LATTASK_TESTS_REFERENCE_SMOOTH_H
#define LATTASK_TESTS_REFERENCE_SMOOTH_H

#include "tests/reference/field.h"

#include <lattask/smooth.h>

/* One step of each. */
ref_field ref_smear(ref_field gauge, lattask_smear_options options);
ref_field ref_flow(ref_field gauge, lattask_flow_action action, double h);

/* An SU(2) instanton of that radius, in the singular gauge, between the sites at the lattice's middle. */
ref_field ref_instanton(const int dims[4], double radius);

#endif
