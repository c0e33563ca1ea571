/* Deflation: a solve takes the low modes from eigenpairs, and leaves the method a system that is well
 * conditioned. */
#ifndef LT_OPERATORS_SOLVERS_DEFLATION_H
#define LT_OPERATORS_SOLVERS_DEFLATION_H

#include "operators/solvers/solver.h"

/* lt_attempt() after a projection. It iterates only as long as that can be trusted, and takes no shifts. */
void lt_deflated_attempt(struct lt_solver *solver, struct lt_attempt attempt);

#endif
