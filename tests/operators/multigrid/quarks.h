/* What the multigrid's suites share. */
#ifndef LATTASK_TESTS_OPERATORS_MULTIGRID_QUARKS_H
#define LATTASK_TESTS_OPERATORS_MULTIGRID_QUARKS_H

#include "tests/support/fixtures.h"

/* The non-perturbative value at beta = 6, where the critical kappa is 0.1352. */
#define CSW 1.769

/* Some updates at that beta, from unit links. */
lattask_field *thermal_gauge(setting on);

/* Few vectors and iterations, and blocks as thin as can be. */
lattask_multigrid_options small_multigrid(int levels);

#endif
